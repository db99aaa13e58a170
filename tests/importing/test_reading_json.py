import json
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.importing.reading import files
from annotator.importing.reading.rows import Rejected, Row, Skip
from tests.importing.made import jsonl, read, rows

WHOLE = "Roads & bridges shut in Galle &lt; 2 km from here"
ESCAPED = WHOLE.replace("&", "&amp;")
CUT = "RT @sam: Roads &amp; bri…"
RETWEET = {"id": "7", "text": CUT, "referenced_tweets": [{"type": "retweeted", "id": "6"}]}


def test_ids_given_as_numbers_are_exact():
    content = '{"id": 1234567890123456789, "text": "a"}\n{"id": 1234567890123456790, "text": "b"}\n'
    *exact, rounded = read("a.jsonl", content + '{"id": 1.23457E+18, "text": "c"}')
    assert [row.external_id for row in exact] == ["1234567890123456789", "1234567890123456790"]
    assert (rounded.line, "spreadsheet rounded" in rounded.reason) == (3, True)


@given(
    st.lists(st.text('a"\\\n{[,ب🌊\u2028', min_size=1).filter(str.strip), min_size=1, max_size=6),
    st.sampled_from([None, 1]),
    st.booleans(),
    st.integers(3, 40),
)
def test_lists_and_lines_read_alike_wherever_the_blocks_end(texts, indent, as_list, block):
    posts = [{"id": n, "text": text, "seen": [True, None, -1.5e3]} for n, text in enumerate(texts)]
    dump = lambda value: json.dumps(value, indent=indent, ensure_ascii=bool(indent))  # noqa: E731
    with mock.patch.object(files, "BLOCK", block):
        found = rows("a.json", dump(posts) if as_list else "\n".join(map(dump, posts)))
    assert [row.text for row in found] == texts


@pytest.mark.parametrize(
    "line", ['{"id": 2, "text": "cut', '{"id": 2,', "oops", "[1]", '{"id": 2, "text": 5}', '{"text": "no id"}',
             '{"id": 2, "text": "a", "location_mentions": "Galle"}', '{"a":' * 5000, '{"id": ' + "9" * 5000 + "}"],
    ids=range(9),
)  # fmt: skip
def test_a_broken_line_is_rejected_and_the_rest_are_read(line):
    found = read("a.jsonl", f'{{"id": 1, "text": "a"}}\n{line}\n{{"id": 3, "text": "c"}}\n')
    assert [(type(item), item.line) for item in found] == [(Row, 1), (Rejected, 2), (Row, 3)]


def test_a_list_that_was_cut_short_says_so():
    whole, rest = read("a.json", '[{"text": "a"},\n')
    assert (whole.text, "cut short" in rest.reason) == ("a", True)


def test_half_an_emoji_is_replaced_and_offsets_hold():
    (row,) = rows("a.jsonl", '{"text": "\\ud83d Galle"}')
    assert (row.text, len(row.repairs)) == ("\ufffd Galle", 1)


@pytest.mark.parametrize(
    ("name", "content", "prefix"),
    [
        ("v1.json", jsonl({"id": 7.1, "id_str": "7", "text": "Ro…", "extended_tweet": {"full_text": ESCAPED}}), ""),
        ("v1.json", jsonl({"statuses": [{"id_str": "7", "full_text": ESCAPED, "entities": {}}]}), ""),
        ("v1.json", jsonl({"id_str": "7", "text": CUT, "retweeted_status": {"full_text": ESCAPED}}), "RT @sam: "),
        ("v2.json", jsonl({"data": [{"id": "7", "text": ESCAPED}]}), ""),
        ("v2.json", jsonl({"data": {"id": "7", "text": "Ro…", "note_tweet": {"text": ESCAPED}}}), ""),
        ("v2.json", jsonl({"data": [RETWEET], "includes": {"tweets": [{"id": "6", "text": ESCAPED}]}}), "RT @sam: "),
        ("twarc.jsonl", jsonl(RETWEET | {"referenced_tweets": [{"type": "retweeted", "text": ESCAPED}]}), "RT @sam: "),
        ("tweets.js", "window.YTD.tweets.part0 = " + json.dumps([{"tweet": {"id": "7", "full_text": ESCAPED}}]), ""),
    ],
)
def test_a_post_from_x_has_its_whole_text_unescaped_once(name, content, prefix):
    assert [(row.external_id, row.text) for row in rows(name, content)] == [("7", prefix + WHOLE)]


def test_other_files_keep_their_escapes():
    labelled = {"id_str": "8", "text": ESCAPED, "location_mentions": []}
    assert [row.text for row in rows("a.jsonl", jsonl({"id": 7, "text": ESCAPED}, labelled))] == [ESCAPED, ESCAPED]


def test_a_page_of_errors_is_passed_over():
    found = read("a.jsonl", jsonl({"errors": [{"title": "Not Found"}]}, {"data": [RETWEET | {"conversation_id": "5"}]}))
    assert (type(found[0]), found[1].thread) == (Skip, "5")


def test_a_bluesky_post_is_known_by_its_uri():
    reply = {"text": "Rain in Galle", "createdAt": "2024-05-01T08:00:00.000Z", "reply": {"root": {"uri": "at://a/1"}}}
    posts = [{"uri": "at://b/2", "record": reply}, {"uri": "at://b/3", "record": {"text": ""}}]
    for content in (jsonl(*posts), jsonl({"posts": posts}), jsonl({"feed": [{"post": post} for post in posts]})):
        row, picture = read("a.json", content)
        assert (row.external_id, row.text, row.thread, row.posted_at.year) == (
            "at://b/2",
            reply["text"],
            "at://a/1",
            2024,
        )
        assert isinstance(picture, Skip)
