"""The team's pages for studies, check questions, practice and people."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Avg, Count, Exists, F, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.crowd import forms, suspension
from annotator.crowd.making_checks import live_checks, make_check, make_checks
from annotator.crowd.models import Check, Participant, Rule, Step, Study
from annotator.crowd.participants_csv import write_participants
from annotator.crowd.people import PAGE, RECENT, records
from annotator.crowd.studies import PROLIFIC, save_study, sign_out_everywhere, warnings_about
from annotator.crowd.tutorial import lesson_of
from annotator.posts.models import Mention
from annotator.projects.access import log, project_page
from annotator.projects.authority import may_sign_in_as
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Member, Role
from annotator.projects.tokens import new_sign_in_path
from annotator.workflow.models import Assignment
from annotator.workflow.stages import BLIND_STAGES


@project_page(Role.ADMIN)
def studies(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    project = member.project
    study = get_object_or_404(project.studies, pk=pk) if pk else Study(project=project, name=project.name)
    if pk and "paused" in request.POST:
        study.paused = request.POST["paused"] == "1"
        try:
            log(member, f"{'Paused' if study.paused else 'Opened'} the study {save_study(study)}")
        except ValidationError as error:
            messages.error(request, in_words(error))
        return redirect("studies", project.slug)
    form = forms.StudyForm(request.POST or None, instance=study)
    form.fields["stage"].disabled = bool(pk)
    if form.is_valid():
        try:
            log(member, f"{'Changed' if pk else 'Created'} the study {save_study(study)}")
            return redirect("studies", project.slug)
        except ValidationError as error:
            form.add_error(None, error)
    listed = project.studies.order_by("-pk").annotate(
        joined=Count("participants"),
        working=Count("participants", filter=Q(participants__ended_at=None)),
        completed=Count("participants", filter=Q(participants__step__in=[Step.COMPLETED, Step.RAN_OUT])),
    )
    rows = [(each, request.build_absolute_uri(each.get_absolute_url()), warnings_about(each)) for each in listed]
    local = request.get_host().rsplit(":", 1)[0] in ("127.0.0.1", "localhost", "[::1]")
    return render(
        request,
        "crowd/studies.html",
        {"form": form, "studies": [] if pk else rows, "local": local, "prolific": PROLIFIC},
    )


@project_page(Role.ADMIN)
def participants(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    study = get_object_or_404(member.project.studies, pk=pk)
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="{member.project.slug}-study-{pk}.csv"'
    write_participants(study, member, response)
    log(member, f"Downloaded the participants of the study {study}")
    return response


@project_page(Role.META, Role.ADMIN)
def checks(request: HttpRequest, member: Member) -> HttpResponse:
    project, action = member.project, request.POST.get("action")
    live = live_checks(project, *BLIND_STAGES)
    rule = Rule.objects.filter(project=project).first() or Rule(project=project)
    may_set = action == "rule" and member.has_role(Role.ADMIN)
    rule_form = forms.RuleForm(request.POST if may_set else None, instance=rule)
    bulk = forms.ChecksForm(request.POST if action == "make" else None)
    if rule_form.is_valid():
        rule_form.save()
        log(member, f"Set checks to share {rule.share}, bar {rule.bar}, allowance {rule.allowance}")
        messages.success(request, "Saved.")
    elif bulk.is_valid():
        made, asked = len(make_checks(project, **bulk.cleaned_data)), bulk.cleaned_data
        said = f"Made {made} check question{pluralize(made)}"
        log(member, said)
        short = made < asked["count"] + asked["practice"]
        messages.info(request, f"{said}. No more decided items fit." if short else f"{said}.")
    else:
        listed = live.annotate(given=Count("marks"), mean=Avg("marks__score")).with_answers()
        page = _page(request, listed.order_by("-practice", F("mean").asc(nulls_last=True), "-pk"))
        context = {"rule_form": rule_form, "bulk": bulk, "page": page, "rows": [(it, lesson_of(it)) for it in page]}
        return render(request, "crowd/checks.html", context)
    return redirect("checks", project.slug)


@require_POST
@project_page(Role.META, Role.ADMIN)
def new_check(request: HttpRequest, member: Member) -> HttpResponse:
    form, project = forms.CheckForm(request.POST), member.project
    if not form.is_valid():
        messages.error(request, in_words(ValidationError(form.errors.as_data())))
        return redirect("checks", project.slug)
    kind, pk = form.cleaned_data.pop("item").split(":")
    mention = get_object_or_404(Mention.objects.current(), pk=pk, post__project=project) if kind == "mention" else None
    post = mention.post if mention else get_object_or_404(project.posts, pk=pk)
    try:
        make_check(post, mention, **form.cleaned_data)
    except Conflict as refusal:
        messages.error(request, str(refusal))
    else:
        log(member, f"Made a check question of post {post.external_id}")
        messages.success(request, "Made a check question.")
    return redirect("checks", project.slug)


@require_POST
@project_page(Role.META, Role.ADMIN)
def change_check(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    check = get_object_or_404(Check, pk=pk, task__project=member.project)
    if "withdraw" in request.POST:
        check.withdrawn = True
        messages.success(request, "Withdrawn. Its scores no longer count.")
    elif (form := forms.NoteForm(request.POST, instance=check)).is_valid():
        messages.success(request, "Saved.")
    else:
        messages.error(request, in_words(ValidationError(form.errors.as_data())))
        return redirect("checks", member.project.slug)
    check.save()
    log(member, f"{'Withdrew' if check.withdrawn else 'Changed'} check question {pk}")
    return redirect("checks", member.project.slug)


@never_cache
@project_page(Role.ADMIN)
def people(request: HttpRequest, member: Member) -> HttpResponse:
    project, query = member.project, request.GET.get("q", "").strip().replace("\0", "")
    joined = Participant.objects.filter(member=OuterRef("pk"))
    listed = project.members.filter(Exists(Assignment.objects.filter(member=OuterRef("pk"))) | Exists(joined))
    if query:
        listed = listed.filter(Q(name__icontains=query) | Exists(joined.filter(external_id__icontains=query)))
    listed = listed.select_related("set_aside").prefetch_related("participations")
    page = _page(request, listed.annotate(fine=Q(paused="")).order_by("fine", "-kind", "pk"))
    context = {"page": page, "records": records(member, list(page)), "query": query, "recent": RECENT}
    context["job"] = project.jobs.filter(kind="set_aside").order_by("pk").last()
    return render(request, "crowd/people.html", context | {"rule": Rule.objects.filter(project=project).first()})


@never_cache
@require_POST
@project_page(Role.ADMIN)
def change_person(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=pk)
    try:
        match request.POST.get("action"):
            case "pause":
                suspension.pause(person, suspension.BY_AN_ADMIN)
                said = f"Paused {person}"
            case "resume":
                suspension.resume(person)
                said = f"Let {person} go on"
            case "set_aside":
                suspension.set_aside(person, member)
                said = f"Set aside the work of {person}"
            case "undo":
                suspension.undo_set_aside(person, member)
                said = f"Asked for the work of {person} to be restored"
            case "link" if person.kind == Member.Kind.CROWD and person.user and may_sign_in_as(member, person.user):
                log(member, f"Made a sign-in link for {person}")
                sign_out_everywhere(person.user)
                link = request.build_absolute_uri(new_sign_in_path(person.user, made_by=member.user))
                return render(request, "crowd/link.html", {"person": person, "link": link})
            case _:
                raise Conflict(f"That cannot be done for {person}.")
    except Conflict as refusal:
        messages.error(request, str(refusal))
    else:
        log(member, said)
        messages.success(request, f"{said}.")
    return redirect("people", member.project.slug)


def _page(request: HttpRequest, rows: Any) -> Any:
    return Paginator(rows, PAGE).get_page(request.GET.get("page"))
