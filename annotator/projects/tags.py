"""Template helpers that every page has."""

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, gettext
from markdown_it import MarkdownIt

from annotator.projects.countries import country_names
from annotator.projects.models import Guidelines

register = template.Library()
# Raw HTML stays text, and no picture is fetched from elsewhere.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@register.filter
def inline_markdown(text: str) -> SafeString:
    return mark_safe(_markdown.renderInline(text))


@register.filter
def in_page_language(guidelines: Guidelines) -> str:
    return guidelines.text_in(get_language())


@register.filter
def translated(text: str) -> str:
    """For the built-in types. An admin's own words have no translation, and stay as they are."""
    return gettext(text) if text else text


@register.filter
def countries(codes: list[str]) -> str:
    return ", ".join(country_names().get(code, code) for code in codes)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share in (None, "") else f"{share:.0%}"


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, text: str) -> str:
    url = reverse(name, args=[context["project"].slug])
    path = context["request"].path
    # Every page of the project lies under the overview's address.
    is_current = path == url or (name != "project" and path.startswith(url))
    if is_current:
        return format_html('<a href="{}" aria-current="page">{}</a>', url, text)
    return format_html('<a href="{}">{}</a>', url, text)


@register.simple_tag
def tile_settings() -> dict[str, str]:
    return {"url": settings.TILES_URL, "credit": settings.TILES_CREDIT}
