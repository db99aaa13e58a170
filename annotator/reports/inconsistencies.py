"""Names that one event's mentions give more than one type or place."""

from collections.abc import Iterable
from heapq import nlargest
from itertools import groupby
from typing import Any

from django.db.models import Count, Max

from annotator.posts.models import Mention
from annotator.projects.models import Project
from annotator.reports.corpus import every_mention, links_of, mentions_of
from annotator.reports.snapshots import Figures, Report
from annotator.workflow.models import Link
from modelserver.gazetteer.toponyms import Toponym, same_place

LISTED = 50


def _inconsistencies(project: Project, event: int | None) -> Figures:
    types = mentions_of(project, event).exclude(key="").values_list("event", "key", "type")
    typed = _most_divided(_divided(types.annotate(Count("pk"), Max("pk")).order_by("event_id", "key").iterator()))

    links = links_of(project, event).exclude(mention__key="")
    places = links.values_list("mention__event", "mention__key", "toponym_id").annotate(Count("pk"), Max("mention"))
    # Different ids may yet be one place, which only their records can tell.
    by_id = list(_divided(places.order_by("mention__event_id", "mention__key").iterator()))
    examples = [variant["example"] for name in by_id for variant in name["variants"]]
    toponyms = dict(Link.objects.current().filter(mention__in=examples).values_list("mention", "toponym"))
    linked = _most_divided({**name, "variants": _by_place(name["variants"], toponyms)} for name in by_id)

    listed = [*typed["names"], *linked["names"]]
    mentions = Mention.objects.select_related("post", "event").in_bulk(n["variants"][0]["example"] for n in listed)
    for name in listed:
        mention = mentions[name["variants"][0]["example"]]
        name |= {"name": mention.text, "event_name": mention.event.name}
    return {"typed": typed, "linked": linked}


def _divided(rows: Iterable[Any]) -> Iterable[Figures]:
    for (event, key), group in groupby(rows, lambda row: row[:2]):
        variants = [{"value": value, "count": count, "example": example} for *_, value, count, example in group]
        if len(variants) > 1:
            yield {"event": event, "key": key, "variants": sorted(variants, key=lambda variant: -variant["count"])}


def _by_place(variants: list[Figures], toponyms: dict[int, Toponym | None]) -> list[Figures]:
    places: list[Figures] = []
    for variant in variants:
        own = toponyms.get(variant["example"])
        if same := next((p for p in places if own and p["toponym"] and same_place(own, p["toponym"])), None):
            same |= {"value": f"{same['value']},{variant['value']}", "count": same["count"] + variant["count"]}
        else:
            places.append({**variant, "toponym": own and {k: v for k, v in own.items() if k != "osm_json"}})
    return sorted(places, key=lambda place: -place["count"])


def _most_divided(names: Iterable[Figures]) -> Figures:
    """Those with the most mentions that differ from the name's commonest answer."""
    divided = [name for name in names if len(name["variants"]) > 1]
    return {
        "count": len(divided),
        "names": nlargest(LISTED, divided, lambda name: sum(variant["count"] for variant in name["variants"][1:])),
    }


INCONSISTENCIES = Report("inconsistencies", _inconsistencies, every_mention, 20_000)
