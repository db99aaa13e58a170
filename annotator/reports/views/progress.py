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

FORESEEN_DAYS = 3650


@project_page(Role.META, Role.ADMIN)
def page(request: HttpRequest, member: Member) -> HttpResponse:
    shown = current(PROGRESS, member.project)
    context: dict[str, Any] = {"shown": shown}
    if figures := shown.figures:
        skips = Assignment.objects.filter(state=Assignment.State.SKIPPED).select_related("member")
        tasks = Task.objects.filter(pk__in=figures["skipped"]["tasks"], state__in=OPEN).order_by("pk")
        tasks = tasks.select_related("post", "mention").prefetch_related(Prefetch("assignments", skips))
        context |= {
            "posts": _stage(figures, POST_STEPS, figures["labeling"], done=["decided"]),
            "mentions": _stage(figures, MENTION_STEPS, figures["linking"], done=["linked", "unresolvable"]),
            "series": [
                {"name": name, "points": [(date.fromisoformat(d), n) for d, n in sorted(figures[s]["by_day"].items())]}
                for name, s in (("Posts decided", "labeling"), ("Mentions decided", "linking"))
            ],
            "skipped": [t for t in tasks if t.assignments.all() and (t.post.decided_at or not t.mention)],
        }
    return render(request, "reports/progress.html", context)


def _stage(figures: Figures, steps: dict[str, str], pace: Figures, done: list[str]) -> dict[str, Any]:
    def row(counts: Figures) -> dict[str, Any]:
        values, finished = [counts[step] for step in steps], sum(counts[step] for step in done)
        text = f"{finished:,} of {sum(values):,}"
        return {"label": counts.get("name"), "values": values, "done": finished, "all": sum(values), "text": text}

    days = pace["days_left"]
    return {
        **pace,
        **row(figures["total"]),
        "finish": timezone.now() + timedelta(days=days) if days and days < FORESEEN_DAYS else None,
        "names": list(steps.values()),
        "rows": [row(event) for event in figures["events"]],
    }
