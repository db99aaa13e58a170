"""Taking contact details out of a toponym. OpenStreetMap lists those of many shops and clinics."""

import re
from typing import Any

from modelserver.text.masking import mask

# These tags are dropped whole, since their values often have no @ or + for masking to know them by.
_CONTACT_TAG = re.compile(r"(?i)contact|phone|mobile|fax|e-?mail|twitter|facebook|instagram|whatsapp|telegram")
# Plain numbers, and the values of these tags, are kept. Masking would take them for phone numbers.
_NUMBER = re.compile(r"-?[1-9]\d{0,8}(?:\.\d+)?")
_CODES = "ids?|uuid|ref|(?:post)?code|house_number|wikidata|mgrs|lat|lon|boundingbox|population|date|licence|icon"
_CODE_TAG = re.compile(rf"(?i)(?:^|[:_])(?:{_CODES})(?:$|[:_])")


def without_contacts(value: Any, key: str = "") -> Any:
    """A toponym or a part of one, with contact details dropped or masked and its keys in order."""
    if isinstance(value, dict):
        tags = [tag for tag in sorted(value) if not _CONTACT_TAG.search(tag)]
        return {tag: without_contacts(value[tag], tag) for tag in tags}
    if isinstance(value, list):
        return [without_contacts(item, key) for item in value]
    if not isinstance(value, str) or _CODE_TAG.search(key):
        return value
    if "name" not in key and _NUMBER.fullmatch(value):
        return value
    if key == "display_name":
        # The place's own name comes first. The address after it has a postcode, which must stay.
        name, comma, address = value.partition(",")
        return mask(name) + comma + address
    return mask(value)
