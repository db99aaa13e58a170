from django.urls import path

from annotator.importing import api, views

urlpatterns = [
    path("p/<slug:slug>/imports/", views.imports, name="imports"),
    path("p/<slug:slug>/imports/<int:pk>/", views.one_import, name="import"),
    path("api/projects/<slug:slug>/posts/", api.send_posts),
    path("api/projects/<slug:slug>/imports/", api.send_files),
    path("api/projects/<slug:slug>/imports/<int:pk>/", api.import_report),
    path("api/projects/<slug:slug>/imports/<int:pk>/undo/", api.undo_import),
]
