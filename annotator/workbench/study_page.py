"""A study's one address, which shows a worker whatever step they are at."""

import re
import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotator.crowd import studies
from annotator.crowd.confinement import is_worker
from annotator.crowd.forms import ConsentForm
from annotator.crowd.models import AT_WORK, WORD, Participant, Step, Study
from annotator.crowd.recruiting import is_open
from annotator.crowd.tutorial import lessons
from annotator.gazetteer.level_names import LEVEL_NAMES
from annotator.projects.errors import Conflict
from annotator.projects.models import User
from annotator.workbench.leasing import next_assignment
from annotator.workbench.pages import CONTEXT_NAMES, workbench
from annotator.workbench.practice import exercise
from annotator.workflow.offers import NoWork
from annotator.workflow.stages import Stage

# Given before consent, so that a double click, two tabs or a lapsed session all lead to one account.
TICKET = "toponymist_worker"
TICKET_AGE = 365 * 24 * 3600


@never_cache
def study_page(request: Any, key: str) -> HttpResponse:
    study = get_object_or_404(Study.objects.select_related("project"), key=key)
    if request.user.is_authenticated and not is_worker(request):
        return _page(request, study, "consent", form=ConsentForm(), from_team=True)
    ticket = request.get_signed_cookie(TICKET, None) or secrets.token_hex(24)
    username = request.user.get_username() or studies.worker_name(ticket)
    participant = study.participants.filter(member__user__username=username).select_related("member__project").first()
    if participant is None:
        response = _consent(request, study, username)
        secure = settings.SESSION_COOKIE_SECURE
        response.set_signed_cookie(TICKET, ticket, max_age=TICKET_AGE, secure=secure, httponly=True, samesite="Lax")
        return response
    if not request.user.is_authenticated:
        login(request, User.objects.get(username=username))
    request.member = participant.member
    if participant.step in AT_WORK:
        _advance(participant)
    if participant.ended_at:
        return _page(request, study, "end", participant=participant)
    if study.paused:
        participant.note_code(study.no_work_code)
        return _page(request, study, "closed", participant=participant)
    return _work(request, participant) if participant.step in AT_WORK else _learn(request, participant)


def _advance(participant: Participant) -> None:
    """Someone who passes the qualification may find no work for their batch, so they can move two steps at once."""
    step = None
    while participant.step in AT_WORK and participant.step != step:
        step = participant.step
        studies.advance(participant, _has_work(participant))


def _has_work(participant: Participant) -> bool:
    try:
        next_assignment(participant.member, [participant.study.stage])
    except NoWork:
        return False
    return True


def _consent(request: HttpRequest, study: Study, username: str) -> HttpResponse:
    if not is_open(study):
        return _page(request, study, "closed")
    given = {name: _word(request, name) for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "participant")}
    form = ConsentForm(request.POST or None, initial={"participant": given["PROLIFIC_PID"] or given["participant"]})
    form.fields["participant"].disabled = bool(form.initial["participant"])
    if form.is_valid():
        platform = {"prolific_study": given["STUDY_ID"], "prolific_session": given["SESSION_ID"]}
        try:
            studies.join(
                study, username, form.cleaned_data["participant"], prolific=bool(given["PROLIFIC_PID"]), **platform
            )
        except Conflict as refusal:
            form.add_error(None, str(refusal))
        else:
            if not request.user.is_authenticated:
                login(request, User.objects.get(username=username))
            return redirect(study)
    unfinished = Participant.objects.filter(
        member__user__username=username, member__project=study.project, ended_at=None
    )
    return _page(request, study, "consent", form=form, unfinished=unfinished.filter(study__paused=False).first())


def _word(request: HttpRequest, name: str) -> str:
    """Nothing, for a placeholder that the platform did not fill in."""
    value = request.GET.get(name, "")
    return value if len(value) <= 100 and re.match(WORD.regex, value) else ""


def _learn(request: HttpRequest, participant: Participant) -> HttpResponse:
    study, project = participant.study, participant.study.project
    practice, examples = lessons(participant.member, study.stage)
    if participant.step == Step.GUIDELINES:
        if "read" not in request.POST:
            guidelines = project.guidelines.get(version=project.guidelines_version)
            return _page(request, study, "guidelines", guidelines=guidelines, examples=examples)
        studies.move(participant, Step.PRACTICE)
        return redirect(study)
    number = participant.practised + 1
    if number > len(practice):
        studies.move(participant, Step.QUALIFICATION)
        return redirect(study)
    # Reloading the feedback sends the last answer again, and it is no answer to this post.
    context = exercise(practice[number - 1], request.POST if request.POST.get("number") == str(number) else None)
    if context.get("answered"):
        studies.move(participant, Step.PRACTICE, practised=number)
    return _page(
        request, study, "practice", number=number, total=len(practice), onward=study.get_absolute_url(), **context
    )


def _work(request: HttpRequest, participant: Participant) -> HttpResponse:
    member, study = participant.member, participant.study
    member.guidelines_seen = member.project.guidelines_version  # The page holds them, and no other is open to a worker.
    context = {"study": study, "participant": participant, "progress": _progress(participant)}
    if study.stage == Stage.LABEL:
        return workbench(request, member, "crowd/work.html", page="workbench/label.html", **context)
    context |= {"levels": LEVEL_NAMES, "contexts": CONTEXT_NAMES}
    return workbench(request, member, "crowd/work.html", page="workbench/link.html", **context)


@never_cache
def progress(request: HttpRequest, key: str) -> HttpResponse:
    participant = Participant.objects.filter(study__key=key, member__user=request.user.pk or 0).first()
    if participant is None:
        raise Http404
    return JsonResponse(_progress(participant))


def _progress(participant: Participant) -> dict[str, int]:
    counts = participant.counts()
    if participant.step == Step.QUALIFICATION:
        return {"done": counts.done, "total": participant.study.questions}
    return {"done": counts.done, "total": participant.study.items}


def _page(request: HttpRequest, study: Study, name: str, **context: Any) -> HttpResponse:
    context |= {"study": study, "project": study.project, "for_workers": True}
    return render(request, f"crowd/{name}.html", context)
