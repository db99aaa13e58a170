import re
import textwrap

from django import template

register = template.Library()


@register.filter
def plain(text: str) -> str:
    """Users' text on one line, with Markdown's signs escaped. An `_` inside a word needs no escape."""
    one_line = " ".join(text.split())
    return re.sub(r"[\\`*\[\]<>|&~#]|(?<!\w)_", r"\\\g<0>", one_line)


@register.filter
def verbatim_block(text: str) -> str:
    return textwrap.indent(text, "    ")
