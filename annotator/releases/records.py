"""The second pass: each released post as its line of JSONL."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from django.db.models import FilteredRelation, Q, TextField
from django.db.models.functions import Cast

from annotator.posts.models import Post
from annotator.projects.models import Project
from annotator.releases.plan import Placed, Plan, bytewise, decided_posts
from annotator.releases.scrubbing import Scrubber, without_contacts
from annotator.releases.splits import NONE, UNDATED
from annotator.workflow.phases import CONTEXTS
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.masking import mask
from modelserver.text.spans import Span

Json = dict[str, Any]
_HELPED = {"yes": "Yes", "no": "No", "absent": "None"}
_OSM_TYPES = {"osm:N": "node", "osm:W": "way", "osm:R": "relation"}


class Record(NamedTuple):
    external_id: str  # as imported; the line may have a stand-in
    placed: Placed
    spans: list[Span]
    line: Json


def records(project: Project, plan: Plan, scrubber: Scrubber, places: Mapping[str, Toponym]) -> Iterator[Record]:
    """`places` has, by toponym id, the record to give in place of a link's own copy."""
    events = {pk: scrubber.event_titles[name] for pk, name in project.events.values_list("pk", "name")}
    type_names = {code: kind.name for code, kind in project.types_by_code.items()}
    standing_for = {toponym_id: _place(orjson.dumps(place)) for toponym_id, place in places.items()}
    for placed, (post, rows) in zip(plan, groupby(_rows(project), itemgetter(slice(6))), strict=True):
        if placed.split == NONE:
            continue
        external_id, text, event, lang, sample, decided_by = post
        post_id = scrubber.post_id(external_id, text)
        text = mask(text)
        spans, mentions = [], []
        for start, end, code, phase, confidence, keyword, toponym_id, features, toponym in (row[6:] for row in rows):
            if start is None:
                continue
            place, osm_url, osm_json = standing_for.get(toponym_id) or _place(toponym)
            spans.append(Span(start, end, code))
            mentions.append(
                {
                    "text": text[start:end],
                    "type": type_names[code],
                    "start_offset": start,
                    "end_offset": end,
                    "toponym": scrubber.toponym(place, text),
                    "status": "pending" if phase is None else "linked" if place else "unresolvable",
                    "phase": phase,
                    "keyword": scrubber.typed(keyword or "", text),
                    "confidence": confidence,
                    "features": _features(features),
                    "osm_url": osm_url,
                    "osm_json": osm_json,
                }
            )
        imported = placed.imported or decided_by == Post.DecidedBy.IMPORT
        line = {
            "tweet_id": post_id,
            "text": text,
            "event": events[event],
            "created_at": None if placed.time == UNDATED else datetime.fromtimestamp(placed.time, UTC).isoformat(),
            "lang": lang,
            "sample": sample,
            "suggestions_shown": placed.suggestions_shown,
            "origin": "simulated" if placed.simulated else "imported" if imported else "annotators",
            "decided_by": decided_by,
            "location_mentions": mentions,
        }
        yield Record(external_id, placed, spans, line)


def _rows(project: Project) -> Iterator[tuple[Any, ...]]:
    """A row for each mention, or one for a post with none. JSON comes as text, so that each value is parsed once."""
    posts = decided_posts(project).annotate(
        m=FilteredRelation("mentions", condition=Q(mentions__retired_at=None)),
        link=FilteredRelation("m__links", condition=Q(m__links__retired_at=None)),
    )
    return (
        posts.order_by(bytewise("external_id"), "m__start")
        .values_list(
            *("external_id", "text", "event", "lang", "sample", "decided_by"),
            *("m__start", "m__end", "m__type", "link__phase", "link__confidence", "link__keyword"),
            "link__toponym_id",
            Cast("link__features", TextField()),
            Cast("link__toponym", TextField()),
        )
        .iterator()
    )


def in_idrisi_words(features: Json) -> Json:
    return {context: _HELPED.get(features.get(context, "")) for context in CONTEXTS}


@lru_cache(1024)
def _features(stored: str | None) -> Json:
    return in_idrisi_words(orjson.loads(stored or "{}"))


@lru_cache(4096)
def _place(stored: str | bytes | None) -> tuple[Json | None, str | None, Json | None]:
    """The toponym, with `osm_url` and `osm_json` if it is OpenStreetMap's."""
    toponym = without_contacts(orjson.loads(stored or "null"))
    if not toponym:
        return None, None, None
    record, osm_type, number = toponym.pop("osm_json", None), _OSM_TYPES.get(toponym["id"][:5]), toponym["id"][5:]
    if not osm_type or not number.isdecimal():
        return toponym, None, None
    record = record or {
        "osm_type": osm_type,
        "osm_id": int(number),
        "lat": str(toponym["lat"]),
        "lon": str(toponym["lon"]),
        "display_name": toponym["name"],
        "address": toponym["address"],
    }
    return toponym, f"https://www.openstreetmap.org/{osm_type}/{number}", record
