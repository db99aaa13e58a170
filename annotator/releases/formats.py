"""A record as it is written in each kind of file."""

import json
import re
import zlib
from typing import Any

from annotator.releases.records import Json
from modelserver.bio import to_bilou, to_bio, tokens_for
from modelserver.spans import Span

MENTION_COLUMNS = (
    "tweet_id", "split", "event", "text", "type", "start_offset", "end_offset", "status", "phase", "confidence",
    "keyword", "toponym_id", "name", "level", "country_code", "lat", "lon", "osm_url",
)  # fmt: skip
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False).encode
# Readers that use `splitlines` or `split` break at these, though JSON and the tokeniser do not.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}
_SEPARATORS = re.compile("[\x1c-\x1f]")


def as_json(value: Any) -> str:
    line = _encode(value)
    for character, escape in _LINE_BREAKS.items():
        line = line.replace(character, escape)
    return line


def tagged(text: str, spans: list[Span]) -> tuple[str, str]:
    """In BIO and in BILOU: a token and its tag on each line, then an empty line."""
    tokens = tokens_for(text, spans)
    text = _SEPARATORS.sub("\ufffd", text)
    words = [text[start:end] for start, end in tokens]
    bio, bilou = ("\n".join(map(" ".join, zip(words, tags(tokens, spans), strict=True))) for tags in (to_bio, to_bilou))
    return (bio + "\n\n", bilou + "\n\n") if tokens else ("", "")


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
    return {column: values.get(column) for column in MENTION_COLUMNS}


def as_cells(row: Json) -> list[Any]:
    """An apostrophe keeps a spreadsheet from running a text. Numbers need none."""
    return ["'" + cell if type(cell) is str and _FORMULA.match(cell) else cell for cell in row.values()]


def as_feature(row: Json) -> Json:
    point = {"type": "Point", "coordinates": [row["lon"], row["lat"]]}
    return {"type": "Feature", "geometry": point, "properties": row}
