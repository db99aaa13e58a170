import re
import textwrap

from django import template

register = template.Library()


@register.filter
def plain(text: str) -> str:
    """Users' words on one line of Markdown, where they stay words. An `_` inside a word needs no escape."""
    return re.sub(r"[\\`*\[\]<>|&~#]|(?<!\w)_", r"\\\g<0>", " ".join(text.split()))


@register.filter
def verbatim_block(text: str) -> str:
    return textwrap.indent(text, "    ")
