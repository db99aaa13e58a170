"""What X, Mastodon, Telegram and Bluesky export."""

import json

import pytest

from annotator.importing.reading import jsons
from annotator.importing.reading.rows import Row, Skip
from tests.importing.made import jsonl, left_out, read, rows
from tests.importing.test_reading_archives import zipped

HTML = (
    '<p><span class="h-card"><a href="https://social.example/@sam">@<span>sam</span></a></span> Fire &amp; smoke<br>'
    'in <a href="https://social.example/tags/Tyre">#<span>Tyre</span></a></p><p>Stay in</p>'
)
PLAIN = "@sam Fire & smoke\nin #Tyre\n\nStay in"


@pytest.mark.parametrize(
    "row", ["7,7,1,Flooded:\\nHouston &amp; Katy", '"""7""","""7""","""1""","""Flooded:\\nHouston &amp; Katy"""']
)
def test_the_escapes_of_twarc_csv_are_undone(row):
    (found,) = rows("a.csv", f"id,conversation_id,author_id,text\n{row}\n")
    assert (found.external_id, found.text) == ("7", "Flooded:\nHouston & Katy")


def test_other_tables_keep_their_backslashes():
    assert rows("a.csv", "id,text\n7,C:\\new &amp;\n")[0].text == "C:\\new &amp;"


def test_the_long_posts_of_an_x_archive_are_whole():
    whole = "Shelters that are open tonight & have room: " + "Katy High School, " * 20 + "Alief"
    cut = "@sam " + whole.replace("&", "&amp;")[:270] + "… https://t.co/a1"
    tweets = [
        {"tweet": {"id_str": str(n), "full_text": text, "created_at": "Mon Aug 28 10:00:00 +0000 2017"}}
        for n, text in enumerate(["Thanks", cut])
    ]
    notes = [{"noteTweet": {"noteTweetId": "9", "createdAt": "2017-08-28T10:00:00.000Z", "core": {"text": whole}}}]
    archive = zipped(
        {
            "data/tweets.js": "window.YTD.tweets.part0 = " + json.dumps(tweets),
            "data/note-tweet.js": "window.YTD.note_tweet.part0 = " + json.dumps(notes),
            "data/like.js": "",
        }
    )
    assert [row.text for row in rows("x.zip", archive)] == ["Thanks", f"@sam {whole}"]
    assert [file for file, _ in left_out("x.zip", archive)] == ["x.zip/data/like.js"]


def test_a_mastodon_status_is_plain_text():
    status = {"id": "7", "uri": "https://social.example/7", "content": HTML, "account": {}, "language": "en"}
    statuses = [
        status,
        status | {"id": "8", "content": "", "reblog": status | {"spoiler_text": "Fire"}},
        status | {"id": "9", "visibility": "direct"},
    ]
    own, boost, private = read("a.json", json.dumps(statuses))
    assert (own.external_id, own.text, own.language) == ("7", PLAIN, "en")
    assert (boost.text, private) == (f"Fire\n\n{PLAIN}", Skip("were private messages"))


def test_a_mastodon_archive_gives_its_public_posts():
    note = {"id": "https://social.example/users/al/statuses/7", "content": HTML}
    public = {"actor": "al", "to": ["https://www.w3.org/ns/activitystreams#Public"], "object": note}
    outbox = json.dumps({"orderedItems": [public, public | {"to": ["https://social.example/users/sam"]}]})
    assert [(row.external_id, row.text) for row in rows("outbox.json", outbox)] == [("7", PLAIN)]


MESSAGES = [
    {"id": 1, "type": "service", "actor": "Sam", "text": ""},
    {"id": 2, "type": "message", "date_unixtime": "1596553620", "text": ["Fire in ", {"type": "bold", "text": "Tyre"}]},
    {"id": 3, "type": "message", "from": "Sam", "reply_to_message_id": 2, "text": "Where?"},
    {"id": 4, "type": "message", "photo": "a.jpg", "text": ""},
]
CHAT = {"name": "Alerts", "type": "public_channel", "id": 55, "messages": MESSAGES}


def test_a_telegram_chat_is_read_a_message_at_a_time(monkeypatch):
    monkeypatch.setattr(jsons, "MAX_ROW", 100_000)
    found = read("result.json", json.dumps(CHAT | {"messages": MESSAGES * 1000}, indent=1))
    assert [type(item) for item in found] == [Skip, Row, Row, Skip] * 1000
    post, reply = found[1:3]
    assert (post.text, post.posted_at.year, reply.thread) == ("Fire in Tyre", 2020, post.external_id)


def test_of_a_telegram_account_no_private_chat_is_read_and_ids_do_not_clash():
    chats = [CHAT, CHAT | {"id": 56}, CHAT | {"id": 57, "type": "personal_chat"}]
    found = rows("result.json", json.dumps({"about": "", "chats": {"list": chats}}))
    assert len({row.external_id for row in found}) == len(found) == 4


def test_jetstream_gives_its_posts_and_counts_the_rest():
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "k", "record": {"text": "Rain"}}
    event = {"did": "did:plc:a", "time_us": 1, "kind": "commit", "commit": commit}
    like = event | {"commit": commit | {"collection": "app.bsky.feed.like"}}
    row, *others = read("a.jsonl", jsonl(event, like, {"did": "did:plc:a", "kind": "identity"}))
    assert (row.external_id, row.text) == ("at://did:plc:a/app.bsky.feed.post/k", "Rain")
    assert [type(item) for item in others] == [Skip, Skip]
