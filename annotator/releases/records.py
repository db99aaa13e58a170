"""The second pass over a project: each released post as its line of JSONL."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import orjson
from django.db.models import FilteredRelation, Q, TextField
from django.db.models.functions import Cast

from annotator.posts.models import Post
from annotator.projects.models import Project
from annotator.releases.contact_details import without_contacts
from annotator.releases.scrubbing import Scrubber
from annotator.releases.split_plan import PlannedPost, SplitPlan, bytewise, decided_posts
from annotator.releases.splits import NONE, UNDATED
from annotator.workflow.phases import CONTEXTS
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.masking import mask
from modelserver.text.spans import Span

Json = dict[str, Any]
_IDRISI_ANSWERS = {"yes": "Yes", "no": "No", "absent": "None"}
_OSM_TYPES = {"osm:N": "node", "osm:W": "way", "osm:R": "relation"}
_POST_COLUMNS = ("external_id", "text", "event", "lang", "sample", "decided_by")


class Record(NamedTuple):
    external_id: str  # as imported; the line may have a stand-in
    planned: PlannedPost
    spans: list[Span]
    line: Json


class MentionRow(NamedTuple):
    """A mention and its link, if it has one. JSON comes as text, so that equal values are parsed once."""

    start: int
    end: int
    type: str
    phase: int | None
    confidence: int | None
    keyword: str | None
    toponym_id: str
    features: str | None
    toponym: str | None


class ReleasedPlace(NamedTuple):
    toponym: Json | None = None
    osm_url: str | None = None
    osm_json: Json | None = None


def records(project: Project, plan: SplitPlan, scrubber: Scrubber, places: Mapping[str, Toponym]) -> Iterator[Record]:
    """`places` has, by toponym id, the record to give in place of a link's own copy."""
    events = {pk: scrubber.event_titles[name] for pk, name in project.events.values_list("pk", "name")}
    type_names = {code: location_type.name for code, location_type in project.types_by_code.items()}
    representatives = {toponym_id: _released_place(orjson.dumps(place)) for toponym_id, place in places.items()}

    for planned, (post, mention_rows) in zip(plan, _posts_with_mentions(project), strict=True):
        if planned.split == NONE:
            continue
        external_id, raw_text, event_id, lang, sample, decided_by = post
        post_id = scrubber.post_id(external_id, raw_text)
        text = mask(raw_text)
        spans = []
        mentions = []
        for row in mention_rows:
            place = representatives.get(row.toponym_id) or _released_place(row.toponym)
            spans.append(Span(row.start, row.end, row.type))
            mentions.append(_mention_json(row, text, type_names[row.type], place, scrubber))
        line = {
            "tweet_id": post_id,
            "text": text,
            "event": events[event_id],
            "created_at": None if planned.time == UNDATED else datetime.fromtimestamp(planned.time, UTC).isoformat(),
            "lang": lang,
            "sample": sample,
            "suggestions_shown": planned.suggestions_shown,
            "origin": _origin(planned, decided_by),
            "decided_by": decided_by,
            "location_mentions": mentions,
        }
        yield Record(external_id, planned, spans, line)


def _mention_json(row: MentionRow, text: str, type_name: str, place: ReleasedPlace, scrubber: Scrubber) -> Json:
    if row.phase is None:
        status = "pending"
    elif place.toponym:
        status = "linked"
    else:
        status = "unresolvable"
    return {
        "text": text[row.start : row.end],
        "type": type_name,
        "start_offset": row.start,
        "end_offset": row.end,
        "toponym": scrubber.toponym(place.toponym, text),
        "status": status,
        "phase": row.phase,
        "keyword": scrubber.member_text(row.keyword or "", text),
        "confidence": row.confidence,
        "features": _parsed_features(row.features),
        "osm_url": place.osm_url,
        "osm_json": place.osm_json,
    }


def _origin(planned: PlannedPost, decided_by: str) -> str:
    if planned.simulated:
        return "simulated"
    if planned.imported or decided_by == Post.DecidedBy.IMPORT:
        return "imported"
    return "annotators"


def _posts_with_mentions(project: Project) -> Iterator[tuple[tuple[Any, ...], list[MentionRow]]]:
    """The `_POST_COLUMNS` of each decided post, and its mentions in order, all from one query."""
    posts = decided_posts(project).annotate(
        mention=FilteredRelation("mentions", condition=Q(mentions__retired_at=None)),
        link=FilteredRelation("mention__links", condition=Q(mention__links__retired_at=None)),
    )
    rows = posts.order_by(bytewise("external_id"), "mention__start").values_list(
        *_POST_COLUMNS,
        "mention__start",
        "mention__end",
        "mention__type",
        "link__phase",
        "link__confidence",
        "link__keyword",
        "link__toponym_id",
        Cast("link__features", TextField()),
        Cast("link__toponym", TextField()),
    )
    width = len(_POST_COLUMNS)
    for post, post_rows in groupby(rows.iterator(), key=lambda row: row[:width]):
        # A post with no mention has one row, whose other columns are null.
        yield post, [MentionRow._make(row[width:]) for row in post_rows if row[width] is not None]


def idrisi_features(features: Json) -> Json:
    """Which kinds of context helped to link a mention, in the words of IDRISI-D's format."""
    return {context: _IDRISI_ANSWERS.get(features.get(context, "")) for context in CONTEXTS}


@lru_cache(1024)
def _parsed_features(stored: str | None) -> Json:
    return idrisi_features(orjson.loads(stored or "{}"))


@lru_cache(4096)
def _released_place(stored: str | bytes | None) -> ReleasedPlace:
    toponym = without_contacts(orjson.loads(stored or "null"))
    if not toponym:
        return ReleasedPlace()
    osm_json = toponym.pop("osm_json", None)
    prefix_length = len("osm:N")
    osm_type = _OSM_TYPES.get(toponym["id"][:prefix_length])
    number = toponym["id"][prefix_length:]
    if not osm_type or not number.isdecimal():
        return ReleasedPlace(toponym)
    # A toponym from an extract has no record of Nominatim's, so it gets the main fields of one.
    if not osm_json:
        osm_json = {
            "osm_type": osm_type,
            "osm_id": int(number),
            "lat": str(toponym["lat"]),
            "lon": str(toponym["lon"]),
            "display_name": toponym["name"],
            "address": toponym["address"],
        }
    return ReleasedPlace(toponym, f"https://www.openstreetmap.org/{osm_type}/{number}", osm_json)
