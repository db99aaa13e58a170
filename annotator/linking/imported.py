"""What imported links become."""

import json
from typing import Any, cast

from django.db.models import QuerySet
from django.dispatch import receiver

from annotator.assignments.models import Assignment, Stage, Task
from annotator.assignments.queue import close, new_task
from annotator.gazetteer.osm import from_nominatim
from annotator.gazetteer.search import adopt
from annotator.linking.models import Link
from annotator.linking.phases import CONTEXTS
from annotator.linking.services import retire
from annotator.posts import signals
from annotator.posts.chunks import Chunk, Labelled
from annotator.posts.models import Addition, Mention
from annotator.posts.reading.jsons import TOO_DEEP, too_deep
from annotator.posts.reading.rows import Record, quoted
from annotator.projects.models import Project
from annotator.workflow.deciding_mentions import settle_mention
from modelserver.places import Toponym, same_place

# IDRISI-D writes LM where the only hashtag is the mention itself, so that there was none to help.
HELPED = {"yes": "yes", "no": "no", "none": "absent", "absent": "absent", "lm": "absent"}


@receiver(signals.gold_imported)
def _link(chunk: Chunk, labelled: Labelled, **_: Any) -> None:
    ids = [post.pk for post, _ in labelled]
    mentions = {
        (m.post_id, m.start, m.end): m for m in Mention.objects.decided().filter(post__in=ids).prefetch_related("post")
    }
    linked = {link.mention_id: link for link in Link.objects.current().filter(mention__post__in=ids)}
    judged = set(Assignment.objects.votes().filter(task__post__in=ids).values_list("task__mention", flat=True))
    new = []
    for post, row in labelled:
        for mark in row.marks:
            mention = mentions.get((post.pk, mark.start, mark.end))
            if not mention or not mark.link:
                continue
            try:
                link = _read_link(mention, mark.link)
            except ValueError as error:
                chunk.note("repaired", row, f"The link of {quoted(mention.text)} was dropped. {error}")
                continue
            if old := linked.get(mention.pk):
                if old.toponym_id != link.toponym_id and not (
                    old.toponym and link.toponym and same_place(old.toponym, link.toponym)
                ):
                    chunk.note(
                        "conflicts", row, f"{quoted(mention.text)} is linked already, to another place, which stays."
                    )
            elif mention.pk in judged:
                chunk.note("conflicts", row, f"People are linking {quoted(mention.text)}, and their work stays.")
            else:
                new.append((post, link))
                linked[mention.pk] = link
    Link.objects.bulk_create(link for _, link in new)
    for post, link in new:
        chunk.added(post, Addition.Kind.LINK, link.pk)
    adopt(chunk.project, [link.toponym for _, link in new if link.toponym])
    close(Task.objects.filter(mention__in=[link.mention_id for _, link in new]))
    queued = set(Task.objects.filter(post__in=ids).values_list("mention", flat=True))
    waiting = [mention for mention in mentions.values() if mention.pk not in linked and mention.pk not in queued]
    Task.objects.bulk_create(new_task(chunk.project, Stage.LINK1, mention.post, mention) for mention in waiting)


def _read_link(mention: Mention, given: Record) -> Link:
    """From IDRISI-D's fields, or our own releases'. Raises ValueError."""
    if too_deep(given):
        raise ValueError(TOO_DEEP)
    try:
        storable = b"\\u0000" not in json.dumps(given, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError):
        storable = False
    if not storable:
        raise ValueError("It holds a NUL, half a character, or a value that JSON does not allow.")
    toponym = _read_toponym(given)
    features = given["features"] if isinstance(given.get("features"), dict) else {}
    answers = {name: HELPED.get(str(features.get(name) or "").lower()) for name in CONTEXTS}
    return Link(
        mention=mention,
        toponym=toponym,
        toponym_id=toponym["id"] if toponym else "",
        phase=Link.IMPORTED,
        confidence={"1": 1, "2": 2, "3": 3}.get(str(given.get("confidence"))),
        keyword=str(given.get("keyword") or "")[:500],
        features={name: answer for name, answer in answers.items() if answer},
    )


def _read_toponym(given: Record) -> Toponym | None:
    record = given.get("osm_json")
    if not given.get("toponym") and not record:
        return None
    from annotator.gazetteer.serializers import ToponymSerializer  # Slow to import, and few files need it.

    fields = ToponymSerializer(data=given.get("toponym") or from_nominatim(cast(Record, record)))
    if not fields.is_valid():
        raise ValueError(f"Its toponym has a fault in: {', '.join(fields.errors)}.")
    toponym = cast(Toponym, dict(fields.validated_data))
    if not (
        abs(toponym["lat"]) <= 90 and abs(toponym["lon"]) <= 180 and ":" in toponym["id"] and len(toponym["id"]) <= 100
    ):
        raise ValueError("Its toponym is not on the Earth, or has no id such as osm:R2688911.")
    if isinstance(record, dict) and record:
        toponym["osm_json"] = record
    return toponym


@receiver(signals.labels_undone)
def _undo(project: Project, additions: QuerySet[Addition], **_: Any) -> None:
    links = Link.objects.current().filter(pk__in=additions.filter(kind=Addition.Kind.LINK).values("ref"))
    mentions = [link.mention for link in links.select_related("mention__post")]
    retire(links)
    for mention in mentions:
        mention.post.project = project
        settle_mention(mention.post, mention.pk)
