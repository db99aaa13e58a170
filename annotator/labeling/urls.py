from django.urls import path

from annotator.assignments.models import Stage
from annotator.labeling import api, views

urlpatterns = [
    path("p/<slug:slug>/label/", views.label, name="label"),
    path("p/<slug:slug>/review/", views.review, name="review"),
    path("api/projects/<slug:slug>/labeling/next/", api.next_to_label),
    path("api/projects/<slug:slug>/review/next/", api.next_to_review),
    path("api/labeling/<int:pk>/", api.submit_spans, {"stage": Stage.LABEL}),
    path("api/review/<int:pk>/", api.submit_spans, {"stage": Stage.REVIEW}),
]
