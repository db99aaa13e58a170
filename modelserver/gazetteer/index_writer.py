"""Writing an index file, in bounded memory: SQLite does the sorting, on disk."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from modelserver.gazetteer.entries import Entry, forms, prominence
from modelserver.gazetteer.index import NAME_BITS, PLACE_BITS, band
from modelserver.gazetteer.toponyms import LEVELS
from modelserver.text.names import name_key, spelled_out

_START = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -30000;
CREATE TABLE place (id INTEGER PRIMARY KEY, ref, level, country, size, weight, lat, lon, band);
CREATE TABLE record (id INTEGER PRIMARY KEY, body);
CREATE TABLE ref (ref, place, PRIMARY KEY (ref)) WITHOUT ROWID;
CREATE TABLE name (form, key, place, kind, PRIMARY KEY (form, key, place)) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5(text, content='', detail=none, columnsize=0, tokenize=ascii);
CREATE TEMP TABLE new_ref (ref, place);
CREATE TEMP TABLE new_name (form, key, place, kind);
CREATE TEMP TABLE new_words (number, text);
"""
_FINISH = """
INSERT OR IGNORE INTO ref SELECT * FROM new_ref ORDER BY ref, place;
INSERT INTO name SELECT * FROM new_name ORDER BY form, key, place;
INSERT INTO words (rowid, text) SELECT * FROM new_words ORDER BY number;
INSERT INTO words (words) VALUES ('optimize');
CREATE INDEX by_position ON place (band, lon, lat, level);
"""
_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def write_index(path: Path, entries: Iterable[Entry]) -> dict[str, int]:
    """Returns how many places there are at each level."""
    counts: Counter[str] = Counter()
    with closing(sqlite3.connect(path)) as db:
        db.executescript(_START)
        for number, entry in enumerate(entries, 1):
            _write(db, number, entry)
            counts[entry.toponym["level"]] += 1
        db.executescript(_FINISH)
    return {level: counts[level] for level in LEVELS if counts[level]}


def _write(db: sqlite3.Connection, number: int, entry: Entry) -> None:
    it = entry.toponym
    weight, size = entry.weight or prominence(it, entry.size), it.get("population") or entry.size
    position = it["lat"], it["lon"], band(it["lat"])
    db.execute(
        "INSERT INTO place VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (number, it["id"], LEVELS.index(it["level"]), it["country_code"], size, weight, *position),
    )
    db.execute("INSERT INTO record VALUES (?, ?)", (number, _as_json(it)))
    db.executemany("INSERT INTO new_ref VALUES (?, ?)", [(ref, number) for ref in (it["id"], *it.get("ids", ()))])
    names = [(form, key, number, int(kind)) for key, kind in entry.kinds().items() for form in forms(key)]
    db.executemany("INSERT INTO new_name VALUES (?, ?, ?, ?)", names)
    first = (max(0, int((20 - weight) * 10)) << PLACE_BITS | number) << NAME_BITS
    shown = [spelled_out(name_key(name)) for name in (it["name"], *it.get("names", ()))][: 2**NAME_BITS]
    long = [(first + n, " ".join(words)) for n, words in enumerate(shown) if len(words) > 1]
    db.executemany("INSERT INTO new_words VALUES (?, ?)", long)
