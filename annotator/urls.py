from django.urls import include, path

urlpatterns = [
    path("", include("annotator.projects.urls")),
    path("", include("annotator.gazetteer.urls")),
    path("", include("annotator.learning.urls")),
    path("", include("annotator.crowd.urls")),
    path("", include("annotator.workbench.urls")),
    path("", include("annotator.importing.urls")),
    path("", include("annotator.releases.urls")),
    path("", include("annotator.experiments.urls")),
    path("", include("annotator.reports.urls")),
    path("", include("annotator.operations.urls")),
    path("", include("annotator.site.urls")),
]
handler500 = "annotator.operations.views.server_error"
