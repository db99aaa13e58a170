from django.urls import path, register_converter
from django.urls.converters import StringConverter

from annotator.releases import api, views
from annotator.releases.options import VERSION


class Version(StringConverter):
    regex = VERSION


register_converter(Version, "version")

urlpatterns = [
    path("p/<slug:slug>/releases/", views.releases, name="releases"),
    path("p/<slug:slug>/releases/<version:version>/", views.release, name="release"),
    path("p/<slug:slug>/releases/<version:version>/<slug:edition>.zip", views.download, name="release_zip"),
    path("p/<slug:slug>/releases/<version:version>/<slug:edition>/<name>", views.download, name="release_file"),
    path("api/projects/<slug:slug>/releases/", api.releases),
    path("api/projects/<slug:slug>/releases/<version:version>/", api.release),
    path("api/projects/<slug:slug>/releases/<version:version>/<slug:edition>.zip", api.Download.as_view()),
]
