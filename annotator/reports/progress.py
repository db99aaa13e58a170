"""How far each event has come, how fast the project goes, and what is stuck."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, Count, Min, Q, QuerySet, When
from django.db.models.functions import TruncDate
from django.utils import timezone

from annotator.posts.models import Post
from annotator.projects.models import Project
from annotator.reports.corpus import links_of
from annotator.reports.snapshots import Figures, Report
from annotator.reports.stuck import stuck
from annotator.workflow.models import OPEN, Link, TaskState
from annotator.workflow.stages import PHASES, Stage
from annotator.workflow.stranded import skipped_by_all

POST_STEPS = {"decided": "Decided", "review": "In review", "started": "Being labelled", "new": "Not started"}
MENTION_STEPS = {
    "linked": "Linked", "unresolvable": "Unresolvable", "link3": "Phase 3", "link2": "Phase 2", "link1": "Phase 1",
}  # fmt: skip
CHART_DAYS, PACE_DAYS, SKIPPED_SHOWN = 28, 7, 20


def _progress(project: Project) -> Figures:
    decided, links = project.posts.filter(decided_at__isnull=False), links_of(project)
    counts: Counter[tuple[Any, str]] = Counter()
    counts.update({(event, "decided"): n for event, n in decided.values_list("event").annotate(Count("pk"))})
    outcome = Case(When(toponym_id="", then=False), default=True)
    for event, linked, n in links.values_list("mention__event", outcome).annotate(Count("pk")):
        counts[event, "linked" if linked else "unresolvable"] = n
    tasks = project.tasks.filter(state__in=OPEN)
    # A reopened post's mentions are out of the queues until it is decided again.
    for waiting in (tasks.exclude(stage__in=PHASES), tasks.filter(stage__in=PHASES, post__decided_at__isnull=False)):
        for event, stage, state, n in waiting.values_list("event", "stage", "state").annotate(Count("pk")):
            counts[event, stage if stage != Stage.LABEL else "new" if state == TaskState.NEW else "started"] += n

    steps = [*POST_STEPS, *MENTION_STEPS]
    events = [
        {"id": e.pk, "name": e.name, **{step: counts[e.pk, step] for step in steps}} for e in project.events.all()
    ]
    total = {step: sum(counts[event["id"], step] for event in events) for step in steps}
    posts_left = sum(total[step] for step in POST_STEPS) - total["decided"]
    mentions_a_post = sum(total[step] for step in MENTION_STEPS) / (total["decided"] or 1)
    mentions_left = sum(total[stage] for stage in PHASES) + round(posts_left * mentions_a_post)
    skipped = skipped_by_all(project)
    return {
        "events": events,
        "total": total,
        "copies": project.posts.filter(is_copy=True, decided_at=None).count(),
        "labeling": _pace(decided.exclude(decided_by=Post.DecidedBy.IMPORT), "decided_at", posts_left),
        "linking": _pace(links.exclude(phase=Link.IMPORTED), "created_at", mentions_left),
        "stuck": stuck(project),
        "skipped": {"count": len(skipped), "tasks": skipped[:SKIPPED_SHOWN]},
    }


def _pace(done: QuerySet[Any], field: str, left: int) -> Figures:
    """The pace is that of the last week, or of as much of it as the work has run, but at least a day."""
    now = timezone.now()

    def within(days: int) -> Q:
        return Q(**{f"{field}__gt": now - timedelta(days=days)})

    totals = done.aggregate(first=Min(field), lately=Count("pk", filter=within(PACE_DAYS)))
    first: datetime = totals["first"] or now
    a_day = totals["lately"] / min(PACE_DAYS, max(1, (now - first) / timedelta(days=1)))
    by_day = dict(done.filter(within(CHART_DAYS)).values_list(TruncDate(field)).annotate(Count("pk")))
    days = [now.date() - timedelta(days=ago) for ago in reversed(range(CHART_DAYS))]
    return {
        "left": left,
        "a_day": a_day,
        "days_left": left / a_day if a_day else None,
        "by_day": {day.isoformat(): by_day.get(day, 0) for day in days},
    }


PROGRESS = Report("progress", _progress, lambda project: project.tasks.all(), 20_000)
