"""The page on which meta-annotators and admins make and withdraw check questions."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Avg, Count, F
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotator.crowd import forms
from annotator.crowd.making_checks import live_checks, make_check, make_checks
from annotator.crowd.models import Check, Rule
from annotator.crowd.performance import PAGE_SIZE
from annotator.crowd.tutorial import lesson_of
from annotator.posts.models import Mention
from annotator.projects.access import log, project_page
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Member, Role
from annotator.workflow.stages import BLIND_STAGES


@project_page(Role.META, Role.ADMIN)
def checks_page(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    action = request.POST.get("action")
    rule = Rule.objects.filter(project=project).first() or Rule(project=project)
    sets_rule = action == "rule" and member.has_role(Role.ADMIN)
    rule_form = forms.RuleForm(request.POST if sets_rule else None, instance=rule)
    bulk_form = forms.ChecksForm(request.POST if action == "make" else None)

    if rule_form.is_valid():
        rule_form.save()
        log(member, f"Set checks to share {rule.share}, bar {rule.bar}, allowance {rule.allowance}")
        messages.success(request, "Saved.")
        return redirect("checks", project.slug)
    if bulk_form.is_valid():
        _make_many(request, member, bulk_form.cleaned_data)
        return redirect("checks", project.slug)

    checks = live_checks(project, *BLIND_STAGES).annotate(given=Count("marks"), mean=Avg("marks__score"))
    lowest_score_first = checks.with_answers().order_by("-practice", F("mean").asc(nulls_last=True), "-pk")
    page = Paginator(lowest_score_first, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(check, lesson_of(check)) for check in page]
    return render(request, "crowd/checks.html", {"rule_form": rule_form, "bulk": bulk_form, "page": page, "rows": rows})


@require_POST
@project_page(Role.META, Role.ADMIN)
def new_check(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = forms.CheckForm(request.POST)
    if not form.is_valid():
        _show_errors(request, form)
        return redirect("checks", project.slug)

    item_type, pk = form.cleaned_data["item"].split(":")
    if item_type == "mention":
        mention = get_object_or_404(Mention.objects.current(), pk=pk, post__project=project)
        post = mention.post
    else:
        mention = None
        post = get_object_or_404(project.posts, pk=pk)
    try:
        make_check(post, mention, form.cleaned_data["practice"], form.cleaned_data["note"])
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
    form = forms.NoteForm(request.POST, instance=check)
    if "withdraw" in request.POST:
        check.withdrawn = True
        check.save(update_fields=["withdrawn"])
        log(member, f"Withdrew check question {pk}")
        messages.success(request, "Withdrawn. Its scores no longer count.")
    elif form.is_valid():
        form.save()
        log(member, f"Changed check question {pk}")
        messages.success(request, "Saved.")
    else:
        _show_errors(request, form)
    return redirect("checks", member.project.slug)


def _make_many(request: HttpRequest, member: Member, asked: dict[str, Any]) -> None:
    count = len(make_checks(member.project, **asked))
    made = f"Made {count} check question{pluralize(count)}"
    log(member, made)
    if count < asked["count"] + asked["practice"]:
        messages.info(request, f"{made}. No more decided items fit.")
    else:
        messages.info(request, f"{made}.")


def _show_errors(request: HttpRequest, form: BaseForm) -> None:
    messages.error(request, in_words(ValidationError(form.errors.as_data())))
