from django.urls import path

from annotator.experiments import views

urlpatterns = [
    path("p/<slug:slug>/experiments/<version:version>/", views.experiments, name="experiments"),
    path(
        "p/<slug:slug>/experiments/<version:version>/results.<slug:ending>", views.download, name="experiment_results"
    ),
]
