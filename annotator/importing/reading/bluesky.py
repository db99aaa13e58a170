"""Bluesky's posts, from its API or from Jetstream."""

from annotator.importing.reading.jsons import get_nested
from annotator.importing.reading.rows import NO_TEXT, NOT_A_POST, Record, Skip


def read_post(post: Record) -> Record | Skip:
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
        "thread": get_nested(record, "reply", "root", "uri"),
        "lang": languages[0] if isinstance(languages, list) and languages else None,
    }


def read_jetstream_event(event: Record) -> Record | Skip:
    commit = event.get("commit")
    if not isinstance(commit, dict) or commit.get("collection") != "app.bsky.feed.post" or not commit.get("record"):
        return NOT_A_POST
    uri = f"at://{event['did']}/app.bsky.feed.post/{commit.get('rkey')}"
    return read_post({"uri": uri, "record": commit["record"]})
