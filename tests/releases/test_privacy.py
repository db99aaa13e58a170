import pytest

from annotator.gazetteer.pins import make_pin
from annotator.projects.guidelines import STARTING_GUIDELINES, set_guidelines
from annotator.projects.models import Member
from annotator.releases.ledger import holds_any
from tests.releases.made import KOCHI, QUITO, linked_post, release
from tests.team import Team, span

WORKER = "5f3c9a7b1d2e4f6a8b0c1d2e"
PRIVATE = f"ask Thandiwe ومريم, @rescue_bob or {WORKER} on +91 98470 12345, aid@example.org"
SECRETS = ("thandiwe", "nkosi", "مريم", "rescue_bob", WORKER, "98470", "example.org")


def leaks(folder):
    return [(name, word) for name, data in folder.files().items() for word in SECRETS if word in data.decode().lower()]


def test_nothing_that_people_typed_names_anyone(team, tmp_path):
    people = [team.person(name="thandiwe.nkosi"), team.person(name="مريم")]
    set_guidelines(team.project, PRIVATE)
    team.project.types.update(definition=PRIVATE)
    text = "Shelter at @rescue_bob, call +91 98470 12345"
    team.post(text, span(text, "@rescue_bob"))
    for person in people:
        pin = make_pin(person.member, f"Camp, {PRIVATE}", "poi", 9.9312328, -76.2673041)
        person.link(pin["id"], keyword=PRIVATE, comment=PRIVATE)

    folder = release(team, tmp_path, "1", "--annotations", "--notes", PRIVATE)
    assert leaks(folder) == leaks(release(team, tmp_path, "1", "--ids-only")) == []
    [row] = folder.rows()
    masked = f"ask 00000000 و0000, @0000000000 or {'0' * 24} on +00 00000 00000, 000@0000000.000"
    assert (row["text"], row["keyword"], row["name"]) == ("'@0000000000", masked, f"Camp, {masked}")
    assert (row["lat"], row["lon"]) == ("9.9312328", "-76.2673041")
    assert [line["comment"] for line in folder.lines("annotations.jsonl")] == [masked] * 2


def test_a_place_keeps_its_name_when_a_member_shares_it(team, tmp_path):
    team.person(name="victoria")
    linked_post(team, "Fires in Victoria", "Victoria", KOCHI, {"keyword": "victoria australia"}, external_id="a")
    linked_post(team, "Fires in Kochi", "Kochi", KOCHI, {"keyword": "Victoria's Victorian"}, external_id="b")
    assert [row["keyword"] for row in release(team, tmp_path).rows()] == ["victoria australia", "00000000's Victorian"]


def test_plain_words_and_date_stamps_are_not_taken_for_people(team, tmp_path):
    for name in ("admin", "annotator1", "7"):
        team.person(name=name)
    link = {"keyword": "admin level 7, says annotator1 the annotator"}
    linked_post(team, "Rain in Kochi", "Kochi", KOCHI, link, event="floods_20180815 by @rescue_bob")
    [row] = release(team, tmp_path).rows()
    assert row["keyword"] == "admin level 7, says 0000000000 the annotator"
    assert row["event"] == "floods_20180815 by @0000000000"


def test_a_gazetteers_record_loses_its_contact_details_and_keeps_its_numbers(team, tmp_path):
    tags = {"phone": "9847012345", "contact:twitter": "rescue_bob", "note": "Write to aid@example.org"}
    record = QUITO["osm_json"] | {"extratags": QUITO["osm_json"]["extratags"] | tags}
    post = linked_post(team, "Quake in Quito", "Quito", QUITO | {"osm_json": record})
    folder = release(team, tmp_path)
    assert leaks(folder) == []
    kept = folder.posts()[post.external_id]["location_mentions"][0]["osm_json"]
    assert kept["extratags"].pop("note") == "Write to 000@0000000.000"
    assert kept == QUITO["osm_json"]


@pytest.mark.parametrize("cell", ['=HYPERLINK("x")', "+A1", "-A1", "@ A1", "\t=A1", "\r=A1", " =A1", "＝A1"])
def test_no_cell_runs_as_a_formula_and_negative_numbers_stay_numbers(team, tmp_path, cell):
    linked_post(team, cell, cell, QUITO | {"name": cell}, {"keyword": cell}, external_id=cell, event=cell)
    folder = release(team, tmp_path)
    [row] = folder.rows()
    assert {row[column] for column in ("tweet_id", "event", "text", "keyword", "name")} == {f"'{cell}"}
    assert ",-0.2201641,-78.5123274," in folder.text("mentions.csv")
    assert folder.posts()[cell]["text"] == cell


def test_raw_annotations_come_on_request_under_pseudonyms_and_only_for_settled_items(team, tmp_path):
    people, text = team.annotators(), "Water rising at Vembanad Lake and in Kochi"
    post = team.post(text)
    for person, spans in zip(people, ([span(text, "Kochi")], [span(text, "Kochi")], []), strict=True):
        person.label(*spans)
    people[0].link(None, comment="a blind judgement")
    team.post("Still being labelled")
    people[0].label()
    Member.objects.filter(pk=people[2].member.pk).update(kind="imported")

    assert "annotations.jsonl" not in release(team, tmp_path, "1").files()
    lines = release(team, tmp_path, "2", "--annotations").lines("annotations.jsonl")
    kochi = [{"type": "City/town/county", "start_offset": 37, "end_offset": 42}]
    assert [(line["tweet_id"], line["annotator"], line["annotator_kind"], line["spans"]) for line in lines] == [
        (post.external_id, "A001", "team", kochi),
        (post.external_id, "A002", "team", kochi),
        (post.external_id, "A003", "imported", []),
    ]


def both_editions(team, tmp_path, *options):
    folders = release(team, tmp_path, "1", "--annotations", *options), release(team, tmp_path, "1", "--ids-only")
    return folders[0], b"".join(data for folder in folders for data in folder.files().values()).decode().lower()


def test_a_members_name_is_in_no_title_id_or_run_together_word(db, tmp_path):
    team = Team("priya-floods")
    for name in ("priya", "maria", "Nour Haddad", "José", "victoria"):
        team.person(name=name.replace(" ", "."))
    typed = "NourHaddad nourhaddad NHaddad askPriya priya2 JOSE, but nourishing"
    linked_post(team, "Rain in Kochi", "Kochi", KOCHI, {"keyword": typed}, event="priya_batch", external_id="priya-1")
    linked_post(team, "Hail in Kochi", "Kochi", KOCHI, event="maria_batch")
    linked_post(team, "Fire in Victoria", "Victoria", KOCHI, event="Victoria fires")
    folder, everything = both_editions(team, tmp_path, "--split", "event", "--test-events", "priya_batch")
    assert [name for name in ("priya", "maria", "haddad", "jose") if name in everything] == []
    assert {row["event"] for row in folder.rows()} == {"00000_batch", "00000_batch (2)", "Victoria fires"}
    assert (
        max(row["keyword"] for row in folder.rows())
        == "0000000000 0000000000 0000000 ask00000 000002 0000, but nourishing"
    )


def test_a_member_whose_name_is_a_word_does_not_spoil_the_guidelines(team, tmp_path):
    team.person(name="mark")
    team.person(name="city.desk")
    team.person(name="Will.Place")
    linked_post(team, "Rain in Kochi", "Kochi", KOCHI)
    notes = "Mark rivers, and we will mark roads. If unsure ask mark, or talk with Mark. Mark says so."
    manifest = release(team, tmp_path, "1", "--notes", notes).json("manifest.json")
    assert manifest["protocol"]["guidelines"] == STARTING_GUIDELINES
    assert (
        manifest["notes"] == "Mark rivers, and we will mark roads. If unsure ask 0000, or talk with 0000. 0000 says so."
    )
    assert [kind["definition"] for kind in manifest["types"]] == [kind.definition for kind in team.project.types.all()]


def test_an_id_that_holds_an_account_or_a_number_gets_a_stand_in(team, tmp_path):
    personal = [
        "https://twitter.com/anita_k/status/1", "https://x.com/Anita_K/status/1?s=20", "+919446123456_20180817",
        "+919446123457_20180817", "at://did:plc:anita/app.bsky.feed.post/3k", "https://mas.to/@anita_k/1", "@anita_k-7",
    ]  # fmt: skip
    plain = [
        "1234567890", "tweet_1234567890123456789", "text-1234567890abcdef1234", "row-0000012", "floods_20180817_3",
        "12345678-1234-4234-8234-123456789012", "harvey/12", "https://x.com/i/status/2",
    ]  # fmt: skip
    for external_id in personal + plain:
        team.post("Water is rising", decided=True, external_id=external_id)
    folder, everything = both_editions(team, tmp_path)
    assert "anita" not in everything and "944612345" not in everything
    assert len(folder.posts()) == len(personal + plain)
    assert folder.posts().keys() >= {*plain, "https://x.com/i/status/1"}
    assert release(team, tmp_path, "2").posts() == folder.posts()
    assert holds_any(team.project.releases.first(), ["+919446123456_20180817"])


def test_a_licence_keeps_its_link(team, tmp_path):
    credit = "Data © OpenStreetMap contributors, ODbL 1.0. https://osm.org/copyright"
    linked_post(team, "Quake in Quito", "Quito", QUITO | {"osm_json": QUITO["osm_json"] | {"licence": credit}})
    folder = release(team, tmp_path, "1", "--licence", "https://example.org/licences/by")
    [post] = folder.posts().values()
    assert post["location_mentions"][0]["osm_json"]["licence"] == credit
    assert folder.json("manifest.json")["licence"] == "https://example.org/licences/by"
