from django.urls import include, path

from annotator.linking import api, views

urlpatterns = [
    path("p/<slug:slug>/link/", views.link, name="link"),
    path("go/<int:pk>/<int:number>/", views.post_link, name="post_link"),
    path("api/projects/<slug:slug>/linking/next/", api.next_to_link),
    path("api/linking/<int:pk>/", api.linking_item),
    path("api/linking/<int:pk>/related/", api.related_posts),
    path("", include("annotator.linking.upkeep_urls")),
    path("", include("annotator.workbench.urls")),
]
