"""Mastodon's statuses, from its API or an account's archive."""

import re

from annotator.importing.reading.labels import is_labelled
from annotator.importing.reading.rows import NO_TEXT, PRIVATE, Record, Skip

MAX_HTML = 200_000
_MASTODON_KEYS = {"spoiler_text", "reblog", "visibility", "media_attachments", "in_reply_to_account_id"}


def is_status(value: Record) -> bool:
    content = value.get("content")
    if not isinstance(content, str):
        return False
    is_from_mastodon = not _MASTODON_KEYS.isdisjoint(value) or "account" in value
    is_html = not content or content.startswith("<") or "spoiler_text" in value
    return is_from_mastodon and is_html and not is_labelled(value)


def read_status(status: Record) -> Record | Skip:
    if status.get("visibility") == "direct":
        return PRIVATE
    original = status["reblog"] if isinstance(status.get("reblog"), dict) else status
    warning = str(original.get("spoiler_text") or "")
    body = _html_as_text(str(original.get("content") or ""))
    text = f"{warning}\n\n{body}".strip()
    if not text:
        return NO_TEXT
    return {
        "id": status.get("id") or status.get("uri"),
        "text": text,
        "created_at": status.get("created_at"),
        "thread": status.get("in_reply_to_id"),
        "lang": original.get("language"),
    }


def read_activity(activity: Record) -> Record | Skip:
    """An entry of `outbox.json`, in an account's archive."""
    note = activity["object"]
    if not isinstance(note, dict):
        return Skip("were boosts, of which the archive holds no text")
    audience = f"{activity.get('to')} {activity.get('cc')}"
    if "Public" not in audience:
        return PRIVATE
    # A status's address names its author, and ends in the id that the API gives it.
    status = {
        "id": str(note.get("id") or "").rpartition("/")[2],
        "in_reply_to_id": str(note.get("inReplyTo") or "").rpartition("/")[2],
        "content": note.get("content"),
        "spoiler_text": note.get("summary"),
        "created_at": note.get("published"),
    }
    return read_status(status)


def _html_as_text(html: str) -> str:
    if len(html) > MAX_HTML:
        return html  # It is then refused as too long.
    from bs4 import BeautifulSoup  # Few imports need it.

    with_breaks = re.sub(r"<br ?/?>|</li>", "\n", html).replace("</p>", "\n\n</p>")
    # Inside <pre> the parser leaves white space as it is.
    return BeautifulSoup(f"<pre>{with_breaks}</pre>", "html.parser").get_text().strip()
