"""Reads a clone of IDRISI (Suwaileh, Elsayed and Imran; github.com/rsuwaileh/IDRISI, CC BY 4.0)."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from modelserver.text.spans import Span

COUNTRIES = {
    "beirut_explosion_2020": ["LB"],
    "cairo_bombing_2019": ["EG"],
    "california_wildfires_2018": ["US"],
    "canada_wildfires_2016": ["CA"],
    "covid_2019": [],
    "cyclone_idai_2019": ["MW", "MZ", "ZW"],
    "dragon_storms_2020": ["EG", "JO"],
    "ecuador_earthquake_2016": ["EC"],
    "greece_wildfires_2018": ["GR"],
    "hafr_albatin_floods_2019": ["SA"],
    "hurricane_dorian_2019": ["BS", "US"],
    "hurricane_florence_2018": ["US"],
    "hurricane_harvey_2017": ["US"],
    "hurricane_irma_2017": ["US"],
    "hurricane_maria_2017": ["DM", "PR", "US"],
    "hurricane_matthew_2016": ["HT", "US"],
    "italy_earthquake_aug_2016": ["IT"],
    "jordan_floods_2018": ["JO"],
    "kaikoura_earthquake_2016": ["NZ"],
    "kerala_floods_2018": ["IN"],
    "kuwait_floods_2018": ["KW"],
    "maryland_floods_2018": ["US"],
    "midwestern_us_floods_2019": ["US"],
    "pakistan_earthquake_2019": ["PK"],
    "puebla_mexico_earthquake_2017": ["MX"],
    "srilanka_floods_2017": ["LK"],
}
CODES = {
    "Country": "CTRY", "State": "STAT", "Province": "PROV", "County": "CNTY", "City/town": "CITY",
    "District": "DIST", "Neighborhood": "NBHD", "Road/street": "ST", "Island": "ISL", "Continent": "CONT",
    "Natural Point-of-Interest": "NPOI", "Human-made Point-of-Interest": "HPOI", "Other locations": "OTHR",
}  # fmt: skip


class Tweet(NamedTuple):
    id: str
    text: str
    event: str
    lang: str  # "en" or "ar"
    spans: list[Span]  # sorted, apart from each other, with the codes of the `idrisi` type set
    places: list[dict[str, Any] | None]  # for each span, Nominatim's record of its gold place where it has one


def folder(clone: Path | str, lang: str, linked: bool = False) -> Path:
    """IDRISI-R's events in a language, or with `linked` IDRISI-D's."""
    return Path(clone, f"LMD/data/{lang.upper()}" if linked else f"LMR/data/{lang.upper()}/gold-random-json")


def events(clone: Path | str, lang: str, linked: bool = False) -> list[str]:
    return sorted(path.parent.name for path in folder(clone, lang, linked).glob("*/train.jsonl"))


def language(clone: Path | str, event: str) -> str:
    return "ar" if event in events(clone, "ar") else "en"


def path(clone: Path | str, event: str, split: str, linked: bool = False) -> Path:
    return folder(clone, language(clone, event), linked) / event / f"{split}.jsonl"


def read(clone: Path | str, event: str, split: str, linked: bool = False) -> list[Tweet]:
    lang, tweets = language(clone, event), []
    for line in path(clone, event, split, linked).read_bytes().splitlines():
        row = json.loads(line)
        gold = _gold(row["text"], row.get("location_mentions", []))
        tweets.append(Tweet(str(row["tweet_id"]), row["text"], event, lang, list(gold), list(gold.values())))
    return tweets


def _gold(text: str, mentions: list[dict[str, Any]]) -> dict[Span, dict[str, Any] | None]:
    """Offsets that miss their text move to its nearest occurrence, and of nested mentions the longest stays."""
    kept: dict[Span, dict[str, Any] | None] = {}
    for mention in sorted(mentions, key=lambda mention: -len(mention["text"].strip())):
        name, given = mention["text"].strip(), mention.get("start_offset", mention.get("startIdx"))
        if name and name in text:
            start = min((at for at in range(len(text)) if text.startswith(name, at)), key=lambda at: abs(at - given))
            span = Span(start, start + len(name), CODES.get(mention["type"], mention["type"]))
            if not any(map(span.overlaps, kept)):
                kept[span] = mention.get("osm_json") or None
    return dict(sorted(kept.items()))
