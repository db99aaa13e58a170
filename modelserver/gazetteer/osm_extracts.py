"""Reading an OpenStreetMap extract. Its objects wait on disk until the boundaries, which come last, are known."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import osmium
import shapely
from osmium.filter import KeyFilter
from osmium.geom import WKBFactory

from modelserver.gazetteer.boundaries import Boundaries
from modelserver.gazetteer.entries import Entry
from modelserver.gazetteer.errors import BadGazetteerFile
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.osm import NOT_STREETS, PLACES, describe
from modelserver.gazetteer.toponyms import Toponym
from modelserver.progress import Progress

MOST_PIECES = 40
_ADMIN_LEVELS = {
    "2": "country", "3": "region", "4": "state", "5": "county", "6": "county", "7": "city", "8": "city",
    "9": "district", "10": "neighborhood", "11": "neighborhood",
}  # fmt: skip
_NAMED = ("name", "name:en", "name:ar")


def read_extract(path: Path, scratch: Path, offline: Index, report: Progress) -> Iterator[Entry]:
    boundaries = Boundaries(offline)
    with closing(sqlite3.connect(scratch / "objects.sqlite3")) as db:
        db.executescript(
            "PRAGMA journal_mode = OFF; CREATE TABLE object (body, line); CREATE TABLE piece (whole, body)"
        )
        total = 0
        for total, (toponym, line) in enumerate(_objects(path, scratch, boundaries), 1):
            db.execute("INSERT INTO object VALUES (?, ?)", (json.dumps(toponym), line))
            if total % 5000 == 0:
                report(0, 0, f"Read {total:,} named objects")
        for done, (body, line) in enumerate(db.execute("SELECT * FROM object"), 1):
            if done % 5000 == 0:
                report(done, total, "Finding addresses")
            toponym = json.loads(body)
            if toponym["level"] not in ("street", "poi") and boundaries.absorb(toponym):
                continue
            boundaries.locate(toponym)
            if line:
                whole = [
                    toponym["address"].get(part) for part in ("country", "state", "county", "city", toponym["level"])
                ]
                db.execute("INSERT INTO piece VALUES (?, ?)", (json.dumps([line, *whole]), json.dumps(toponym)))
            else:
                yield Entry(toponym)
        for _, rows in groupby(db.execute("SELECT * FROM piece ORDER BY whole, rowid"), key=lambda row: row[0]):
            yield Entry(_joined([json.loads(body) for _, body in islice(rows, 10_000)]))
    for area in boundaries.areas:
        boundaries.locate(area)
        yield Entry(area)


def _objects(path: Path, scratch: Path, boundaries: Boundaries) -> Iterator[tuple[Toponym, str]]:
    """Each with the kind of line that it is a piece of, if it is one. Boundaries go to `boundaries` instead."""
    objects = osmium.FileProcessor(osmium.io.File(str(path), "pbf"))
    objects.with_locations(f"sparse_file_array,{scratch / 'nodes'}").with_areas(KeyFilter(*_NAMED))
    it: Any
    try:
        for it in objects.with_filter(KeyFilter(*_NAMED, "ref")):
            if it.is_relation() or not (toponym := _described(it)):
                continue
            is_boundary = it.tags.get("boundary") == "administrative" and not it.is_node() and "highway" not in it.tags
            if it.is_node() and it.location.valid():
                toponym["lat"], toponym["lon"] = it.location.lat, it.location.lon
                yield toponym, ""
            elif it.is_way() and not is_boundary and _place_way(toponym, it):
                yield toponym, next((kind for kind in ("highway", "waterway", "railway") if kind in it.tags), "")
            elif it.is_area() and (is_boundary or not it.from_way()) and it.num_rings()[0]:
                shape = shapely.from_wkb(WKBFactory().create_multipolygon(it))
                middle = shape.representative_point()
                toponym["lat"], toponym["lon"], toponym["bbox"] = (
                    round(middle.y, 7),
                    round(middle.x, 7),
                    [*shape.bounds],
                )
                if is_boundary and toponym["level"] != "poi":
                    boundaries.add(toponym, shape)
                else:
                    yield toponym, ""
    except RuntimeError as error:
        raise BadGazetteerFile(f"This is not a whole .osm.pbf file ({error}). Nothing was loaded.") from error


def _described(it: Any) -> Toponym | None:
    tags = dict(it.tags)
    if "highway" in tags and not it.is_node() and tags["highway"] not in NOT_STREETS:
        level, number = "street", tags.get("ref", "")
    elif tags.get("boundary") == "administrative":
        level, number = _ADMIN_LEVELS.get(tags.get("admin_level", ""), "poi"), ""
    else:
        level, number = PLACES.get(tags.get("place", ""), "poi"), ""
    if not (name := tags.get("name:en") or tags.get("name") or tags.get("name:ar") or number):
        return None
    own = f"{'W' if it.from_way() else 'R'}{it.orig_id()}" if it.is_area() else f"{it.type_str().upper()}{it.id}"
    address = {part: tags[f"addr:{part}"] for part in ("city", "street") if f"addr:{part}" in tags}
    toponym = Toponym(id=f"osm:{own}", name=name, level=level, lat=0, lon=0, country_code="", address=address)
    describe(toponym, tags | {"loc_name": f"{tags.get('loc_name', '')};{number}"})
    return toponym


def _place_way(toponym: Toponym, way: Any) -> bool:
    """A way that leaves the extract is placed by the nodes that are in it."""
    if not (points := [(node.lon, node.lat) for node in way.nodes if node.location.valid()]):
        return False
    lons, lats = zip(*points, strict=True)
    west, south, east, north = toponym["bbox"] = [min(lons), min(lats), max(lons), max(lats)]
    centre = round((west + east) / 2, 7), round((south + north) / 2, 7)
    toponym["lon"], toponym["lat"] = centre if way.is_closed() or len(points) < 3 else points[len(points) // 2]
    return True


def _joined(pieces: list[Toponym]) -> Toponym:
    """OSM cuts a street wherever its tags change. The piece nearest its middle stands for it."""
    wests, souths, easts, norths = zip(*(piece["bbox"] for piece in pieces), strict=True)
    west, south, east, north = min(wests), min(souths), max(easts), max(norths)
    whole, *others = sorted(
        pieces, key=lambda it: abs(2 * it["lon"] - west - east) + abs(2 * it["lat"] - south - north)
    )
    whole["bbox"] = [west, south, east, north]
    if others:
        whole["ids"] = [*whole.get("ids", ()), *(piece["id"] for piece in others[:MOST_PIECES])]
    return whole
