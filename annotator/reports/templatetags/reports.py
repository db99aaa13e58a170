from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotator.posts.models import Post
from annotator.projects.models import Project
from annotator.workflow.agreement.titles import TITLES
from modelserver.text.spans import Span

register = template.Library()
CONTEXT_NAMES = {
    "event": "The event",
    "hashtags": "Hashtags",
    "urls": "Links",
    "replies": "Replies",
    "other_lms": "Other mentions",
    "entities": "Other names",
}


@register.filter
def type_name(code: str, project: Project) -> str:
    """An earlier answer may hold a type that has been merged away."""
    return str(project.types_by_code.get(code, code))


@register.filter
def context_name(context: str) -> str:
    return CONTEXT_NAMES.get(context, context)


@register.filter
def measure_title(name: str) -> str:
    return TITLES[name]


@register.filter
def measured(figures: dict[str, Any], name: str) -> dict[str, Any]:
    return {"value": figures[name], "interval": figures["intervals"].get(name), "why": figures["undefined"].get(name)}


@register.filter
def address(toponym: dict[str, Any]) -> str:
    parts = (toponym.get("address", {}).get(level) for level in ("city", "county", "state", "country"))
    return ", ".join(dict.fromkeys(part for part in parts if part and part != toponym["name"]))


@register.simple_tag(takes_context=True)
def marked(context: template.Context, post: Post, spans: Iterable[Any] = ()) -> SafeString:
    """The post with its spans, which are Spans or as answers store them."""
    text = post.masked
    loaded = [span if isinstance(span, Span) else Span(**span) for span in spans]
    pieces = []
    position = 0
    for start, end, code in sorted(loaded):
        pieces.append((text[position:start], code, text[start:end], type_name(code, context["project"])))
        position = end
    marks = format_html_join("", '{}<mark data-type="{}">{}<small>{}</small></mark>', pieces)
    direction = "rtl" if post.lang == "ar" else "ltr"
    html = '<div class="text post" lang="{}" dir="{}">{}{}</div>'
    return format_html(html, post.lang, direction, marks, text[position:])
