"""What X, Bluesky, Mastodon and Telegram give, as plain records. No author field is carried over."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from annotator.importing.reading.labels import looks_like_labels
from annotator.importing.reading.rows import Record, Skip

NOT_A_POST = Skip("were notices or errors from the service, not posts")
NO_TEXT = Skip("held a picture or a link and no text")
PRIVATE = Skip("were private messages")
MAX_HTML = 200_000
_LISTS = ("data", "statuses", "results", "tweets", "posts", "feed", "records", "items", "rows", "orderedItems")
_OF_MASTODON = {"spoiler_text", "reblog", "visibility", "media_attachments", "in_reply_to_account_id"}
_OF_TWARC_TABLES = ("__twarc.", "referenced_tweets.", "public_metrics.", "edit_history_tweet_ids")
_NOTICES = {"errors", "meta", "__twarc", "delete", "limit", "scrub_geo", "status_withheld", "disconnect", "warning"}
_OF_X = {
    "id_str", "full_text", "extended_tweet", "retweeted_status",
    "edit_history_tweet_ids", "author_id", "conversation_id", "referenced_tweets", "note_tweet", "note_post", "__twarc",
}  # fmt: skip
_RETWEET = re.compile(r"RT @\w+: ")


def posts_in(value: Record) -> Iterator[Any]:
    """A page of results gives its posts, and anything else itself."""
    if "text" in value or "full_text" in value:
        yield value if _OF_X.isdisjoint(value) or _is_labelled(value) else _tweet(value, {})
    elif _is_mastodon_status(value):
        yield _mastodon(value)
    elif "actor" in value and "object" in value:
        yield _mastodon_activity(value)
    elif "did" in value and "kind" in value:
        yield _jetstream(value)
    elif isinstance(value.get("messages"), list) and "type" in value:
        yield from _telegram_chat(value)
    elif chats := _dicts(_at(value, "chats", "list")):
        yield from _telegram_account(chats)
    elif isinstance(inner := value.get("tweet") or value.get("post"), dict):
        yield from posts_in(inner) if "text" in inner or "full_text" in inner else [_bluesky(inner)]
    elif "uri" in value:
        yield _bluesky(value)
    elif isinstance(inner := value.get("data"), dict) and {"id", "text"} <= inner.keys() and "annotations" not in value:
        yield _tweet(inner, _included(value))
    elif key := next((key for key in _LISTS if isinstance(value.get(key), list)), None):
        included, from_x = _included(value), key == "data" and not value.keys().isdisjoint({"meta", "includes"})
        for item in value[key]:
            if not isinstance(item, dict) or any(isinstance(item.get(name), list) for name in _LISTS):
                yield item
            elif from_x or (key == "data" and item.keys() <= {"id", "text", "created_at", "lang"}):
                yield _tweet(item, included)
            else:
                yield from posts_in(item)
    else:
        yield NOT_A_POST if value and value.keys() <= _NOTICES else value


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
    return {"author_id", "conversation_id"} <= set(names) or any(name.startswith(_OF_TWARC_TABLES) for name in names)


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
    return {str(tweet.get("id")): tweet for tweet in _dicts(_at(page, "includes", "tweets"))}


def _tweet(tweet: Record, included: dict[str, Record]) -> Record:
    text, original = _whole_text(tweet), tweet.get("retweeted_status")
    for reference in _dicts(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            original = included.get(str(reference.get("id")), reference)
    if whole := _whole_text(original):  # a retweet's own text is cut short
        prefix = _RETWEET.match(text)
        text = (prefix[0] if prefix else "") + whole
    ids = [tweet[key] for key in ("id_str", "tweet_id", "id") if key in tweet]
    return {
        **({"id": ids[0]} if ids else {}),
        "text": unescape(text),
        "created_at": tweet.get("created_at"),
        "thread": tweet.get("conversation_id") or tweet.get("in_reply_to_status_id_str"),
        "lang": tweet.get("lang"),
        "event": tweet.get("event"),
    }


def _whole_text(tweet: Any) -> str:
    paths = [("extended_tweet", "full_text"), ("note_tweet", "text"), ("note_post", "text"), ("full_text",), ("text",)]
    return next((text for path in paths if isinstance(text := _at(tweet, *path), str) and text), "")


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
        "thread": _at(record, "reply", "root", "uri"),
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
    is_from_mastodon = not _OF_MASTODON.isdisjoint(value) or "account" in value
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


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _dicts(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
