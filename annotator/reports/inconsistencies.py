"""Names that one event's mentions give more than one type or place."""

from collections.abc import Iterable
from heapq import nlargest
from itertools import groupby
from typing import Any

from django.db.models import Count, Max

from annotator.posts.models import Mention
from annotator.projects.models import Project
from annotator.reports.corpus import all_mentions, decided_links, decided_mentions
from annotator.reports.snapshots import Figures, Report
from annotator.workflow.models import Link
from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym, without_osm_json

MAX_LISTED = 50


def _inconsistencies(project: Project, event: int | None) -> Figures:
    typed = _most_divided(_names_with_several_types(project, event))
    linked = _most_divided(_names_with_several_places(project, event))

    listed = typed["names"] + linked["names"]
    example_ids = [name["variants"][0]["example"] for name in listed]
    examples = Mention.objects.select_related("post", "event").in_bulk(example_ids)
    for name, example_id in zip(listed, example_ids, strict=True):
        name["name"] = examples[example_id].text
        name["event_name"] = examples[example_id].event.name
    return {"typed": typed, "linked": linked}


def _names_with_several_types(project: Project, event: int | None) -> list[Figures]:
    mentions = decided_mentions(project, event).exclude(key="")
    counts = mentions.values_list("event", "key", "type").annotate(Count("pk"), Max("pk"))
    return _names_with_several_variants(counts.order_by("event_id", "key").iterator())


def _names_with_several_places(project: Project, event: int | None) -> list[Figures]:
    links = decided_links(project, event).exclude(mention__key="")
    counts = links.values_list("mention__event", "mention__key", "toponym_id").annotate(Count("pk"), Max("mention"))
    names = _names_with_several_variants(counts.order_by("mention__event_id", "mention__key").iterator())

    # Different ids may still be one place, which only their records can tell.
    example_ids = []
    for name in names:
        example_ids += [variant["example"] for variant in name["variants"]]
    example_links = Link.objects.current().filter(mention__in=example_ids)
    toponyms = dict(example_links.values_list("mention", "toponym"))
    for name in names:
        name["variants"] = _merge_same_places(name["variants"], toponyms)
    return [name for name in names if len(name["variants"]) > 1]


def _names_with_several_variants(rows: Iterable[Any]) -> list[Figures]:
    """Each row is an event, a name's key, a type or toponym id, its count, and one mention's id."""
    names = []
    for (event, key), group in groupby(rows, key=lambda row: row[:2]):
        variants = []
        for _event, _key, value, count, example in group:
            variants.append({"value": value, "count": count, "example": example})
        if len(variants) > 1:
            names.append({"event": event, "key": key, "variants": _commonest_first(variants)})
    return names


def _merge_same_places(variants: list[Figures], toponyms: dict[int, Toponym | None]) -> list[Figures]:
    places: list[Figures] = []
    for variant in variants:
        toponym = toponyms.get(variant["example"])
        for place in places:
            if toponym and place["toponym"] and same_place(toponym, place["toponym"]):
                place["value"] += f",{variant['value']}"
                place["count"] += variant["count"]
                break
        else:
            places.append(variant | {"toponym": toponym and without_osm_json(toponym)})
    return _commonest_first(places)


def _commonest_first(variants: list[Figures]) -> list[Figures]:
    return sorted(variants, key=lambda variant: -variant["count"])


def _most_divided(names: list[Figures]) -> Figures:
    return {"count": len(names), "names": nlargest(MAX_LISTED, names, key=_minority_count)}


def _minority_count(name: Figures) -> int:
    """How many of a name's mentions differ from its commonest answer."""
    return sum(variant["count"] for variant in name["variants"][1:])


INCONSISTENCIES = Report("inconsistencies", _inconsistencies, rows=all_mentions, max_rows_on_request=20_000)
