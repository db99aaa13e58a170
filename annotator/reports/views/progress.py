from datetime import date, timedelta
from typing import Any

from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotator.projects.access import project_page
from annotator.projects.models import Member, Role
from annotator.reports.progress import MENTION_STEPS, POST_STEPS, PROGRESS
from annotator.reports.snapshots import Figures, current
from annotator.workflow.models import OPEN, Assignment, Task

# A finish that is further off than this is not shown.
MAX_FORECAST_DAYS = 3650


@project_page(Role.META, Role.ADMIN)
def page(request: HttpRequest, member: Member) -> HttpResponse:
    state = current(PROGRESS, member.project)
    context: dict[str, Any] = {"shown": state}
    if figures := state.figures:
        labeling = figures["labeling"]
        linking = figures["linking"]
        context |= {
            "posts": _section(figures, POST_STEPS, labeling, done_steps=["decided"]),
            "mentions": _section(figures, MENTION_STEPS, linking, done_steps=["linked", "unresolvable"]),
            "series": [_chart_line("Posts decided", labeling), _chart_line("Mentions decided", linking)],
            "skipped": _still_skipped(figures["skipped"]["tasks"]),
        }
    return render(request, "reports/progress.html", context)


def _chart_line(name: str, pace: Figures) -> dict[str, Any]:
    points = [(date.fromisoformat(day), count) for day, count in sorted(pace["by_day"].items())]
    return {"name": name, "points": points}


def _still_skipped(task_ids: list[int]) -> list[Task]:
    """The ids may come from a snapshot, and their tasks may have moved on since."""
    skips = Assignment.objects.filter(state=Assignment.State.SKIPPED).select_related("member")
    tasks = Task.objects.filter(pk__in=task_ids, state__in=OPEN).order_by("pk")
    tasks = tasks.select_related("post", "mention").prefetch_related(Prefetch("assignments", skips))
    skipped = []
    for task in tasks:
        waits_for_its_post = task.mention and not task.post.decided_at
        if task.assignments.all() and not waits_for_its_post:
            skipped.append(task)
    return skipped


def _section(figures: Figures, steps: dict[str, str], pace: Figures, done_steps: list[str]) -> dict[str, Any]:
    """The half of the page that is about posts, or the half about mentions."""
    finish = None
    days_left = pace["days_left"]
    if days_left and days_left < MAX_FORECAST_DAYS:
        finish = timezone.now() + timedelta(days=days_left)
    return {
        **pace,
        **_bar(figures["total"], steps, done_steps),
        "finish": finish,
        "names": list(steps.values()),
        "rows": [_bar(event, steps, done_steps) for event in figures["events"]],
    }


def _bar(counts: Figures, steps: dict[str, str], done_steps: list[str]) -> dict[str, Any]:
    values = [counts[step] for step in steps]
    total = sum(values)
    done = sum(counts[step] for step in done_steps)
    text = f"{done:,} of {total:,}"
    return {"label": counts.get("name"), "values": values, "done": done, "all": total, "text": text}
