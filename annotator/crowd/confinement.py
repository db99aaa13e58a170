"""A crowd worker reaches what is listed here and nothing else, so a page that is added later is closed to them."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from annotator.crowd.models import AT_WORK, Participant
from annotator.crowd.participation import WORKER_PREFIX
from annotator.workflow.stages import BLIND_STAGES, Stage

# By URL name.
ALWAYS = {"study", "study_progress", "set_language", "messages_js", "sign_in", "use_link"}
LEAD_TO_THE_STUDY = {"home", "projects", "guidelines"}
PROJECT = "api/projects/<slug:slug>/"
# Each route with the stages of the studies whose workers may use it.
WHILE_AT_WORK: dict[str, Sequence[str]] = {
    PROJECT + "guidelines/": BLIND_STAGES,
    PROJECT + "labeling/next/": (Stage.LABEL,),
    PROJECT + "labeling/answers/": (Stage.LABEL,),
    PROJECT + "likely-type/": (Stage.LABEL,),
    "api/labeling/<int:pk>/": (Stage.LABEL,),
    "api/labeling/<int:pk>/skip/": (Stage.LABEL,),
    PROJECT + "linking/next/": (Stage.LINK1,),
    PROJECT + "linking/answers/": (Stage.LINK1,),
    PROJECT + "gazetteer/": (Stage.LINK1,),
    PROJECT + "gazetteer/reverse/": (Stage.LINK1,),
    PROJECT + "pins/": (Stage.LINK1,),
    "api/linking/<int:pk>/": (Stage.LINK1,),
    "api/linking/<int:pk>/skip/": (Stage.LINK1,),
    "api/linking/<int:pk>/related/": (Stage.LINK1,),
    "go/<int:pk>/<int:number>/": (Stage.LINK1,),
}


def is_worker(request: HttpRequest) -> bool:
    return request.user.get_username().startswith(WORKER_PREFIX)


class Confinement(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: dict[str, Any]) -> HttpResponse | None:
        match = request.resolver_match
        if not match or not is_worker(request) or match.url_name in ALWAYS:
            return None
        participations = Participant.objects.filter(member__user=request.user.pk)
        if match.route in WHILE_AT_WORK and _is_at_work(participations, WHILE_AT_WORK[match.route], kwargs):
            return None
        if match.url_name in LEAD_TO_THE_STUDY and (last := participations.order_by("pk").last()):
            return redirect(last.study)
        if match.route.startswith("api/"):
            return JsonResponse({"detail": "This is not part of your study."}, status=403)
        raise PermissionDenied


def _is_at_work(participations: QuerySet[Participant], stages: Sequence[str], url_args: dict[str, Any]) -> bool:
    """Whether the worker is at one of these stages in the project, or on the assignment, that the address names."""
    at_work = participations.filter(step__in=AT_WORK, study__stage__in=stages)
    if "slug" in url_args:
        return at_work.filter(study__project__slug=url_args["slug"]).exists()
    return at_work.filter(member__assignments=url_args["pk"]).exists()
