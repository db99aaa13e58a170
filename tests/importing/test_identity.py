"""A post is known again, whatever becomes of masking."""

import pytest

from annotator.importing.post_ids import id_from_text
from annotator.importing.running import import_rows
from annotator.posts import copies
from tests.importing.made import command, jsonl, mentions, post
from tests.team import span

TEXT = "@sam Rami 70.123456 in Tyre, call 713-555-0142 https://relief.example/sam"
# As the first release stored them.
ID, COPY_KEY, CHECKSUM = "text-a3bdafc088559c1e0d54", -1301286170899904873, "fefe8657"


def test_ids_and_copy_keys_never_change():
    assert (id_from_text(TEXT), copies.copy_key(copies.words(TEXT))) == (ID, COPY_KEY)


def test_a_post_that_was_deleted_under_its_first_id_stays_out(team):
    team.project.deleted_posts.create(external_id=ID)
    assert import_rows(team.project, [{"text": TEXT}])["added"] == 0


def test_an_earlier_ids_only_release_still_fits_its_posts(team):
    import_rows(team.project, [{"text": TEXT}])
    row = {"tweet_id": ID, "text_crc32": CHECKSUM, "location_mentions": [span(TEXT, "Tyre")]}
    import_rows(team.project, [row], labels="gold")
    assert mentions(team.project) == {ID: [("Tyre", "ctc")]}


def events(project):
    return {event.name: (event.countries, event.posts.count()) for event in project.events.all()}


@pytest.mark.parametrize("labels", ["ignore", "gold"])
def test_the_same_words_in_another_event_are_its_own_post(team, load, labels):
    content = jsonl({"text": "Stay safe everyone", "spans": []})
    for _ in range(2):
        load("a.jsonl", content, "--event", "Harvey", "--labels", labels)
        load("a.jsonl", content, "--event", "Beirut", "--country", "LB", "--labels", labels)
        assert events(team.project) == {"Harvey": ([], 1), "Beirut": (["LB"], 1)}


def test_another_country_says_that_the_event_is_another(team, load):
    load("Harvey.txt", "Stay safe everyone")
    (note,) = load("Beirut.txt", "Stay safe everyone")["left_out"]
    assert "the event “Harvey” has their text" in note["reason"]
    load("Beirut.txt", "Stay safe everyone", "--country", "LB")
    assert events(team.project) == {"Harvey": ([], 1), "Beirut": (["LB"], 1)}


def test_a_post_is_known_again_in_its_renamed_event_and_stays_deleted(team):
    for event in ("Harvey", "Beirut"):
        import_rows(team.project, [{"text": "Stay safe"}], event=event)
    team.project.events.filter(name="Beirut").update(name="Port")
    assert import_rows(team.project, [{"text": "Stay safe"}], event="Port")["added"] == 0
    import_rows(team.project, [{"text": "Stay safe"}], event="Irma")
    command("delete_posts", "flood", team.project.posts.get(event__name="Irma").external_id)
    assert import_rows(team.project, [{"text": "Stay safe"}], event="Irma")["added"] == 0


def test_countries_go_only_to_the_event_that_the_import_names(team):
    import_rows(team.project, [post(1, "Rain")], event="Harvey")
    import_rows(team.project, [post(1, "Rain"), post(2, "Fire")], event="Beirut", countries=["LB"])
    assert events(team.project) == {"Harvey": ([], 1), "Beirut": (["LB"], 1)}
    import_rows(team.project, [post(1, "Rain")], event="Harvey", countries=["US"])
    assert events(team.project)["Harvey"] == (["US"], 1)
