"""X (API v1.1 and v2, twarc, the archive) and Bluesky, as plain records. No author field is carried over."""

import re
from collections.abc import Iterator
from typing import Any

from annotator.posts.reading.rows import Record, Skip

NOT_A_POST = Skip("were notices or errors from the service, not posts")
_LISTS = ("data", "statuses", "results", "tweets", "posts", "feed", "records", "items", "rows")
_NOTICES = {"errors", "meta", "__twarc", "delete", "limit", "scrub_geo", "status_withheld", "disconnect", "warning"}
_OF_X = {
    "id_str", "full_text", "extended_tweet", "retweeted_status",
    "edit_history_tweet_ids", "author_id", "conversation_id", "referenced_tweets", "note_tweet", "note_post", "__twarc",
}  # fmt: skip
_RETWEET = re.compile(r"RT @\w+: ")


def posts_in(value: Record) -> Iterator[Any]:
    """A page of results gives its posts, and anything else itself."""
    if "text" in value or "full_text" in value:
        # A file that brings offsets keeps its text as it is.
        labelled = any(isinstance(value.get(key), list) for key in ("location_mentions", "spans", "label", "entities"))
        yield value if labelled or _OF_X.isdisjoint(value) else _tweet(value, {})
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
        "text": text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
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
        return Skip("held a picture or a link and no text")
    languages = record.get("langs")
    return {
        "id": post.get("uri"),
        "text": record["text"],
        "created_at": record.get("createdAt"),
        "thread": _at(record, "reply", "root", "uri"),
        "lang": languages[0] if isinstance(languages, list) and languages else None,
    }


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _dicts(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
