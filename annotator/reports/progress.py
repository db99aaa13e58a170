"""How far each event has come, how fast the project goes, and what is stuck."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, Count, Min, Q, QuerySet, When
from django.db.models.functions import TruncDate
from django.utils import timezone

from annotator.posts.models import Post
from annotator.projects.models import Project
from annotator.reports.corpus import decided_links
from annotator.reports.snapshots import Figures, Report
from annotator.reports.stuck import stuck
from annotator.workflow.models import OPEN, Link, TaskState
from annotator.workflow.stages import PHASES, Stage
from annotator.workflow.stranded import skipped_by_all

POST_STEPS = {"decided": "Decided", "review": "In review", "started": "Being labelled", "new": "Not started"}
MENTION_STEPS = {
    "linked": "Linked",
    "unresolvable": "Unresolvable",
    "link3": "Phase 3",
    "link2": "Phase 2",
    "link1": "Phase 1",
}
CHART_DAYS = 28
PACE_DAYS = 7
SKIPPED_SHOWN = 20


def _progress(project: Project) -> Figures:
    decided = project.posts.filter(decided_at__isnull=False)
    links = decided_links(project)
    counts = _count_steps(project, decided, links)

    events = []
    total = dict.fromkeys([*POST_STEPS, *MENTION_STEPS], 0)
    for event in project.events.all():
        row = {"id": event.pk, "name": event.name}
        for step in total:
            row[step] = counts[event.pk, step]
            total[step] += counts[event.pk, step]
        events.append(row)

    posts_left = sum(total[step] for step in POST_STEPS) - total["decided"]
    mentions_per_post = sum(total[step] for step in MENTION_STEPS) / (total["decided"] or 1)
    mentions_left = sum(total[stage] for stage in PHASES) + round(posts_left * mentions_per_post)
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


def _count_steps(project: Project, decided: QuerySet[Post], links: QuerySet[Link]) -> Counter[tuple[int, str]]:
    """How many posts or mentions there are for each event's id and step."""
    counts: Counter[tuple[int, str]] = Counter()
    for event, count in decided.values_list("event").annotate(Count("pk")):
        counts[event, "decided"] = count

    has_place = Case(When(toponym_id="", then=False), default=True)
    for event, is_linked, count in links.values_list("mention__event", has_place).annotate(Count("pk")):
        step = "linked" if is_linked else "unresolvable"
        counts[event, step] = count

    open_tasks = project.tasks.filter(state__in=OPEN)
    post_tasks = open_tasks.exclude(stage__in=PHASES)
    # A reopened post's mentions are out of the queues until it is decided again.
    mention_tasks = open_tasks.filter(stage__in=PHASES, post__decided_at__isnull=False)
    for tasks in (post_tasks, mention_tasks):
        for event, stage, state, count in tasks.values_list("event", "stage", "state").annotate(Count("pk")):
            step = stage
            if stage == Stage.LABEL:
                step = "new" if state == TaskState.NEW else "started"
            counts[event, step] += count
    return counts


def _pace(done: QuerySet[Any], date_field: str, left: int) -> Figures:
    """The pace is that of the last week, or of as much of it as the work has run, but at least a day."""
    now = timezone.now()

    def within(days: int) -> Q:
        return Q(**{f"{date_field}__gt": now - timedelta(days=days)})

    totals = done.aggregate(first=Min(date_field), recent=Count("pk", filter=within(PACE_DAYS)))
    first: datetime = totals["first"] or now
    days_worked = max(1, (now - first) / timedelta(days=1))
    per_day = totals["recent"] / min(PACE_DAYS, days_worked)

    charted = done.filter(within(CHART_DAYS))
    by_day = dict(charted.values_list(TruncDate(date_field)).annotate(Count("pk")))
    days = [now.date() - timedelta(days=ago) for ago in reversed(range(CHART_DAYS))]
    return {
        "left": left,
        "a_day": per_day,
        "days_left": left / per_day if per_day else None,
        "by_day": {day.isoformat(): by_day.get(day, 0) for day in days},
    }


PROGRESS = Report("progress", _progress, rows=lambda project: project.tasks.all(), max_rows_on_request=20_000)
