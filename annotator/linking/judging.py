"""Storing a judgement, for one mention or for all of an event's open mentions of the same name."""

from collections.abc import Collection
from typing import Any, NamedTuple, cast

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.assignments.answers import submit
from annotator.assignments.eligibility import Reach, open_to
from annotator.assignments.models import OPEN, ROLE_FOR, Assignment, Task, TaskState
from annotator.assignments.visibility import visible_answers
from annotator.gazetteer.search import lookup
from annotator.linking.phases import Correction, Judgement
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Mention, Post, Sample
from annotator.prepared import prepared
from annotator.projects.errors import Conflict
from modelserver.places import Toponym
from modelserver.spans import load_spans

# More than this many cannot be read with care in one go.
GROUP_LIMIT = 100


def toponym_for(assignment: Assignment, toponym_id: str) -> Toponym:
    # Another person's pin is in no gazetteer of this member's, but they may choose it when deciding.
    earlier = [vote.answer for vote in visible_answers(assignment.member, deciding=assignment.task)]
    for answer in filter(None, [assignment.answer, *earlier]):
        if answer["toponym"] and answer["toponym"]["id"] == toponym_id:
            return cast(Toponym, answer["toponym"])
    if toponym := lookup(assignment.member.project, toponym_id, assignment.member):
        return toponym
    raise ValidationError({"toponym": f"No gazetteer has {toponym_id!r}. Take an id from the candidates or a search."})


class Namesake(NamedTuple):
    mention: int
    key: str
    start: int
    end: int
    type: str
    lang: str
    text: str  # the post's, not masked


def same_name(assignment: Assignment) -> QuerySet[Task]:
    """The event's other mentions of this name or a variant of it, at this phase, that one decision could answer for."""
    name = _name_of(assignment)
    return _namesakes(assignment.task.stage, **name) if name else Task.objects.none()


def open_namesakes(assignment: Assignment) -> list[Namesake]:
    name, member = _name_of(assignment), assignment.member
    rows = _open_namesakes(Reach.of(member), assignment.task.stage, member=member.pk, **name) if name else []
    return [Namesake._make(row) for row in rows]


def _name_of(assignment: Assignment) -> dict[str, Any]:
    """Empty where the answer is for this mention alone."""
    task, mention = assignment.task, cast(Mention, assignment.task.mention)
    if task.sample == Sample.CONTROL or not mention.stem or not assignment.member.has_role(ROLE_FOR[task.stage]):
        return {}
    return {"event": task.event_id, "stem": mention.stem, "mention": mention.pk}


def _namesakes(stage: str, *, event: int, stem: str, mention: int) -> QuerySet[Task]:
    namesakes = Mention.objects.filter(event=event, stem=stem).exclude(pk=mention)
    return Task.objects.filter(mention__in=namesakes, stage=stage).exclude(sample=Sample.CONTROL)


@prepared
def _open_namesakes(reach: Reach, stage: str, *, member: int, **name: Any) -> QuerySet[Task, tuple[Any, ...]]:
    free = _namesakes(stage, **name).filter(state__in=[TaskState.NEW, TaskState.STARTED])
    tasks = reach.open_to(member, stage, free).order_by("-state", "pk")  # started ones first
    fields = (f"mention__{field}" for field in ("id", "key", "start", "end", "type"))
    return tasks.values_list(*fields, "lang", "post__text")[:GROUP_LIMIT]


@transaction.atomic
def judge(assignment: Assignment, judgement: Judgement, also: Collection[int], seconds: float | None) -> list[int]:
    """Store the judgement, and apply it to the mentions in `also`. Returns those of them that had no slot for it."""
    task, member = assignment.task, assignment.member
    asked = same_name(assignment).filter(mention__in=also) if also else Task.objects.none()
    if also or judgement["correction"]:
        posts = {post.pk: post for post in lock_posts([task.post_id, *asked.values_list("post", flat=True)])}
        if judgement["correction"] and assignment.answer != judgement:
            _check_correction(judgement["correction"], cast(Mention, task.mention), posts[task.post_id])
    stored = submit(task, member, dict(judgement), seconds)
    if not also:
        return []
    # Besides free ones: those that the member holds a lease on, or answered with this very decision before.
    own = member.assignments.filter(task__in=asked)
    own = own.filter(state=Assignment.State.LEASED) | own.filter(group=assignment.pk)
    others = [*open_to(member, task.stage, asked.filter(state__in=OPEN)), *asked.filter(pk__in=own.values("task"))]
    # How a context helped was judged on the first post alone; only the event is common to them all.
    shared = {**judgement, "features": {k: v for k, v in judgement["features"].items() if k == "event"}}
    applied = set()
    for other in others:
        try:
            submit(other, member, shared, seconds=0, group=assignment.pk, shown=stored.shown)
            applied.add(other.mention_id)
        except Conflict:
            continue
    if applied:
        Assignment.objects.filter(pk=assignment.pk).update(group=assignment.pk)
    return sorted(set(also) - applied)


def _check_correction(correction: Correction, mention: Mention, post: Post) -> None:
    if correction["revision"] != post.revision:
        raise Conflict(_("This post's mentions changed while you were looking at it. Please look again."))
    spans = load_spans(correction["spans"])
    if spans == [mention.span]:
        raise ValidationError({"correction": _("This leaves the mention as it is.")})
    if not spans and not correction["reason"]:
        raise ValidationError({"correction": _("Say why the mention should be dropped.")})
    others = post.mentions.current().exclude(pk=mention.pk)
    if any(span.overlaps(other.span) for span in spans for other in others):
        raise ValidationError({"correction": _("A span overlaps another of the post's mentions.")})
