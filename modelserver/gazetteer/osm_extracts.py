"""Reading an OpenStreetMap extract.

Boundaries come last in the file, and every address needs them. So the other objects wait in a
scratch database until the whole file has been read.
"""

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
from modelserver.gazetteer.osm_tags import NOT_STREETS, PLACE_LEVELS, add_tag_details
from modelserver.gazetteer.toponyms import STREET_LEVELS, Toponym
from modelserver.progress import Progress

REPORT_EVERY = 5000
MAX_PIECES = 10_000
MAX_PIECE_IDS = 40
COORDINATE_DECIMALS = 7
_ADMIN_LEVELS = {
    "2": "country",
    "3": "region",
    "4": "state",
    "5": "county",
    "6": "county",
    "7": "city",
    "8": "city",
    "9": "district",
    "10": "neighborhood",
    "11": "neighborhood",
}
_NAME_TAGS = ("name", "name:en", "name:ar")
# A way with one of these tags is a piece of a line: a street, a river or a railway.
_LINE_TAGS = ("highway", "waterway", "railway")
_CREATE_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE object (body, line_tag);
CREATE TABLE piece (line, body);
"""


def read_extract(path: Path, scratch: Path, offline: Index, progress: Progress) -> Iterator[Entry]:
    """`scratch` is a folder for temporary files. The offline index gives the nearest towns."""
    boundaries = Boundaries(offline)
    with closing(sqlite3.connect(scratch / "objects.sqlite3")) as db:
        db.executescript(_CREATE_TABLES)
        total = 0
        for toponym, line_tag in _read_objects(path, scratch, boundaries):
            db.execute("INSERT INTO object VALUES (?, ?)", (json.dumps(toponym), line_tag))
            total += 1
            if total % REPORT_EVERY == 0:
                progress(0, 0, f"Read {total:,} named objects")

        for done, (body, line_tag) in enumerate(db.execute("SELECT * FROM object"), 1):
            if done % REPORT_EVERY == 0:
                progress(done, total, "Finding addresses")
            toponym = json.loads(body)
            if toponym["level"] not in STREET_LEVELS and boundaries.merge_into_boundary(toponym):
                continue
            boundaries.set_address(toponym)
            if line_tag:
                db.execute("INSERT INTO piece VALUES (?, ?)", (_line_key(toponym, line_tag), json.dumps(toponym)))
            else:
                yield Entry(toponym)

        piece_rows = db.execute("SELECT * FROM piece ORDER BY line, rowid")
        for _, rows in groupby(piece_rows, key=lambda row: row[0]):
            pieces = [json.loads(body) for _, body in islice(rows, MAX_PIECES)]
            yield Entry(_join_pieces(pieces))

    for area in boundaries.areas:
        boundaries.set_address(area)
        yield Entry(area)


def _read_objects(path: Path, scratch: Path, boundaries: Boundaries) -> Iterator[tuple[Toponym, str]]:
    """Each named object, with its tag if it is a piece of a line. Boundaries go to `boundaries` instead."""
    reader = osmium.FileProcessor(osmium.io.File(str(path), "pbf"))
    reader.with_locations(f"sparse_file_array,{scratch / 'nodes'}")
    reader.with_areas(KeyFilter(*_NAME_TAGS))
    reader.with_filter(KeyFilter(*_NAME_TAGS, "ref"))
    element: Any
    try:
        for element in reader:
            # A relation that has an outline comes again as an area, and so does a closed way.
            if element.is_relation():
                continue
            toponym = _unplaced_toponym(element)
            if not toponym:
                continue
            is_boundary = element.tags.get("boundary") == "administrative" and "highway" not in element.tags
            if element.is_node() and element.location.valid():
                toponym["lat"] = element.location.lat
                toponym["lon"] = element.location.lon
                yield toponym, ""
            elif element.is_way() and not is_boundary:
                if _place_way(toponym, element):
                    yield toponym, _line_tag(element)
            elif element.is_area() and (is_boundary or not element.from_way()) and element.num_rings()[0]:
                shape = shapely.from_wkb(WKBFactory().create_multipolygon(element))
                _place_area(toponym, shape)
                if is_boundary and toponym["level"] != "poi":
                    boundaries.add(toponym, shape)
                else:
                    yield toponym, ""
    except RuntimeError as error:
        raise BadGazetteerFile(f"This is not a whole .osm.pbf file ({error}). Nothing was loaded.") from error


def _unplaced_toponym(element: Any) -> Toponym | None:
    """What its tags say, with no position yet. None if it has no name."""
    tags = dict(element.tags)
    road_number = ""
    if "highway" in tags and not element.is_node() and tags["highway"] not in NOT_STREETS:
        level = "street"
        road_number = tags.get("ref", "")
    elif tags.get("boundary") == "administrative":
        level = _ADMIN_LEVELS.get(tags.get("admin_level", ""), "poi")
    else:
        level = PLACE_LEVELS.get(tags.get("place", ""), "poi")
    name = tags.get("name:en") or tags.get("name") or tags.get("name:ar") or road_number
    if not name:
        return None

    address = {part: tags[f"addr:{part}"] for part in ("city", "street") if f"addr:{part}" in tags}
    toponym = Toponym(id=_toponym_id(element), name=name, level=level, lat=0, lon=0, country_code="", address=address)
    # A road is found by its number too.
    tags["loc_name"] = f"{tags.get('loc_name', '')};{road_number}"
    add_tag_details(toponym, tags)
    return toponym


def _toponym_id(element: Any) -> str:
    if element.is_area():
        letter = "W" if element.from_way() else "R"
        return f"osm:{letter}{element.orig_id()}"
    return f"osm:{element.type_str().upper()}{element.id}"


def _line_tag(way: Any) -> str:
    for tag in _LINE_TAGS:
        if tag in way.tags:
            return tag
    return ""


def _line_key(piece: Toponym, line_tag: str) -> str:
    """The pieces of one line share this: they have the same tag and name, in the same town."""
    parts = ("country", "state", "county", "city", piece["level"])
    return json.dumps([line_tag, *(piece["address"].get(part) for part in parts)])


def _place_way(toponym: Toponym, way: Any) -> bool:
    """Set its position and box from those of its nodes that the extract has. False if it has none."""
    points = [(node.lon, node.lat) for node in way.nodes if node.location.valid()]
    if not points:
        return False
    lons, lats = zip(*points, strict=True)
    toponym["bbox"] = [min(lons), min(lats), max(lons), max(lats)]
    if way.is_closed() or len(points) < 3:
        west, south, east, north = toponym["bbox"]
        toponym["lon"] = round((west + east) / 2, COORDINATE_DECIMALS)
        toponym["lat"] = round((south + north) / 2, COORDINATE_DECIMALS)
    else:
        # The middle of its box may be far from a winding street.
        toponym["lon"], toponym["lat"] = points[len(points) // 2]
    return True


def _place_area(toponym: Toponym, shape: Any) -> None:
    middle = shape.representative_point()
    toponym["lat"] = round(middle.y, COORDINATE_DECIMALS)
    toponym["lon"] = round(middle.x, COORDINATE_DECIMALS)
    toponym["bbox"] = list(shape.bounds)


def _join_pieces(pieces: list[Toponym]) -> Toponym:
    """OSM cuts a street wherever its tags change. The piece nearest its middle stands for it."""
    wests, souths, easts, norths = zip(*(piece["bbox"] for piece in pieces), strict=True)
    bbox = [min(wests), min(souths), max(easts), max(norths)]
    west, south, east, north = bbox

    def offset_from_middle(piece: Toponym) -> float:
        return abs(2 * piece["lon"] - west - east) + abs(2 * piece["lat"] - south - north)

    line, *others = sorted(pieces, key=offset_from_middle)
    line["bbox"] = bbox
    if others:
        other_ids = [piece["id"] for piece in others[:MAX_PIECE_IDS]]
        line["ids"] = [*line.get("ids", ()), *other_ids]
    return line
