"""Import, release and import again."""

import io
import itertools
import json
import zlib

from django.core.management import call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.importing.post_ids import id_from_text
from annotator.posts.models import Mention
from annotator.releases.files import zipped
from modelserver.text.masking import mask
from tests.releases.made import KOCHI, QUITO, release
from tests.team import Team

PIN = KOCHI | {"id": "pin:912345678901", "name": "مخيم ⛺", "level": "poi", "address": {"poi": "مخيم ⛺"}}
FILLERS = [
    "🌊🌊 ",
    "👩\u200d🚒",
    "🇱🇧",
    " حريق ب",
    "RT @someone: ",
    " +961 3 123456 ",
    "\r\n",
    " &amp; ",
    " #",
    "\u2028",
    " ",
]
NAMES = ["Kochi", "بيروت", "مرفأ بيروت", "São Tomé", "شارع 60", "𐐔𐐯𐑅", "=Route 9"]
mentions = st.tuples(
    st.sampled_from(NAMES),
    st.sampled_from(["ctc", "lan", "sta"]),
    st.sampled_from([("pending", None), ("unresolvable", None), *(("linked", place) for place in (KOCHI, QUITO, PIN))]),
)
posts = st.lists(st.lists(st.sampled_from(FILLERS) | mentions, max_size=6), min_size=1, max_size=8)
_numbers = itertools.count()


def as_line(number, pieces):
    text, marked = "!", []
    for piece in pieces:
        if isinstance(piece, tuple):
            piece, code, (status, place) = piece
            span = {"start_offset": len(text), "end_offset": len(text) + len(piece), "type": code}
            marked.append(span | {"status": status, "toponym": place, "osm_json": place and place.get("osm_json")})
        text += piece
    return {"tweet_id": str(1234567890123456789 + number), "text": text, "event": "سيول", "location_mentions": marked}


def imported(*paths, labels="gold", team=None):
    team = team or Team(f"project{next(_numbers)}")
    call_command("import_posts", team.project.slug, *map(str, paths), "--labels", labels, stdout=io.StringIO())
    return team


def stored(team):
    texts = {post.external_id: (post.masked, post.event.name) for post in team.project.posts.exclude(decided_at=None)}
    spans = Mention.objects.decided().filter(post__project=team.project)
    return texts, {(m.post.external_id, *m.span): [link.toponym for link in m.links.current()] for m in spans}


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(posts)
def test_both_editions_import_back_to_the_same_mentions_and_links(db, tmp_path, posts):
    lines = list(itertools.starmap(as_line, enumerate(posts)))
    source, archive = tmp_path / "source.jsonl", tmp_path / "release.zip"
    source.write_text("".join(json.dumps(line) + "\n" for line in lines))
    expected = (
        {line["tweet_id"]: (mask(line["text"]), line["event"]) for line in lines},
        {
            (line["tweet_id"], m["start_offset"], m["end_offset"], m["type"]): [m["toponym"]]
            * (m["status"] != "pending")
            for line in lines
            for m in line["location_mentions"]
        },
    )
    first = imported(source)
    full, ids_only = release(first, tmp_path), release(first, tmp_path, "1.0", "--ids-only")
    archive.write_bytes(b"".join(zipped(first.project.releases.get(), "full")))

    again = imported(archive)
    assert stored(again) == expected
    assert release(again, tmp_path).posts() == full.posts()
    holder = imported(source, labels="ignore")
    assert stored(imported(ids_only.path, team=holder)) == expected


def test_an_ids_only_edition_from_when_less_was_masked_still_imports(db, tmp_path):
    text = "Rami 70.123456 https://example.org/news is in Tyre"
    mention = {"start_offset": 46, "end_offset": 50, "type": "ctc"}
    (tmp_path / "posts.jsonl").write_text(json.dumps({"id": "1", "text": text}))
    old = {"tweet_id": "1", "text_crc32": f"{zlib.crc32(text.encode()):08x}", "location_mentions": [mention]}
    (tmp_path / "train.jsonl").write_text(json.dumps(old))
    team = imported(tmp_path / "train.jsonl", team=imported(tmp_path / "posts.jsonl"))
    [post] = release(team, tmp_path).posts().values()
    assert post["text"] == "Rami 00.000000 https://example.org/0000 is in Tyre"
    assert [mention["text"] for mention in post["location_mentions"]] == ["Tyre"]


def test_no_released_id_is_a_hash_from_which_a_masked_number_could_be_guessed(team, tmp_path):
    texts = ["Rami 70.123456 is in Tyre", "Call 713-555-0142"]
    guessable, safe = (team.post(text, decided=True, external_id=id_from_text(text)) for text in texts)
    released = release(team, tmp_path).posts()
    assert (guessable.external_id in released, safe.external_id in released, len(released)) == (False, True, 2)
