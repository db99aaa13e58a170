import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.learning.made import decide
from tests.team import Team, span


def geoparse(tmp_path, rows, *options, out=None):
    file, out = tmp_path / "posts.jsonl", out or io.StringIO()
    file.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
    call_command("geoparse", "flood", file, *options, stdout=out, stderr=io.StringIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]


def found(line):
    return [
        (it["text"], it["type"], it["toponym"] and it["toponym"]["country_code"]) for it in line["location_mentions"]
    ]


def test_it_needs_no_model_keeps_order_and_copies_and_masks(team, tmp_path):
    texts = [
        "🌊 @someone Flood in Kathmandu",
        "انفجار في بيروت اليوم",
        "nothing here",
        "🌊 @someone Flood in Kathmandu",
    ]
    lines = geoparse(tmp_path, [{"id": 2**60 + n, "text": text} for n, text in enumerate(texts)])
    kathmandu, beirut = ("Kathmandu", "City/town/county", "NP"), ("بيروت", "City/town/county", "LB")
    assert [found(line) for line in lines] == [[kathmandu], [beirut], [], [kathmandu]]
    assert [line["tweet_id"] for line in lines] == [str(2**60 + n) for n in range(4)]
    [mention] = lines[0]["location_mentions"]
    assert (lines[0]["text"], mention["start_offset"]) == ("🌊 @0000000 Flood in Kathmandu", 20)
    assert mention["candidates"][0] == mention["toponym"]


def test_it_uses_what_train_learned(team, tmp_path):
    decide(team, 40, "lan")
    call_command("train", "flood", stdout=io.StringIO())
    [line] = geoparse(tmp_path, [{"id": 1, "text": "Zorvath needs blankets"}])
    assert found(line) == [("Zorvath", "Building/landmark", None)]


def test_kept_mentions_are_repaired_as_on_import_and_linked_in_the_event(team, tmp_path):
    team.post("x", event="Blast", countries=["LB"])
    mention = {"text": "Tripoli", "type": "ctc", "start_offset": 9, "end_offset": 16}
    rows = [{"tweet_id": "1", "text": "Aid to Tripoli from France", "location_mentions": [mention]}]
    [line] = geoparse(tmp_path, rows, "--keep-mentions", "--event", "Blast")
    assert found(line) == [("Tripoli", "City/town/county", "LB")]
    assert (line["event"], line["location_mentions"][0]["start_offset"]) == ("Blast", 7)


def test_a_bad_row_fails_the_command_after_the_good_ones_are_printed(team, tmp_path):
    out = io.StringIO()
    with pytest.raises(CommandError, match="could not be read: 1"):
        geoparse(tmp_path, [{"id": 1, "text": "a"}, {"id": 2, "text": 5}, {"id": 3, "text": "c"}], out=out)
    assert [json.loads(line)["tweet_id"] for line in out.getvalue().splitlines()] == ["1", "3"]


def test_the_endpoint_geoparses_for_an_admin_and_names_a_bad_field(team):
    def ask(person, **body):
        return person.client.post("/api/projects/flood/geoparse/", body, format="json")

    admin = team.person("admin")
    assert found(ask(admin, text="Flood in Kathmandu").json()) == [("Kathmandu", "City/town/county", "NP")]
    assert [list(ask(admin, **bad).json()) for bad in ({}, {"text": "a\0"}, {"text": "a", "event": "?"})] == [
        ["text"],
        ["text"],
        ["event"],
    ]
    assert (ask(team.person(), text="a").status_code, ask(Team("other").person("admin"), text="a").status_code) == (
        403,
        404,
    )


@pytest.mark.parametrize(
    ("text", "code"),
    [("Nepal", "con"), ("#Texas", "sta"), ("Zorvath Road", "oth"), ("Zorvath River", "oth"), ("Zorvath Airport", "lan"),
     ("Harris County", "ctc"), ("Asia", "reg"), ("مستشفى الأمل", "lan"), ("محافظة الجهراء", "sta"), ("Zorvath", "ctc"),
     ("!!", "ctc")],
)  # fmt: skip
def test_the_likely_type_comes_from_the_gazetteer_and_the_names_words(team, text, code):
    assert team.person().client.get("/api/projects/flood/likely-type/", {"text": text}).json() == {"type": code}


def test_the_likely_type_follows_the_events_decided_pool_posts(team):
    text = "Rain in Georgia"
    for event, code, sample in (("A", "con", "pool"), ("B", "sta", "pool"), *[("B", "oth", "control")] * 2):
        team.post(text, span(text, "Georgia", code), event=event, sample=sample)
    client = team.person().client
    asked = [client.get("/api/projects/flood/likely-type/", {"text": "georgia", "event": name}) for name in "AB"]
    assert [reply.json()["type"] for reply in asked] == ["con", "sta"]


@pytest.mark.parametrize("typed", [{"type": "LOC"}, {}])
def test_a_kept_mention_of_an_unknown_type_or_of_none_is_linked_untyped(team, tmp_path, typed):
    mentions = [{"start_offset": 9, "end_offset": 18, **typed}, {"start_offset": 20, "end_offset": 25, "type": "con"}]
    rows = [{"id": "1", "text": "Flood in Kathmandu, Nepal", "location_mentions": mentions}]
    [line] = geoparse(tmp_path, rows, "--keep-mentions")
    assert found(line) == [("Kathmandu", "", "NP"), ("Nepal", "Country", "NP")]
