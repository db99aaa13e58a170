"""A record as it is written in each kind of file."""

import re
import zlib
from typing import Any

import orjson

from annotator.releases.records import Json

MENTION_COLUMNS = (
    "tweet_id",
    "split",
    "event",
    "text",
    "type",
    "start_offset",
    "end_offset",
    "status",
    "phase",
    "confidence",
    "keyword",
    "toponym_id",
    "name",
    "level",
    "country_code",
    "lat",
    "lon",
    "osm_url",
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# Readers that use `splitlines` break at these, which JSON leaves as they are.
_LINE_BREAKS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}


def as_json(value: Any) -> bytes:
    line = orjson.dumps(value)
    for character, escape in _LINE_BREAKS.items():
        # Looking first for the character's last byte is much quicker than always replacing.
        if character[-1] in line:
            line = line.replace(character, escape)
    return line


def without_text(line: Json) -> Json:
    """A line for the ids-only edition. Its checksum lets whoever has the post see that the offsets fit."""
    bare = line.copy()
    text = bare.pop("text")
    bare["text_crc32"] = f"{zlib.crc32(text.encode()):08x}"
    bare["location_mentions"] = [mention.copy() for mention in line["location_mentions"]]
    for mention in bare["location_mentions"]:
        del mention["text"]
        del mention["keyword"]
    return bare


def mention_row(line: Json, split: str, mention: Json) -> Json:
    toponym = mention["toponym"] or {}
    values = {
        **toponym,
        **mention,
        "tweet_id": line["tweet_id"],
        "event": line["event"],
        "split": split,
        "toponym_id": toponym.get("id"),
    }
    return {column: values.get(column) for column in MENTION_COLUMNS}


def as_cells(row: Json) -> list[Any]:
    cells = []
    for value in row.values():
        # An apostrophe keeps a spreadsheet from running a text as a formula. Numbers need none.
        if type(value) is str and _FORMULA.match(value):
            value = "'" + value
        cells.append(value)
    return cells


def as_feature(row: Json) -> Json:
    point = {"type": "Point", "coordinates": [row["lon"], row["lat"]]}
    return {"type": "Feature", "geometry": point, "properties": row}
