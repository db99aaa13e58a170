from django.urls import path

from annotator.gazetteer import api

urlpatterns = [
    path("api/projects/<slug:slug>/gazetteer/", api.search_places),
    path("api/projects/<slug:slug>/gazetteer/reverse/", api.places_near),
    path("api/projects/<slug:slug>/pins/", api.add_pin),
]
