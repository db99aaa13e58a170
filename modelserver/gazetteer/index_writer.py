"""Writing an index file, in bounded memory: SQLite does the sorting, on disk."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from modelserver.gazetteer.entries import Entry, forms, prominence
from modelserver.gazetteer.index import NAME_BITS, PLACE_BITS, latitude_band
from modelserver.gazetteer.toponyms import LEVELS, Toponym, all_ids, all_names
from modelserver.text.names import name_key, spelled_out

MAX_WEIGHT = 20
RANKS_PER_WEIGHT = 10

# Rows wait in the temporary tables, since adding them to an index in order is much faster.
_CREATE_TABLES = """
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
_SORT_AND_INDEX = """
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
        db.executescript(_CREATE_TABLES)
        for number, entry in enumerate(entries, 1):
            weight = entry.weight or prominence(entry.toponym, entry.size)
            _write_place(db, number, entry, weight)
            _write_names(db, number, entry)
            _write_words(db, number, entry.toponym, weight)
            counts[entry.toponym["level"]] += 1
        db.executescript(_SORT_AND_INDEX)
    return {level: counts[level] for level in LEVELS if counts[level]}


def _write_place(db: sqlite3.Connection, number: int, entry: Entry, weight: float) -> None:
    toponym = entry.toponym
    row = (
        number,
        toponym["id"],
        LEVELS.index(toponym["level"]),
        toponym["country_code"],
        toponym.get("population") or entry.size,
        weight,
        toponym["lat"],
        toponym["lon"],
        latitude_band(toponym["lat"]),
    )
    db.execute("INSERT INTO place VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    db.execute("INSERT INTO record VALUES (?, ?)", (number, _as_json(toponym)))
    db.executemany("INSERT INTO new_ref VALUES (?, ?)", [(ref, number) for ref in all_ids(toponym)])


def _write_names(db: sqlite3.Connection, number: int, entry: Entry) -> None:
    rows = []
    for key, kind in entry.name_keys().items():
        for form in forms(key):
            rows.append((form, key, number, int(kind)))
    db.executemany("INSERT INTO new_name VALUES (?, ?, ?, ?)", rows)


def _write_words(db: sqlite3.Connection, number: int, toponym: Toponym, weight: float) -> None:
    """Put its names of several words into the full-text table. `index.py` explains the row ids."""
    rank = max(0, int((MAX_WEIGHT - weight) * RANKS_PER_WEIGHT))
    first_row_id = (rank << PLACE_BITS | number) << NAME_BITS
    rows = []
    for position, name in enumerate(all_names(toponym)[: 2**NAME_BITS]):
        words = spelled_out(name_key(name))
        if len(words) > 1:
            rows.append((first_row_id + position, " ".join(words)))
    db.executemany("INSERT INTO new_words VALUES (?, ?)", rows)
