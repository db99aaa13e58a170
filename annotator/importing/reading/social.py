"""What X, Bluesky, Mastodon and Telegram give, as plain records. No author field is carried over."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.importing.reading.labels import looks_like_labels
from annotator.importing.reading.rows import Record, Skip

NOT_A_POST = Skip("were notices or errors from the service, not posts")
NO_TEXT = Skip("held a picture or a link and no text")
PRIVATE = Skip("were private messages")
MAX_HTML = 200_000
_PAGE_KEYS = ("data", "statuses", "results", "tweets", "posts", "feed", "records", "items", "rows", "orderedItems")
_MASTODON_KEYS = {"spoiler_text", "reblog", "visibility", "media_attachments", "in_reply_to_account_id"}
_TWARC_PREFIXES = ("__twarc.", "referenced_tweets.", "public_metrics.", "edit_history_tweet_ids")
_NOTICE_KEYS = {"errors", "meta", "__twarc", "delete", "limit", "scrub_geo", "status_withheld", "disconnect", "warning"}
_X_KEYS = {
    "id_str",
    "full_text",
    "extended_tweet",
    "retweeted_status",
    "edit_history_tweet_ids",
    "author_id",
    "conversation_id",
    "referenced_tweets",
    "note_tweet",
    "note_post",
    "__twarc",
}
# Where a tweet may have its text. The first that it has is the whole of it.
_TEXT_PATHS = [
    ("extended_tweet", "full_text"),
    ("note_tweet", "text"),
    ("note_post", "text"),
    ("full_text",),
    ("text",),
]
_RETWEET = re.compile(r"RT @\w+: ")


def posts_in(value: Record) -> Iterable[Any]:
    """The posts in one JSON object. An object of no known service is given back as it is."""
    if "text" in value or "full_text" in value:
        if _X_KEYS.isdisjoint(value) or _is_labelled(value):
            return [value]
        return [_tweet(value, {})]
    if _is_mastodon_status(value):
        return [_mastodon(value)]
    if "actor" in value and "object" in value:
        return [_mastodon_activity(value)]
    if "did" in value and "kind" in value:
        return [_jetstream(value)]
    if isinstance(value.get("messages"), list) and "type" in value:
        return _telegram_chat(value)
    if chats := _dicts(_get(value, "chats", "list")):
        return _telegram_account(chats)

    # The X archive and Bluesky's feeds wrap each post in an object.
    wrapped = value.get("tweet") or value.get("post")
    if isinstance(wrapped, dict):
        if "text" in wrapped or "full_text" in wrapped:
            return posts_in(wrapped)
        return [_bluesky(wrapped)]
    if "uri" in value:
        return [_bluesky(value)]

    # Label Studio has `data` too, but with `annotations` beside it.
    data = value.get("data")
    if isinstance(data, dict) and {"id", "text"} <= data.keys() and "annotations" not in value:
        return [_tweet(data, _included(value))]
    if key := _page_key(value):
        return _posts_in_page(value, key)
    if value and value.keys() <= _NOTICE_KEYS:
        return [NOT_A_POST]
    return [value]


def _page_key(value: Record) -> str:
    """The key under which a page of results lists them. Empty if this is no such page."""
    for key in _PAGE_KEYS:
        if isinstance(value.get(key), list):
            return key
    return ""


def _posts_in_page(page: Record, key: str) -> Iterator[Any]:
    included = _included(page)
    has_x_metadata = "meta" in page or "includes" in page
    for item in page[key]:
        # A page inside a page is not opened.
        if not isinstance(item, dict) or _page_key(item):
            yield item
        elif key == "data" and (has_x_metadata or item.keys() <= {"id", "text", "created_at", "lang"}):
            yield _tweet(item, included)
        else:
            yield from posts_in(item)


def _is_labelled(value: Record) -> bool:
    """A row that brings offsets keeps its text as it is."""
    if any(isinstance(value.get(key), list) for key in ("location_mentions", "spans", "label", "entities")):
        return True
    return any(isinstance(field, list) and _holds_spans(field) for field in value.values())


def _holds_spans(field: list[Any]) -> bool:
    return bool(field) and not isinstance(field[0], str) and looks_like_labels(field)


def unescape(text: str) -> str:
    """X escapes these three characters and no others."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def is_twarc_table(names: list[str]) -> bool:
    if "text" not in names or {"location_mentions", "spans", "label"} & set(names):
        return False
    return {"author_id", "conversation_id"} <= set(names) or any(name.startswith(_TWARC_PREFIXES) for name in names)


def twarc_row(row: Record) -> Record:
    """twarc-csv writes a line break as a backslash and an n, or on request every text cell as JSON."""
    if not str(row.get("id")).startswith('"'):
        return row | {"text": unescape(str(row["text"]).replace("\\n", "\n"))}
    for name, cell in row.items():
        if isinstance(cell, str) and cell.startswith('"'):
            with contextlib.suppress(ValueError):
                row[name] = json.loads(cell)
    return row | {"text": unescape(str(row["text"]))}


def _included(page: Record) -> dict[str, Record]:
    return {str(tweet.get("id")): tweet for tweet in _dicts(_get(page, "includes", "tweets"))}


def _tweet(tweet: Record, included: dict[str, Record]) -> Record:
    text = _whole_text(tweet)
    original = tweet.get("retweeted_status")
    for reference in _dicts(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            original = included.get(str(reference.get("id")), reference)
    # A retweet's own text is cut short.
    if original_text := _whole_text(original):
        prefix = _RETWEET.match(text)
        text = (prefix[0] if prefix else "") + original_text

    record = {}
    for key in ("id_str", "tweet_id", "id"):
        if key in tweet:
            record["id"] = tweet[key]
            break
    return record | {
        "text": unescape(text),
        "created_at": tweet.get("created_at"),
        "thread": tweet.get("conversation_id") or tweet.get("in_reply_to_status_id_str"),
        "lang": tweet.get("lang"),
        "event": tweet.get("event"),
    }


def _whole_text(tweet: Any) -> str:
    for path in _TEXT_PATHS:
        text = _get(tweet, *path)
        if isinstance(text, str) and text:
            return text
    return ""


def _bluesky(post: Record) -> Record | Skip:
    record = post.get("record") or post.get("value")
    if not isinstance(record, dict):
        return post
    if not str(record.get("text") or "").strip():
        return NO_TEXT
    languages = record.get("langs")
    return {
        "id": post.get("uri"),
        "text": record["text"],
        "created_at": record.get("createdAt"),
        "thread": _get(record, "reply", "root", "uri"),
        "lang": languages[0] if isinstance(languages, list) and languages else None,
    }


def _jetstream(event: Record) -> Record | Skip:
    commit = event.get("commit")
    if not isinstance(commit, dict) or commit.get("collection") != "app.bsky.feed.post" or not commit.get("record"):
        return NOT_A_POST
    uri = f"at://{event['did']}/app.bsky.feed.post/{commit.get('rkey')}"
    return _bluesky({"uri": uri, "record": commit["record"]})


def _is_mastodon_status(value: Record) -> bool:
    content = value.get("content")
    if not isinstance(content, str):
        return False
    is_from_mastodon = not _MASTODON_KEYS.isdisjoint(value) or "account" in value
    is_html = not content or content.startswith("<") or "spoiler_text" in value
    return is_from_mastodon and is_html and not _is_labelled(value)


def _mastodon(status: Record) -> Record | Skip:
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


def _mastodon_activity(activity: Record) -> Record | Skip:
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
    return _mastodon(status)


def _html_as_text(html: str) -> str:
    if len(html) > MAX_HTML:
        return html  # It is then refused as too long.
    from bs4 import BeautifulSoup  # Few imports need it.

    with_breaks = re.sub(r"<br ?/?>|</li>", "\n", html).replace("</p>", "\n\n</p>")
    # Inside <pre> the parser leaves white space as it is.
    return BeautifulSoup(f"<pre>{with_breaks}</pre>", "html.parser").get_text().strip()


def _telegram_account(chats: list[Record]) -> Iterator[Record | Skip]:
    """An export of a whole account also holds its owner's private chats."""
    for chat in chats:
        if str(chat.get("type")).endswith(("channel", "group")):
            yield from _telegram_chat(chat)
        else:
            yield from [PRIVATE] * len(_dicts(chat.get("messages")))


def _telegram_chat(chat: Record) -> Iterator[Record | Skip]:
    # Each chat numbers its messages from 1. Its own id may be a person's, and so is hashed.
    prefix = "telegram-" + hashlib.sha256(ascii(str(chat.get("id"))).encode()).hexdigest()[:8]
    for message in _dicts(chat.get("messages")):
        text = _telegram_text(message.get("text"))
        answered = message.get("reply_to_message_id")
        if message.get("type") == "service":
            yield NOT_A_POST
        elif not text.strip():
            yield NO_TEXT
        else:
            yield {
                "id": f"{prefix}-{message.get('id')}",
                "text": text,
                "created_at": message.get("date_unixtime") or message.get("date"),
                "thread": f"{prefix}-{answered}" if answered else None,
            }


def _telegram_text(text: Any) -> str:
    """Text with links or styles in it comes as a list of pieces."""
    pieces = []
    for piece in text if isinstance(text, list) else [text]:
        words = piece.get("text") if isinstance(piece, dict) else piece
        if isinstance(words, str):
            pieces.append(words)
    return "".join(pieces)


def _get(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _dicts(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
