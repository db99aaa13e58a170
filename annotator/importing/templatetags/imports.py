"""An import's reasons name the command's options.

On a page they name the preview's fields instead.
"""

import re

from django import template

register = template.Library()

_FIELDS = {
    r"--encoding( utf-16)?": "“Encoding”",
    r"--column text=NAME": "“Column of the text”",
    r"--column labels=(NAME|NUMBER)": "“Column of the labels”",
    r"--dates dmy or --dates mdy": "“01/02/2024 means”",
    r"--offsets utf-16 or --offsets graphemes": "“Offsets count”",
    r"--map '.*=TYPE'": "a choice under “Types that this project lacks”",
    r"--labels annotations": "“One annotation for each annotator in the file”",
    r"--restore brings them back": "“Bring back posts that were deleted” takes them",
    r"with --event\b": "under “Event”",
}


@register.filter
def for_page(reason: str) -> str:
    for option, field in _FIELDS.items():
        reason = re.sub(option, field, reason)
    return reason
