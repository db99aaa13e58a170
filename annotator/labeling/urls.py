from django.urls import path

from annotator.labeling import api, views

urlpatterns = [
    path("p/<slug:slug>/label/", views.label, name="label"),
    path("p/<slug:slug>/review/", views.review, name="review"),
    path("api/projects/<slug:slug>/labeling/next/", api.next_to_label),
    path("api/projects/<slug:slug>/review/next/", api.next_to_review),
    path("api/labeling/<int:pk>/", api.labeling_item),
    path("api/review/<int:pk>/", api.review_item),
]
