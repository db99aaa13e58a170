"""What imported links become."""

import json
from typing import cast

from annotator.importing.chunks import Chunk, Labelled
from annotator.importing.reading.jsons import TOO_DEEP, too_deep
from annotator.importing.reading.rows import Record, quoted
from annotator.posts.models import Addition, Mention
from annotator.workflow.imported_labels import Outcome, add_gold_links
from annotator.workflow.models import Link
from annotator.workflow.phases import CONTEXTS
from modelserver.gazetteer.osm import from_nominatim
from modelserver.gazetteer.toponyms import Toponym

# IDRISI-D writes LM where the only hashtag is the mention itself, so that there was none to help.
HELPED = {"yes": "yes", "no": "no", "none": "absent", "absent": "absent", "lm": "absent"}


CONFLICTS = {
    Outcome.DIFFERENT: "{name} is linked already, to another place, which stays.",
    Outcome.IN_HAND: "People are linking {name}, and their work stays.",
}


def store_links(chunk: Chunk, labelled: Labelled) -> None:
    """For posts whose gold labels have become mentions."""
    decided = Mention.objects.decided().filter(post__in=[post.pk for post, _row in labelled])
    mentions = {(mention.post_id, mention.start, mention.end): mention for mention in decided.prefetch_related("post")}
    found = []
    for post, row in labelled:
        for mark in row.marks:
            mention = mentions.get((post.pk, mark.start, mark.end))
            if not mention or not mark.link:
                continue
            try:
                found.append((post, row, _read_link(mention, mark.link)))
            except ValueError as error:
                chunk.note("repaired", row, f"The link of {quoted(mention.text)} was dropped. {error}")

    outcomes = add_gold_links(chunk.project, list(mentions.values()), [link for _post, _row, link in found])
    for (post, row, link), outcome in zip(found, outcomes, strict=True):
        if outcome == Outcome.ADDED:
            chunk.added(post, Addition.Kind.LINK, link.pk)
        elif outcome in CONFLICTS:
            chunk.note("conflicts", row, CONFLICTS[outcome].format(name=quoted(link.mention.text)))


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
