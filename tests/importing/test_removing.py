import random

import pytest

from annotator.importing.running import import_rows
from annotator.posts.models import Suggestion
from annotator.workflow.models import Assignment, Link
from tests.importing.made import command, mentions, post, waiting
from tests.importing.test_importing_labels import LINKED, TEXT, votes
from tests.releases.made import release
from tests.team import span


def undo(result, *options):
    return command("undo_import", "flood", result["id"], *options)


def test_undoing_deletes_only_what_the_import_added_and_names_the_releases(team, tmp_path):
    team.post("Hail", external_id="old")
    result = import_rows(team.project, [{"id": "old", "text": "Hail"}, post(1, TEXT, LINKED)], labels="gold")
    release(team, tmp_path, "1.0")
    undone = undo(result)
    assert (undone["deleted"], undone["releases"], waiting(team.project)) == (1, ["1.0"], ["old"])
    assert import_rows(team.project, [post(1, TEXT)])["added"] == 1


@pytest.mark.parametrize("options", [{"labels": "gold"}, {"labels": "annotations"}, {"copies": "all"}])
def test_undoing_holds_a_copy_back_again_until_its_original_goes(team, options):
    import_rows(team.project, [post(1, TEXT), post(2, TEXT)])
    row = {"id": 2, "text": TEXT, "spans": [span(TEXT, "Kochi")], "annotator": "ana"}
    result = import_rows(team.project, [row], **options)
    assert not team.project.posts.get(external_id="2").is_copy
    undo(result)
    assert waiting(team.project) == ["1"]
    command("delete_posts", "flood", "1")
    assert waiting(team.project) == ["2"]


def test_undoing_keeps_peoples_work_unless_forced(team):
    result = import_rows(team.project, [post(1, TEXT), post(2, "Rain")])
    worked = team.person().label()["post"]["external_id"]
    assert (undo(result)["kept"], waiting(team.project)) == (1, [worked])
    assert (undo(result, "--force")["deleted"], waiting(team.project)) == (2, [])


def test_undoing_keeps_a_post_that_a_later_import_labelled(team):
    first = import_rows(team.project, [post(1, TEXT)])
    second = import_rows(team.project, [{"id": 1, "spans": [span(TEXT, "Kochi")]}], labels="gold")
    assert undo(first)["kept"] == 1
    undo(second)
    assert undo(first)["deleted"] == 1


@pytest.mark.parametrize("options", [(), ("--force",)])
def test_undoing_keeps_what_a_later_import_also_brought(team, options):
    rows = [{"id": n, "text": f"Rain {n}"} for n in range(4)]
    first, second = import_rows(team.project, rows[:3]), import_rows(team.project, rows[1:])
    undone = undo(first, *options)
    assert (undone["deleted"], undone["handed_on"], waiting(team.project)) == (1, 2, ["1", "2", "3"])
    assert (undo(second)["deleted"], waiting(team.project)) == (3, [])


@pytest.mark.parametrize("labels", ["suggest", "gold", "annotations"])
def test_a_post_that_stays_loses_the_labels_that_only_the_undone_import_brought(team, labels):
    first = import_rows(team.project, [post(1, TEXT, "Kochi")], labels=labels)
    import_rows(team.project, [{"id": 1, "text": TEXT}])
    undo(first)
    assert (Suggestion.objects.count(), Assignment.objects.count(), mentions(team.project)) == (0, 0, {})
    assert (waiting(team.project), waiting(team.project, "link1")) == (["1"], [])


def test_work_done_between_two_imports_of_a_post_outlasts_both(team):
    first = import_rows(team.project, [{"id": 1, "text": TEXT}])
    team.person().label()
    second = import_rows(team.project, [{"id": 1, "text": TEXT}])
    undo(first)
    assert (undo(second)["kept"], Assignment.objects.count()) == (1, 1)


@pytest.mark.parametrize("seed", range(6))
def test_after_any_undoing_the_project_holds_what_the_other_imports_brought(team, seed):
    draw = random.Random(seed)
    imports = []
    for _ in range(4):
        ids, labels = draw.sample("abcde", 3), draw.choice(["gold", "ignore"])
        result = import_rows(team.project, [post(n, f"{n} {TEXT}", "Kochi") for n in ids], labels=labels)
        imports.append((result, ids, labels))
    while imports:
        undo(imports.pop(draw.randrange(len(imports)))[0])
        brought = {n for _, ids, _ in imports for n in ids}
        decided = {n for _, ids, labels in imports for n in ids if labels == "gold"}
        assert set(team.project.posts.values_list("external_id", flat=True)) == brought
        assert (set(mentions(team.project)), set(waiting(team.project))) == (decided, brought - decided)


def test_undoing_takes_back_each_kind_of_label_from_older_posts(team):
    team.post(TEXT, external_id="1")
    suggested = import_rows(team.project, [post(1, TEXT, "Kochi")])
    gold = import_rows(team.project, [post(1, TEXT, "Kochi")], labels="gold")
    undo(import_rows(team.project, [post(1, TEXT, LINKED)], labels="gold"))
    assert (Link.objects.current().count(), waiting(team.project, "link1")) == (0, ["1"])
    undo(gold)
    assert (mentions(team.project), waiting(team.project), waiting(team.project, "link1")) == ({}, ["1"], [])
    undo(suggested)
    assert not Suggestion.objects.exists()


def test_undoing_annotations_frees_their_slots_and_keeps_an_earlier_answer(team):
    team.post(TEXT, external_id="1")
    first, second, third = team.annotators()
    first.label(span(TEXT, "Galle"))
    undo(votes(team, ("ana", "Kochi"), ("bo", "Kochi")))
    assert (mentions(team.project), Assignment.objects.get().member) == ({}, first.member)
    second.label(span(TEXT, "Galle"))
    third.label()
    assert mentions(team.project) == {"1": [("Galle", "ctc")]}


def test_a_deleted_post_stays_out_and_a_copy_takes_its_place(team):
    rows = [{"id": n, "text": f"RT @user{n}: Rain"} for n in range(3)]
    import_rows(team.project, rows)
    team.person().label()
    assert command("delete_posts", "flood", "0", "missing")["deleted"] == 1
    assert (waiting(team.project), Assignment.objects.count()) == (["1"], 0)
    assert import_rows(team.project, rows)["added"] == 0
    assert import_rows(team.project, rows, restore=True)["added"] == 1


def test_a_persons_data_is_every_post_that_names_them(team, tmp_path):
    theirs = ["RT @Sam_1: Rain", "thanks @sam_1!", "https://x.com/sam_1/status/5"]
    others = ["@sam_12 Hail", "sam_1 is no handle", "@samx1 Wind", "@sam_1.bsky.social Snow"]
    import_rows(team.project, [post(n, text) for n, text in enumerate(theirs + others)], labels="gold")
    release(team, tmp_path, "1.0")
    result = command("delete_posts", "flood", "--handle", "@sam_1")
    assert (result["deleted"], result["releases"]) == (3, ["1.0"])
    assert sorted(team.project.posts.values_list("text", flat=True)) == sorted(others)
