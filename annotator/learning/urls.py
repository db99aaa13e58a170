from django.urls import path

from annotator.learning import api, views

urlpatterns = [
    path("p/<slug:slug>/models/", views.models, name="models"),
    path("p/<slug:slug>/models/train/", views.train, name="train"),
    path("p/<slug:slug>/models/start-from/", views.start_from, name="start_from"),
    path("p/<slug:slug>/models/v<int:number>/roll-back/", views.roll_back, name="roll_back"),
    path("p/<slug:slug>/models/v<int:number>.zip", views.download, name="model_zip"),
    path("api/projects/<slug:slug>/likely-type/", api.likely_type),
    path("api/projects/<slug:slug>/geoparse/", api.geoparse),
]
