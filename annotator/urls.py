from django.conf import settings
from django.urls import include, path

urlpatterns = [path("", include(f"annotator.{area}.urls")) for area in settings.AREAS]
handler500 = "annotator.operations.views.server_error"
