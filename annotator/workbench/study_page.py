"""A study's one address, which shows a worker whatever step they are at."""

import re
import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotator.crowd import participation
from annotator.crowd.confinement import is_worker
from annotator.crowd.forms import ConsentForm
from annotator.crowd.models import AT_WORK, WORD, Participant, Step, Study
from annotator.crowd.recruiting import is_open
from annotator.crowd.tutorial import lessons
from annotator.projects.errors import Conflict
from annotator.projects.models import User
from annotator.workbench.leasing import next_assignment
from annotator.workbench.pages import LINK_PAGE_WORDS, workbench
from annotator.workbench.practice import exercise
from annotator.workflow.offers import NoWork
from annotator.workflow.stages import Stage

# A browser gets this before consent, so that a double click, two tabs or a lapsed session all lead to one account.
TICKET_COOKIE = "toponymist_worker"
TICKET_SECONDS = 365 * 24 * 3600
MAX_ID_LENGTH = 100


@never_cache
def study_page(request: Any, key: str) -> HttpResponse:
    study = get_object_or_404(Study.objects.select_related("project"), key=key)
    if request.user.is_authenticated and not is_worker(request):
        return _render(request, study, "consent", form=ConsentForm(), from_team=True)

    ticket = request.get_signed_cookie(TICKET_COOKIE, None) or secrets.token_hex(24)
    username = request.user.get_username() or participation.worker_name(ticket)
    participant = study.participants.filter(member__user__username=username).select_related("member__project").first()
    if participant is None:
        response = _consent(request, study, username)
        _give_ticket(response, ticket)
        return response

    _sign_in(request, username)
    request.member = participant.member
    _advance(participant)
    if participant.ended_at:
        return _render(request, study, "end", participant=participant)
    if study.paused:
        participant.note_code(study.no_work_code)
        return _render(request, study, "closed", participant=participant)
    if participant.step == Step.GUIDELINES:
        return _guidelines(request, participant)
    if participant.step == Step.PRACTICE:
        return _practice(request, participant)
    return _work(request, participant)


@never_cache
def progress(request: HttpRequest, key: str) -> HttpResponse:
    participant = Participant.objects.filter(study__key=key, member__user=request.user.pk or 0).first()
    if participant is None:
        raise Http404
    return JsonResponse(_progress(participant))


def _give_ticket(response: HttpResponse, ticket: str) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_signed_cookie(
        TICKET_COOKIE, ticket, max_age=TICKET_SECONDS, secure=secure, httponly=True, samesite="Lax"
    )


def _sign_in(request: HttpRequest, username: str) -> None:
    if not request.user.is_authenticated:
        login(request, User.objects.get(username=username))


def _advance(participant: Participant) -> None:
    """Someone who passes the qualification may find no work for their batch, so they can move two steps at once."""
    step = None
    while participant.step in AT_WORK and participant.step != step:
        step = participant.step
        participation.advance(participant, _has_work(participant))


def _has_work(participant: Participant) -> bool:
    try:
        next_assignment(participant.member, [participant.study.stage])
    except NoWork:
        return False
    return True


def _consent(request: HttpRequest, study: Study, username: str) -> HttpResponse:
    if not is_open(study):
        return _render(request, study, "closed")
    prolific_id = _platform_id(request, "PROLIFIC_PID")
    given_id = prolific_id or _platform_id(request, "participant")
    form = ConsentForm(request.POST or None, initial={"participant": given_id})
    form.fields["participant"].disabled = bool(given_id)
    if form.is_valid():
        try:
            participation.join(
                study,
                username,
                form.cleaned_data["participant"],
                prolific=bool(prolific_id),
                prolific_study=_platform_id(request, "STUDY_ID"),
                prolific_session=_platform_id(request, "SESSION_ID"),
            )
        except Conflict as refusal:
            form.add_error(None, str(refusal))
        else:
            _sign_in(request, username)
            return redirect(study)
    own = Participant.objects.filter(member__user__username=username, member__project=study.project)
    unfinished = own.filter(ended_at=None, study__paused=False).first()
    return _render(request, study, "consent", form=form, unfinished=unfinished)


def _platform_id(request: HttpRequest, name: str) -> str:
    """An id from the link. It is empty for a placeholder that the platform did not fill in."""
    value = request.GET.get(name, "")
    if len(value) <= MAX_ID_LENGTH and re.match(WORD.regex, value):
        return value
    return ""


def _guidelines(request: HttpRequest, participant: Participant) -> HttpResponse:
    study = participant.study
    if "read" in request.POST:
        participation.move(participant, Step.PRACTICE)
        return redirect(study)
    _practice_round, examples = lessons(participant.member, study.stage)
    return _render(request, study, "guidelines", guidelines=study.project.current_guidelines(), examples=examples)


def _practice(request: HttpRequest, participant: Participant) -> HttpResponse:
    study = participant.study
    practice, _examples = lessons(participant.member, study.stage)
    number = participant.practised + 1
    if number > len(practice):
        participation.move(participant, Step.QUALIFICATION)
        return redirect(study)
    # Reloading the feedback sends the last answer again, and that is no answer to this post.
    is_answer = request.POST.get("number") == str(number)
    context = exercise(practice[number - 1], request.POST if is_answer else {})
    if context.get("answered"):
        participation.move(participant, Step.PRACTICE, practised=number)
    context |= {"number": number, "total": len(practice), "onward": study.get_absolute_url()}
    return _render(request, study, "practice", **context)


def _work(request: HttpRequest, participant: Participant) -> HttpResponse:
    member = participant.member
    # A worker has just read the guidelines, so the page does not open them as it does for a newcomer.
    member.guidelines_seen = member.project.guidelines_version
    context = {"study": participant.study, "participant": participant, "progress": _progress(participant)}
    if participant.study.stage == Stage.LABEL:
        return workbench(request, member, "crowd/work.html", page="workbench/label.html", **context)
    return workbench(request, member, "crowd/work.html", page="workbench/link.html", **context, **LINK_PAGE_WORDS)


def _progress(participant: Participant) -> dict[str, int]:
    return {"done": participant.counts().done, "total": participant.items_wanted}


def _render(request: HttpRequest, study: Study, template: str, **context: Any) -> HttpResponse:
    context |= {"study": study, "project": study.project, "for_workers": True}
    return render(request, f"crowd/{template}.html", context)
