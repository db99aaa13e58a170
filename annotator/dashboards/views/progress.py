from datetime import date, timedelta
from typing import Any

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator.assignments.models import OPEN, Assignment, Task
from annotator.dashboards import stuck
from annotator.dashboards.reports.progress import MENTION_STEPS, POST_STEPS, PROGRESS
from annotator.dashboards.snapshots import Figures, current, outdate
from annotator.projects.access import log, project_page
from annotator.projects.models import Member, Role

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
    return render(request, "dashboards/progress.html", context)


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


@require_POST
@project_page(Role.META, Role.ADMIN)
def offer_again(request: HttpRequest, member: Member) -> HttpResponse:
    count = stuck.offer_again(member.project)
    outdate(member.project)
    done = f"Offered {count:,} skipped item{pluralize(count)} again"
    log(member, done)
    messages.success(request, f"{done}.")
    return redirect("progress", member.project.slug)
