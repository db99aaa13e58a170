"""X's tweets, as its API, its archive and twarc write them."""

import contextlib
import json
import re
from typing import Any

from annotator.importing.reading.jsons import dicts_in, get_nested
from annotator.importing.reading.rows import Record

TWEET_KEYS = {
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
_TWARC_PREFIXES = ("__twarc.", "referenced_tweets.", "public_metrics.", "edit_history_tweet_ids")
_RETWEET = re.compile(r"RT @\w+: ")


def read_tweet(tweet: Record, included: dict[str, Record]) -> Record:
    text = _whole_text(tweet)
    original = tweet.get("retweeted_status")
    for reference in dicts_in(tweet.get("referenced_tweets")):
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
        text = get_nested(tweet, *path)
        if isinstance(text, str) and text:
            return text
    return ""


def included_tweets(page: Record) -> dict[str, Record]:
    return {str(tweet.get("id")): tweet for tweet in dicts_in(get_nested(page, "includes", "tweets"))}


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
