from django.urls import path

from annotator.assignments import api
from annotator.assignments.models import PHASES, Stage

urlpatterns = [
    path("api/labeling/<int:pk>/skip/", api.skip, {"stages": [Stage.LABEL]}),
    path("api/review/<int:pk>/skip/", api.skip, {"stages": [Stage.REVIEW]}),
    path("api/linking/<int:pk>/skip/", api.skip, {"stages": list(PHASES)}),
]
