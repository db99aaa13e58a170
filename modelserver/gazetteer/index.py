"""A gazetteer as one read-only SQLite file: the same beside either main database, and a search takes no lock."""

import json
import math
import sqlite3
import threading
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from modelserver.gazetteer.entries import Area, Hit, Kind
from modelserver.gazetteer.toponyms import LEVELS, Toponym

FORMAT = 1
BANDS_A_DEGREE = 50
# A row of `words` is numbered by its place's prominence, then its place, then its name: the first found are the best.
NAME_BITS, PLACE_BITS = 4, 32


class Namesake(NamedTuple):
    level: str
    country_code: str
    population: int  # for a state or county, that of its towns
    id: str
    kind: Kind  # whether the key is its own name, another name or a code


class Index:
    def __init__(self, path: Path) -> None:
        self.path, self._threads = path, threading.local()

    def _rows(self, sql: str, values: Any) -> list[Any]:
        if not hasattr(self._threads, "db"):
            self._threads.db = sqlite3.connect(f"{self.path.resolve().as_uri()}?immutable=1&mode=ro", uri=True)
        return list(self._threads.db.execute(sql, values))

    def named(self, keys: Iterable[str], most: int = 20) -> dict[str, list[Namesake]]:
        """For each `name_key` that names anything, its most prominent places. It reads no record, so it is cheap."""
        spelled = {key: key.replace(" ", "") for key in keys}
        rows = self._rows(
            """SELECT asked.key, level, country, size, ref, kind FROM json_each(?) AS asked
               CROSS JOIN name ON form = asked.value AND name.key = asked.key CROSS JOIN place ON place.id = place
               ORDER BY weight DESC, place.id""",
            [json.dumps(spelled, ensure_ascii=False)],
        )
        found: dict[str, list[Namesake]] = {}
        for key, level, country, size, ref, kind in rows:
            if len(namesakes := found.setdefault(key, [])) < most:
                namesakes.append(Namesake(LEVELS[level], country, size, ref, Kind(kind)))
        return found

    def size(self) -> int:
        return int(self._rows("SELECT max(id) FROM place", [])[0][0])

    def get(self, toponym_id: str) -> Toponym | None:
        """By its id, or by one of its other `ids`."""
        rows = self._rows("SELECT body FROM ref JOIN record ON id = place WHERE ref = ?", [toponym_id])
        return json.loads(rows[0][0]) if rows else None

    def spelled(self, forms: Collection[str], area: Area, most: int) -> list[Hit]:
        names = "SELECT place, name.key, kind FROM json_each(:what) CROSS JOIN name ON form = value"
        return self._best(names, json.dumps(list(forms), ensure_ascii=False), area, most)

    def starting(self, form: str, area: Area, most: int) -> list[Hit]:
        names = "SELECT place, key, kind FROM name WHERE form > :what AND form < :what || char(1114111) LIMIT 1000"
        return self._best(names, form, area, most)

    def holding(self, words: list[str], area: Area, most: int) -> list[Hit]:
        """Places with all these words in one name."""
        names = f"""SELECT (rowid >> {NAME_BITS}) & {2**PLACE_BITS - 1} AS place, '' AS key, 0 AS kind
                    FROM words WHERE words MATCH :what ORDER BY rowid LIMIT 1000"""
        return self._best(names, " ".join(f'"{word}"' for word in words), area, most)

    def _best(self, names: str, what: str, area: Area, most: int) -> list[Hit]:
        west, south, east, north = area.bbox or (None,) * 4
        rows = self._rows(
            f"""SELECT body, weight, names FROM (
                    SELECT id, weight, group_concat(kind || key, '|') AS names
                    FROM ({names}) CROSS JOIN place ON id = place GROUP BY id
                    ORDER BY weight + 3 * (instr(:countries, ' ' || country || ' ') > 0) + 3 * coalesce(
                        lat BETWEEN :south AND :north
                        AND iif(:west <= :east, lon BETWEEN :west AND :east, lon >= :west OR lon <= :east), 0
                    ) DESC, id LIMIT :most
                ) CROSS JOIN record USING (id)""",
            {"what": what, "most": most, "countries": f" {' '.join(area.countries)} " if area.countries else ""}
            | {"west": west, "south": south, "east": east, "north": north},
        )
        return [
            Hit(json.loads(body), weight, [(name[1:], Kind(int(name[0]))) for name in names.split("|")])
            for body, weight, names in rows
        ]

    def near(self, lat: float, lon: float, km: float, most: int) -> list[Toponym]:
        """The nearest towns, streets and other small places within about this distance."""
        degrees, squeeze = km / 111, max(math.cos(math.radians(lat)), 0.01)
        bands = range(band(lat - degrees), band(lat + degrees) + 1)
        rows = self._rows(
            """SELECT body FROM (
                   SELECT place.id FROM json_each(:bands) CROSS JOIN place ON band = value
                   WHERE lon BETWEEN :lon - :wide AND :lon + :wide AND level >= :town
                   ORDER BY (lat - :lat) * (lat - :lat) + (lon - :lon) * (lon - :lon) * :squeeze LIMIT :most
               ) CROSS JOIN record USING (id)""",
            {"bands": json.dumps(list(bands)), "lat": lat, "lon": lon, "wide": degrees / squeeze}
            | {"squeeze": squeeze**2, "town": LEVELS.index("city"), "most": most},
        )
        return [json.loads(body) for (body,) in rows]


def band(lat: float) -> int:
    return math.floor(lat * BANDS_A_DEGREE)
