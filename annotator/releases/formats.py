"""A record as it is written in each kind of file."""

import re
import zlib
from typing import Any

import orjson

from annotator.releases.records import Json

MENTION_COLUMNS = (
    "tweet_id", "split", "event", "text", "type", "start_offset", "end_offset", "status", "phase", "confidence",
    "keyword", "toponym_id", "name", "level", "country_code", "lat", "lon", "osm_url",
)  # fmt: skip
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# Readers that use `splitlines` break at these, which JSON leaves as they are.
_LINE_BREAKS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}


def as_json(value: Any) -> bytes:
    line = orjson.dumps(value)
    for character, escape in _LINE_BREAKS.items():
        if character[-1] in line:  # One byte is much quicker to look for.
            line = line.replace(character, escape)
    return line


def without_text(line: Json) -> Json:
    """The checksum lets whoever holds the post see that the offsets fit their copy."""
    bare = line | {"text_crc32": f"{zlib.crc32(line['text'].encode()):08x}"}
    bare["location_mentions"] = mentions = [mention.copy() for mention in line["location_mentions"]]
    del bare["text"]
    for mention in mentions:
        del mention["text"], mention["keyword"]
    return bare


def mention_row(line: Json, split: str, mention: Json) -> Json:
    place = mention["toponym"] or {}
    values = {**place, **mention, "tweet_id": line["tweet_id"], "event": line["event"], "split": split}
    values["toponym_id"] = place.get("id")
    return dict(zip(MENTION_COLUMNS, map(values.get, MENTION_COLUMNS), strict=True))


def as_cells(row: Json) -> list[Any]:
    """An apostrophe keeps a spreadsheet from running a text. Numbers need none."""
    return ["'" + cell if type(cell) is str and _FORMULA.match(cell) else cell for cell in row.values()]


def as_feature(row: Json) -> Json:
    point = {"type": "Point", "coordinates": [row["lon"], row["lat"]]}
    return {"type": "Feature", "geometry": point, "properties": row}
