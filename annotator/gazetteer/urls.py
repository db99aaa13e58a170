from django.urls import path

from annotator.gazetteer import api, views

urlpatterns = [
    path("p/<slug:slug>/gazetteers/", views.gazetteers, name="gazetteers"),
    path("p/<slug:slug>/gazetteers/upload/", views.upload, name="upload_gazetteer"),
    path("p/<slug:slug>/gazetteers/<int:pk>/remove/", views.remove, name="remove_gazetteer"),
    path("p/<slug:slug>/gazetteers/<int:pk>/restore/", views.restore, name="restore_gazetteer"),
    path("p/<slug:slug>/gazetteers/<int:pk>/delete/", views.delete, name="delete_gazetteer"),
    path("p/<slug:slug>/gazetteers/nominatim/", views.switch_nominatim, name="switch_nominatim"),
    path("p/<slug:slug>/gazetteers/pins.geojson", views.export_pins, name="export_pins"),
    path("api/projects/<slug:slug>/gazetteer/", api.search_places),
    path("api/projects/<slug:slug>/gazetteer/reverse/", api.places_near),
    path("api/projects/<slug:slug>/pins/", api.add_pin),
]
