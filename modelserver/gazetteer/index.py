"""A gazetteer as one read-only SQLite file.

It works the same beside either main database, and a search takes no lock. Its tables:

- `place`: what ranking needs of each place. `record` holds the whole toponym, as JSON.
- `ref`: every toponym id of each place.
- `name`: every form that a place is filed under.
- `words`: a full-text index of the names that have several words.
"""

import json
import math
import sqlite3
import threading
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from modelserver.gazetteer.entries import Area, Hit, NameKind
from modelserver.gazetteer.toponyms import KM_PER_DEGREE, LEVELS, Toponym

FORMAT = 1
BANDS_PER_DEGREE = 50
# From its high bits to its low, a row id of `words` is the place's rank by prominence, the place's
# number and the name's number. So the first rows that match are those of the best places.
PLACE_BITS = 32
NAME_BITS = 4

# SQLite keeps the order of a CROSS JOIN. Each query starts from its smallest table that way.
_NAMESAKES = """
    SELECT asked.key, level, country, size, ref, kind FROM json_each(?) AS asked
    CROSS JOIN name ON form = asked.value AND name.key = asked.key
    CROSS JOIN place ON place.id = place
    ORDER BY weight DESC, place.id
"""
_NAMES_WITH_FORMS = "SELECT place, name.key, kind FROM json_each(:wanted) CROSS JOIN name ON form = value"
# 1114111 is the last character of Unicode.
_NAMES_WITH_PREFIX = """
    SELECT place, key, kind FROM name WHERE form > :wanted AND form < :wanted || char(1114111) LIMIT 1000
"""
_NAMES_WITH_WORDS = f"""
    SELECT (rowid >> {NAME_BITS}) & {2**PLACE_BITS - 1} AS place, '' AS key, 0 AS kind
    FROM words WHERE words MATCH :wanted ORDER BY rowid LIMIT 1000
"""
# Being in one of the area's countries, or in its box, each count as much as 1,000 times the people.
_BEST_PLACES = """
    SELECT body, weight, names FROM (
        SELECT id, weight, group_concat(kind || key, '|') AS names
        FROM ({names}) CROSS JOIN place ON id = place
        GROUP BY id
        ORDER BY weight
            + 3 * (instr(:countries, ' ' || country || ' ') > 0)
            + 3 * coalesce(
                lat BETWEEN :south AND :north
                AND iif(:west <= :east, lon BETWEEN :west AND :east, lon >= :west OR lon <= :east),
                0
            ) DESC, id
        LIMIT :limit
    ) CROSS JOIN record USING (id)
"""
_NEAREST_PLACES = """
    SELECT body FROM (
        SELECT place.id FROM json_each(:bands) CROSS JOIN place ON band = value
        WHERE lon BETWEEN :lon - :lon_reach AND :lon + :lon_reach AND level >= :town_level
        ORDER BY (lat - :lat) * (lat - :lat) + (lon - :lon) * (lon - :lon) * :lon_scale_squared
        LIMIT :limit
    ) CROSS JOIN record USING (id)
"""


class Namesake(NamedTuple):
    level: str
    country_code: str
    population: int  # for a state or county, that of its towns
    id: str
    kind: NameKind  # whether the key is its own name, another name or a code


class Index:
    """A `Source` that reads an index file. Each thread has a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._per_thread = threading.local()

    def named(self, keys: Iterable[str], most: int = 20) -> dict[str, list[Namesake]]:
        """For each `name_key` that names anything, its most prominent places.

        It reads no whole record, so it is cheap enough to call with every word of a text.
        """
        form_by_key = {key: key.replace(" ", "") for key in keys}
        rows = self._query(_NAMESAKES, [json.dumps(form_by_key, ensure_ascii=False)])
        found: dict[str, list[Namesake]] = {}
        for key, level, country, population, toponym_id, kind in rows:
            namesakes = found.setdefault(key, [])
            if len(namesakes) < most:
                namesakes.append(Namesake(LEVELS[level], country, population, toponym_id, NameKind(kind)))
        return found

    def size(self) -> int:
        return int(self._query("SELECT max(id) FROM place", [])[0][0])

    def get(self, toponym_id: str) -> Toponym | None:
        """By its id, or by one of its other `ids`."""
        rows = self._query("SELECT body FROM ref JOIN record ON id = place WHERE ref = ?", [toponym_id])
        return json.loads(rows[0][0]) if rows else None

    def with_forms(self, forms: Collection[str], area: Area, limit: int) -> list[Hit]:
        wanted = json.dumps(list(forms), ensure_ascii=False)
        return self._best_places(_NAMES_WITH_FORMS, wanted, area, limit)

    def with_prefix(self, form: str, area: Area, limit: int) -> list[Hit]:
        return self._best_places(_NAMES_WITH_PREFIX, form, area, limit)

    def with_words(self, words: list[str], area: Area, limit: int) -> list[Hit]:
        wanted = " ".join(f'"{word}"' for word in words)
        return self._best_places(_NAMES_WITH_WORDS, wanted, area, limit)

    def near(self, lat: float, lon: float, km: float, limit: int) -> list[Toponym]:
        """The nearest towns, streets and other small places within about this distance."""
        degrees = km / KM_PER_DEGREE
        # Degrees of longitude shrink towards the poles.
        lon_scale = max(math.cos(math.radians(lat)), 0.01)
        bands = range(latitude_band(lat - degrees), latitude_band(lat + degrees) + 1)
        values = {
            "bands": json.dumps(list(bands)),
            "lat": lat,
            "lon": lon,
            "lon_reach": degrees / lon_scale,
            "lon_scale_squared": lon_scale**2,
            "town_level": LEVELS.index("city"),
            "limit": limit,
        }
        return [json.loads(body) for (body,) in self._query(_NEAREST_PLACES, values)]

    def _best_places(self, names_sql: str, wanted: str, area: Area, limit: int) -> list[Hit]:
        west, south, east, north = area.bbox or (None, None, None, None)
        values = {
            "wanted": wanted,
            "limit": limit,
            "countries": f" {' '.join(area.countries)} " if area.countries else "",
            "west": west,
            "south": south,
            "east": east,
            "north": north,
        }
        hits = []
        for body, weight, names in self._query(_BEST_PLACES.format(names=names_sql), values):
            # Each name is the digit of its kind, followed by its key.
            keys = [(name[1:], NameKind(int(name[0]))) for name in names.split("|")]
            hits.append(Hit(json.loads(body), weight, keys))
        return hits

    def _query(self, sql: str, values: Any) -> list[Any]:
        if not hasattr(self._per_thread, "db"):
            uri = f"{self.path.resolve().as_uri()}?immutable=1&mode=ro"
            self._per_thread.db = sqlite3.connect(uri, uri=True)
        return list(self._per_thread.db.execute(sql, values))


def latitude_band(lat: float) -> int:
    return math.floor(lat * BANDS_PER_DEGREE)
