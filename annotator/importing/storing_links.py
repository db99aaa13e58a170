"""What imported links become."""

import json
from typing import cast

from annotator.importing.chunks import Chunk, Matches
from annotator.importing.reading.jsons import TOO_DEEP, is_too_deep
from annotator.importing.reading.rows import Record, quoted
from annotator.posts.models import Addition, Mention
from annotator.workflow.imported_labels import Outcome, add_gold_links
from annotator.workflow.models import Link
from annotator.workflow.phases import CONTEXTS
from modelserver.gazetteer.osm import from_nominatim
from modelserver.gazetteer.toponyms import Toponym

# IDRISI-D writes LM where the only hashtag is the mention itself, so that there was none to help.
HELPED = {"yes": "yes", "no": "no", "none": "absent", "absent": "absent", "lm": "absent"}
CONFIDENCES = {"1": 1, "2": 2, "3": 3}
MAX_KEYWORD = 500
MAX_TOPONYM_ID = 100

CONFLICTS = {
    Outcome.DIFFERENT: "{name} is linked already, to another place, which stays.",
    Outcome.IN_HAND: "People are linking {name}, and their work stays.",
}


def store_links(chunk: Chunk, labelled: Matches) -> None:
    """For posts whose gold labels have become mentions."""
    decided = Mention.objects.decided().filter(post__in=[post.pk for post, _row in labelled])
    mentions = {}
    for stored in decided.prefetch_related("post"):
        mentions[stored.post_id, stored.start, stored.end] = stored
    links = []
    for post, row in labelled:
        for mark in row.marks:
            mention = mentions.get((post.pk, mark.start, mark.end))
            if not mention or not mark.link:
                continue
            try:
                links.append((post, row, _read_link(mention, mark.link)))
            except ValueError as error:
                chunk.note("repaired", row, f"The link of {quoted(mention.text)} was dropped. {error}")

    outcomes = add_gold_links(chunk.project, list(mentions.values()), [link for _post, _row, link in links])
    for (post, row, link), outcome in zip(links, outcomes, strict=True):
        if outcome == Outcome.ADDED:
            chunk.record_label(post, Addition.Kind.LINK, link.pk)
        elif outcome in CONFLICTS:
            chunk.note("conflicts", row, CONFLICTS[outcome].format(name=quoted(link.mention.text)))


def _read_link(mention: Mention, record: Record) -> Link:
    """From IDRISI-D's fields, or our own releases'. Raises ValueError."""
    if is_too_deep(record):
        raise ValueError(TOO_DEEP)
    if not _is_storable(record):
        raise ValueError("It holds a NUL, half a character, or a value that JSON does not allow.")
    toponym = _read_toponym(record)
    return Link(
        mention=mention,
        toponym=toponym,
        toponym_id=toponym["id"] if toponym else "",
        phase=Link.IMPORTED,
        confidence=CONFIDENCES.get(str(record.get("confidence"))),
        keyword=str(record.get("keyword") or "")[:MAX_KEYWORD],
        features=_read_contexts(record.get("features")),
    )


def _is_storable(record: Record) -> bool:
    try:
        encoded = json.dumps(record, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError):
        return False
    return b"\\u0000" not in encoded


def _read_contexts(features: object) -> dict[str, str]:
    """Which kinds of context helped the annotator to find the place."""
    if not isinstance(features, dict):
        return {}
    answers = {}
    for context in CONTEXTS:
        answer = str(features.get(context) or "").lower()
        if answer in HELPED:
            answers[context] = HELPED[answer]
    return answers


def _read_toponym(record: Record) -> Toponym | None:
    osm_json = record.get("osm_json")
    if not record.get("toponym") and not osm_json:
        return None
    # This is slow to import, and few files need it.
    from annotator.gazetteer.serializers import ToponymSerializer

    serializer = ToponymSerializer(data=record.get("toponym") or from_nominatim(cast(Record, osm_json)))
    if not serializer.is_valid():
        raise ValueError(f"Its toponym has a fault in: {', '.join(serializer.errors)}.")
    toponym = cast(Toponym, dict(serializer.validated_data))
    is_on_earth = abs(toponym["lat"]) <= 90 and abs(toponym["lon"]) <= 180
    has_id = ":" in toponym["id"] and len(toponym["id"]) <= MAX_TOPONYM_ID
    if not is_on_earth or not has_id:
        raise ValueError("Its toponym is not on the Earth, or has no id such as osm:R2688911.")
    if isinstance(osm_json, dict) and osm_json:
        toponym["osm_json"] = osm_json
    return toponym
