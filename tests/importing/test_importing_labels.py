import zlib
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.gazetteer.search import lookup
from annotator.importing.running import import_rows
from annotator.posts.models import Suggestion
from annotator.workflow.models import Assignment, Link
from tests.importing.made import jsonl, mentions, post, waiting
from tests.team import span

TEXT = "Flood in Kochi and Galle"
RECORD = {
    "osm_type": "node", "osm_id": 42, "lat": "9.9", "lon": "76.2", "display_name": "Kochi, India", "category": "place",
    "type": "city", "address": {"city": "Kochi", "country": "India", "country_code": "in"},
}  # fmt: skip
FEATURES = {"event": "Yes", "hashtags": "LM", "urls": "None", "replies": None, "other_lms": "no"}
LINKED = ("Kochi", "ctc", {"osm_json": RECORD, "keyword": "Cochin", "confidence": 2, "features": FEATURES})


def votes(team, *answers):
    return import_rows(
        team.project, [post(1, TEXT, *words, annotator=who) for who, *words in answers], labels="annotations"
    )


def test_labels_are_suggestions_by_default(team):
    import_rows(team.project, [post(1, TEXT, "Kochi")])
    assert team.person().next()["suggestions"] == [span(TEXT, "Kochi")]
    assert mentions(team.project) == {}


def test_imported_suggestions_replace_a_models_but_not_each_other(team):
    Suggestion.objects.create(post=team.post(TEXT, external_id="1"), spans=[], source="crf-1")
    first, second = (import_rows(team.project, [post(1, TEXT, words)]) for words in ("Kochi", "Galle"))
    assert (first["conflicts"], len(second["conflicts"])) == ([], 1)
    assert Suggestion.objects.get().spans == [span(TEXT, "Kochi")]


def test_ignored_labels_are_not_even_checked(team):
    result = import_rows(team.project, [post(1, TEXT) | {"location_mentions": 5}], labels="ignore")
    assert (result["added"], result["rejected"]) == (1, [])


def test_gold_decides_posts_and_leaves_people_only_what_is_missing(team):
    import_rows(
        team.project, [post(1, TEXT, LINKED, "Galle"), post(2, "Rain"), {"id": 3, "text": "Hail"}], labels="gold"
    )
    assert mentions(team.project) == {"1": [("Kochi", "ctc"), ("Galle", "ctc")], "2": []}
    assert waiting(team.project) == ["3"]
    assert [task.mention.text for task in team.project.tasks.filter(stage="link1")] == ["Galle"]
    link = Link.objects.get()
    assert (link.toponym_id, link.phase, link.keyword, link.confidence) == ("osm:N42", Link.IMPORTED, "Cochin", 2)
    assert link.features == {"event": "yes", "hashtags": "absent", "urls": "absent", "other_lms": "no"}
    assert lookup(team.project, "osm:N42")["osm_json"] == RECORD


@pytest.mark.parametrize(
    "link", [{"osm_json": {"lat": "x"}}, {"osm_json": "Kochi"}, {"toponym": [1]}, {"osm_json": RECORD | {"a": "\0"}}]
)
def test_a_faulty_link_is_reported_and_left_to_people(team, link):
    result = import_rows(team.project, [post(1, TEXT, ("Kochi", "ctc", link))], labels="gold")
    assert "link of “Kochi” was dropped" in result["repaired"][0]["reason"]
    assert waiting(team.project, "link1") == ["1"]


def test_links_come_later_from_a_copy_that_was_masked_and_spaced_differently(team):
    import_rows(team.project, [post(1, "RT @sam: 12 hurt  in Kochi", "Kochi")], labels="gold")
    result = import_rows(team.project, [post(1, "RT @000 00 hurt in Kochi", LINKED)], labels="gold")
    assert (result["links"], result["rejected"], result["conflicts"]) == (1, [], [])
    assert waiting(team.project, "link1") == []


def test_gold_never_overwrites_what_is_decided_or_under_way(team):
    team.post(TEXT, external_id="1")
    team.person().label(span(TEXT, "Galle"))
    import_rows(team.project, [post(2, TEXT, LINKED)], labels="gold")
    elsewhere = ("Kochi", "ctc", {"osm_json": RECORD | {"osm_id": 43, "lat": "33.5"}})
    result = import_rows(team.project, [post(1, TEXT, "Kochi"), post(2, TEXT, elsewhere, "Galle")], labels="gold")
    assert [note["line"] for note in result["conflicts"]] == [1, 2, 2]
    assert (mentions(team.project), waiting(team.project)) == ({"2": [("Kochi", "ctc")]}, ["1"])
    assert Link.objects.get().toponym_id == "osm:N42"


def test_ids_and_phrases_are_joined_to_the_projects_posts(team, load):
    team.post(TEXT, external_id="11")
    content = ",tweet_id,location\n0,11,\"[('Galle', 'ctc'), ('kochi', 'ctc')]\"\n1,12,[]\n"
    result = load("k.csv", content, "--labels", "gold")
    assert mentions(team.project) == {"11": [("Kochi", "ctc"), ("Galle", "ctc")]}
    assert "no post “12”" in result["rejected"][0]["reason"]
    assert waiting(team.project) == []


def test_offsets_without_text_go_only_onto_the_text_that_they_were_made_on(team):
    team.post(TEXT, external_id="1")
    row = {"tweet_id": "1", "location_mentions": [span(TEXT, "Kochi")]}
    assert import_rows(team.project, [row | {"text_crc32": "0badf00d"}], labels="gold")["rejected"]
    import_rows(team.project, [row | {"text_crc32": f"{zlib.crc32(TEXT.encode()):08x}"}], labels="gold")
    assert mentions(team.project) == {"1": [("Kochi", "ctc")]}


def test_another_tools_rows_find_the_post_with_their_text(team, load):
    import_rows(team.project, [{"id": 77, "text": TEXT}])
    result = load("sam.jsonl", jsonl({"id": 1, "text": TEXT, "label": [[9, 14, "ctc"]]}), "--labels", "annotations")
    assert (result["added"], Assignment.objects.get().task.post.external_id) == (0, "77")


def test_an_unknown_type_keeps_the_post_and_its_suggestions_come_once_it_is_mapped(team, load):
    content = jsonl(post(1, TEXT, ("Kochi", "City/town"), ("Galle", "PERSON"), ("Flood", "Country")))
    first = load("a.jsonl", content)
    assert (first["added"], first["status"], first["unknown_types"]) == (1, 0, {"City/town": 1, "PERSON": 1})
    assert "--map City/town=TYPE PERSON=TYPE" in first["said"]
    assert not Suggestion.objects.exists()
    load("a.jsonl", content, "--map", "City/town=ctc", "PERSON=")
    assert Suggestion.objects.get().spans == [span(TEXT, "Flood", "con"), span(TEXT, "Kochi")]


@pytest.mark.parametrize("labels", ["gold", "annotations"])
def test_answers_with_an_unknown_type_are_not_half_stored(team, labels):
    result = import_rows(team.project, [post(1, TEXT, ("Kochi", "LOC"))], labels=labels)
    assert (result["added"], "--map 'LOC=TYPE'" in result["rejected"][0]["reason"]) == (0, True)


def test_annotations_are_decided_by_consensus_and_never_an_extra_vote(team):
    votes(team, ("ana", "Kochi"), ("bo", "Kochi", "Galle"))
    assert mentions(team.project) == {}
    result = votes(team, ("ana", "Galle"), ("cy",), ("di", "Galle"))
    assert [note["line"] for note in result["conflicts"]] == [1, 3]
    assert mentions(team.project) == {"1": [("Kochi", "ctc")]}
    assert (Assignment.objects.count(), waiting(team.project, "link1")) == (3, ["1"])
    assert list(team.project.members.filter(name="ana").values_list("kind", "user")) == [("imported", None)]


def test_a_person_fills_the_slot_that_imported_annotators_leave(team):
    votes(team, ("ana", "Kochi"), ("bo", "Flood in Kochi"))
    first, second = team.annotators(2)
    first.label(span(TEXT, "in Kochi"))
    assert second.next() is None
    assert waiting(team.project, "review") == ["1"]


def test_an_imported_annotation_takes_an_expired_lease_but_not_a_live_one(team):
    team.post(TEXT, external_id="1")
    for person in team.annotators():
        person.next()
    assert votes(team, ("ana", "Kochi"))["conflicts"]
    Assignment.objects.filter(slot=1).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert votes(team, ("ana", "Kochi"))["annotations"] == 1
    assert Assignment.objects.get(slot=1).member.name == "ana"


def test_annotators_who_disagree_give_no_gold(team):
    answers = [{"completed_by": 1, "result": [{"value": span(TEXT, "Kochi") | {"labels": ["ctc"]}}]}]
    task = {"data": {"text": TEXT}, "annotations": [*answers, {"completed_by": 2, "result": []}]}
    assert "disagree" in import_rows(team.project, [task], labels="gold")["rejected"][0]["reason"]
