"""The built-in type sets, and reading an admin's own."""

import json
from collections import Counter
from itertools import cycle
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_noop as _

from annotator.projects.errors import in_words
from annotator.projects.models import MentionType
from modelserver.gazetteer.toponyms import LEVELS

KEYS = "1234567890qwerty"
# Okabe and Ito's colours, then Paul Tol's: both were chosen for colour-blind readers.
COLOURS = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288",
    "#999933", "#44aa99", "#882255", "#117733", "#aa4499", "#777777",
]  # fmt: skip

# Stored in English. Annotators' pages translate a name or definition for as long as an admin leaves it as it is.
BUILT_IN: dict[str, list[tuple[str, str, list[str], str]]] = {
    "crisis": [
        ("con", _("Country"), ["country"], _("A country, by name or abbreviation: Nepal, USA, لبنان.")),
        ("sta", _("State"), ["state"], _("A state, province or governorate: Kerala, TX, محافظة الجهراء.")),
        (
            "reg",
            _("Region/continent"),
            ["region", "continent"],
            _("A continent, or a named area with no government of its own: Africa, the Midwest, الخليج العربي."),
        ),
        (
            "ctc",
            _("City/town/county"),
            ["city", "county", "district", "neighborhood"],
            _("A city, town, village or county, or a part of one: Kochi, Harris County, بيروت."),
        ),
        (
            "lan",
            _("Building/landmark"),
            ["poi"],
            _("A named building, bridge, airport, park or the like: Hobby Airport, مرفأ بيروت."),
        ),
        ("oth", _("Other"), ["street"], _("Any other named place, such as a road or river: Route 40, وادي حنيفة.")),
    ],
    "idrisi": [
        ("CTRY", _("Country"), ["country"], _("A country, by name or abbreviation: Nepal, USA, لبنان.")),
        ("STAT", _("State"), ["state"], _("The largest division of a federal country: Kerala, TX, ولاية الخرطوم.")),
        ("PROV", _("Province"), ["state"], _("A province or governorate: Sofala, محافظة الجهراء.")),
        ("CNTY", _("County"), ["county"], _("A county or parish within a state: Harris County, قضاء صور.")),
        ("CITY", _("City/town"), ["city"], _("A city, town or village: Kochi, Port Arthur, بيروت.")),
        (
            "DIST",
            _("District"),
            ["district", "county"],
            _("An administrative district: Ernakulam district, الفروانية."),
        ),
        ("NBHD", _("Neighborhood"), ["neighborhood"], _("A quarter or suburb of a town: Meyerland, الأشرفية.")),
        ("ST", _("Road/street"), ["street"], _("A named or numbered road: Main Street, I-10, طريق الملك فهد.")),
        ("ISL", _("Island"), ["region"], _("An island or group of islands: Abaco, the Florida Keys, جزيرة فيلكا.")),
        ("CONT", _("Continent"), ["continent"], _("A continent: Africa, آسيا.")),
        (
            "NPOI",
            _("Natural Point-of-Interest"),
            ["poi"],
            _("A named river, lake, mountain, beach or forest: Buzi River, البحر الميت."),
        ),
        (
            "HPOI",
            _("Human-made Point-of-Interest"),
            ["poi"],
            _("A named building, bridge, port, camp or dam: Hobby Airport, مرفأ بيروت."),
        ),
        (
            "OTHR",
            _("Other locations"),
            ["region"],
            _("A named place that fits no other type: the Midwest, الشرق الأوسط."),
        ),
    ],
}


def type_set(name_or_file: str) -> list[MentionType]:
    if name_or_file in BUILT_IN:
        fields = ("code", "name", "levels", "definition")
        return make_types([dict(zip(fields, row, strict=True)) for row in BUILT_IN[name_or_file]])
    if not Path(name_or_file).is_file():
        raise ValidationError({"types": f"{name_or_file!r} is not {', '.join(BUILT_IN)} or a file."})
    try:
        return make_types(json.loads(Path(name_or_file).read_bytes()))
    except ValueError as error:
        raise ValidationError({"types": f"{name_or_file} is not JSON: {error}."}) from error


def make_types(rows: Any) -> list[MentionType]:
    """Check a list of `{"code", "name", ...}`, and give a key and colour to those that have none."""
    if not rows or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ValidationError({"types": 'Give a list of types such as [{"code": "city", "name": "City"}].'})
    used_keys = {str(row.get("key")) for row in rows}
    free_keys = (key for key in KEYS if key not in used_keys)
    types = []
    for number, (row, colour) in enumerate(zip(rows, cycle(COLOURS)), 1):
        mention_type = MentionType(
            code=row.get("code", ""),
            name=row.get("name", ""),
            definition=row.get("definition") or "",
            key=row.get("key") or next(free_keys, ""),
            colour=row.get("colour") or colour,
            levels=row.get("levels") or [],
        )
        try:
            _check_fields(row, mention_type)
        except ValidationError as error:
            raise ValidationError({"types": f"Type {number}, {in_words(error)}"}) from error
        types.append(mention_type)
    check_distinct(types)
    return types


def check_distinct(types: list[MentionType]) -> None:
    words: Counter[str] = Counter()
    keys: Counter[str] = Counter()
    for mention_type in types:
        # Import takes a type's code or its name, so neither may be another type's code or name.
        words.update({mention_type.code.casefold(), mention_type.name.casefold()})
        keys.update(mention_type.key)
    for counts in (words, keys):
        repeated = sorted(value for value, count in counts.items() if count > 1)
        if repeated:
            raise ValidationError({"types": f"Two types share the code, name or key {', '.join(repeated)}."})


def _check_fields(row: dict[str, Any], mention_type: MentionType) -> None:
    if unknown := row.keys() - {"code", "name", "definition", "key", "colour", "levels"}:
        raise ValidationError(f"{', '.join(sorted(unknown))}: a type has no such field.")
    mention_type.clean_fields(exclude=["project"])
    if not isinstance(mention_type.levels, list) or any(level not in LEVELS for level in mention_type.levels):
        raise ValidationError({"levels": f"Give a list from {', '.join(LEVELS)}."})
