"""Telling which service a JSON object is from.

Its posts become plain records, with no author field.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.importing.reading import bluesky, mastodon, telegram, twitter
from annotator.importing.reading.jsons import dicts_in, get_nested
from annotator.importing.reading.labels import is_labelled
from annotator.importing.reading.rows import NOT_A_POST, Record

_PAGE_KEYS = ("data", "statuses", "results", "tweets", "posts", "feed", "records", "items", "rows", "orderedItems")
_NOTICE_KEYS = {"errors", "meta", "__twarc", "delete", "limit", "scrub_geo", "status_withheld", "disconnect", "warning"}


def posts_in(value: Record) -> Iterable[Any]:
    """The posts in one JSON object. An object of no known service is given back as it is."""
    if "text" in value or "full_text" in value:
        if twitter.TWEET_KEYS.isdisjoint(value) or is_labelled(value):
            return [value]
        return [twitter.read_tweet(value, {})]
    if mastodon.is_status(value):
        return [mastodon.read_status(value)]
    if "actor" in value and "object" in value:
        return [mastodon.read_activity(value)]
    if "did" in value and "kind" in value:
        return [bluesky.read_jetstream_event(value)]
    if isinstance(value.get("messages"), list) and "type" in value:
        return telegram.read_chat(value)
    if chats := dicts_in(get_nested(value, "chats", "list")):
        return telegram.read_account(chats)

    # The X archive and Bluesky's feeds wrap each post in an object.
    wrapped = value.get("tweet") or value.get("post")
    if isinstance(wrapped, dict):
        if "text" in wrapped or "full_text" in wrapped:
            return posts_in(wrapped)
        return [bluesky.read_post(wrapped)]
    if "uri" in value:
        return [bluesky.read_post(value)]

    # Label Studio has `data` too, but with `annotations` beside it.
    data = value.get("data")
    if isinstance(data, dict) and {"id", "text"} <= data.keys() and "annotations" not in value:
        return [twitter.read_tweet(data, twitter.included_tweets(value))]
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
    included = twitter.included_tweets(page)
    has_x_metadata = "meta" in page or "includes" in page
    for item in page[key]:
        # A page inside a page is not opened.
        if not isinstance(item, dict) or _page_key(item):
            yield item
        elif key == "data" and (has_x_metadata or item.keys() <= {"id", "text", "created_at", "lang"}):
            yield twitter.read_tweet(item, included)
        else:
            yield from posts_in(item)
