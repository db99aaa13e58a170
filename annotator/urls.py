from importlib.util import find_spec

from django.conf import settings
from django.urls import include, path

_modules = [f"annotator.{area}.urls" for area in settings.AREAS]
urlpatterns = [path("", include(module)) for module in _modules if find_spec(module)]
handler500 = "annotator.operations.views.server_error"
