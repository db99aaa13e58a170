from csp.decorators import csp_replace
from django.urls import include, path
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog, set_language
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotator.site import views

# Swagger UI styles itself inline, and shows nothing that a user wrote.
api_docs = csp_replace({"style-src": ["'self'", "'unsafe-inline'"]})(SpectacularSwaggerSplitView.as_view())
catalog = cache_control(max_age=3600)(JavaScriptCatalog.as_view(packages=["annotator.site"]))

urlpatterns = [
    path("", include("annotator.site.administration.urls")),
    path("", views.home, name="home"),
    path("projects/", views.projects, name="projects"),
    path("p/<slug:slug>/", views.overview, name="project"),
    path("healthz", views.healthz),
    path("language/", set_language, name="set_language"),
    path("language/messages.js", catalog, name="messages_js"),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", api_docs, name="api_docs"),
]
