import json
import math

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from annotator.importing.running import import_rows
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel, start
from annotator.learning import registry, triggers
from annotator.learning.geoparsing import TaggerModels
from annotator.learning.tagger_training import FIRST_LEEWAY, is_no_worse, train_quick
from annotator.learning.training_data import Corpus
from annotator.operations.removal import delete_posts, undo
from annotator.posts.models import Import
from annotator.projects.services import add_member
from annotator.workflow.mentions import undecide_post
from tests.learning.made import VILLAGES, decide, sentences, suggested, work
from tests.team import Team, run_jobs, span


def states(team, kind="quick"):
    return list(team.project.versions.filter(kind=kind).order_by("number").values_list("state", flat=True))


def press(person, path, **fields):
    response = person.client.post(f"/p/{person.member.project.slug}/models/{path}", fields)
    run_jobs()
    return response


@pytest.mark.parametrize("dev_posts", [0, 100])
def test_a_version_that_is_worse_on_dev_posts_or_the_held_out_slice_is_not_used(team, dev_posts):
    decide(team, 60)
    decide(team, dev_posts, seed=5, sample="dev")
    work(team)
    for number, post in enumerate(decide(team, 150, "lan", seed=1)):
        type(post).objects.filter(pk=post.pk).update(copy_key=6_000_001 + 6 * number)  # none of them is held out
    post = team.post("Zorvath needs blankets")
    work(team)
    assert states(team) == ["current", "rejected"]
    assert suggested(post) == [("Zorvath", "ctc")]


def test_a_lucky_version_does_not_block_one_with_many_more_posts_that_is_within_the_noise():
    lucky = {"f1": 0.8, "mentions": 25}  # Its standard error is 0.08.
    assert is_no_worse({"f1": 0.75}, lucky, math.inf)
    assert not is_no_worse({"f1": 0.75}, lucky, 0)
    assert not is_no_worse({"f1": 0.7}, lucky, math.inf)
    assert not is_no_worse({"f1": 0.75}, lucky | {"mentions": 400}, math.inf)


def test_a_first_transformer_may_fall_short_by_a_hundredth_however_few_the_dev_posts():
    without = {"f1": 0.8, "mentions": 25}
    assert [is_no_worse({"f1": f1}, without, FIRST_LEEWAY) for f1 in (0.795, 0.785)] == [True, False]


def test_control_posts_give_the_score_and_choose_nothing(team):
    decide(team, 40)
    decide(team, 10, "lan", seed=3, sample="control")
    work(team)
    decide(team, 10, seed=4)
    work(team)
    control = registry.current(team.project, "quick", "en").scores["control"]
    assert (control["f1"], control["untyped_f1"], control["posts"]) == (0, 1, 10)
    assert states(team) == ["earlier", "current"]


def test_a_rollback_holds_until_training_is_asked_for(team):
    admin, post = team.person("admin"), team.post("Zorvath needs blankets")
    for seed in range(2):
        decide(team, 24, seed=seed)
        work(team)
    press(admin, "v1/roll-back/")
    decide(team, 24, seed=2)
    work(team)
    assert (states(team), suggested(post) and post.suggestion.source) == (["current", "earlier"], "v1")
    press(admin, "train/")
    assert states(team) == ["earlier", "earlier", "current"]


def test_only_an_admin_changes_models_and_annotators_do_not_see_the_page(team):
    decide(team, 5)
    work(team)
    meta = team.person("meta")
    assert meta.get("models/").status_code == 200
    assert {press(meta, path).status_code for path in ("train/", "v1/roll-back/", "start-from/")} == {403}
    assert meta.get("models/v1.zip").status_code == team.person().get("models/").status_code == 403


def test_old_files_are_pruned(team, monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setitem(registry.FILES_KEPT, "quick", 1)
    with django_capture_on_commit_callbacks(execute=True):
        for seed in range(3):
            decide(team, 24, seed=seed)
            work(team)
    assert len(default_storage.listdir(f"models/{team.project.pk}")[1]) == 2
    admin = team.person("admin")
    press(admin, "v1/roll-back/")
    assert "whose file is still kept" in admin.get("models/").text


def test_a_model_starts_another_project_of_the_same_admin_only(team):
    decide(team, 40)
    work(team)
    other = Team("other")
    admin, post = other.person("admin"), other.post("Zorvath needs blankets")
    press(admin, "start-from/", source="flood")
    assert not other.project.versions.exists()
    add_member(team.project, admin.member.name, ["admin"])
    press(admin, "start-from/", source="flood")
    assert suggested(post) == [("Zorvath", "ctc")]


def test_what_was_set_aside_is_forgotten(team):
    posts, post = decide(team, 40), team.post("Zorvath needs blankets")
    work(team)
    for decided in posts:
        undecide_post(decided)
    triggers.forget(team.project, [decided.pk for decided in posts])
    run_jobs()
    assert (states(team), suggested(post)) == (["withdrawn"], [])


def test_no_model_keeps_the_words_of_a_deleted_post(team):
    def holding(word):
        files = team.project.versions.exclude(file="").values_list("file", flat=True)
        return [file for file in files if word in b"".join(registry.read_files(file).values())]

    decide(team, 40)
    text = "Rain at Secretville"
    secret, waiting = team.post(text, span(text, "Secretville")), team.post("Zorvath needs blankets")
    work(team)
    delete_posts(team.project, {waiting.pk: waiting.external_id})
    assert holding(b"secretville")
    delete_posts(team.project, {secret.pk: secret.external_id})
    run_jobs()
    assert (holding(b"secretville"), states(team)) == ([], ["withdrawn", "current"])


def test_a_version_whose_post_was_deleted_while_it_was_trained_is_withdrawn(team):
    post = decide(team, 40)[0]
    corpus = Corpus(team.project, "en")
    delete_posts(team.project, {post.pk: post.external_id})
    version = train_quick(corpus, TaggerModels(team.project, "en"))
    assert (version.state, version.file) == ("withdrawn", "")


def test_what_an_undone_import_taught_is_forgotten(team):
    post = team.post("Zorvath needs blankets")
    mention = {"text": "Zorvath", "type": "ctc", "start_offset": 0, "end_offset": 7}
    rows = [{"id": it, "text": f"Zorvath has {it}", "location_mentions": [mention]} for it in ("rain", "hail", "mud")]
    import_rows(team.project, rows, labels="gold")
    team.project.posts.update(sample="pool")
    work(team)
    assert suggested(post) == [("Zorvath", "ctc")]
    undo(Import.objects.get(), False, lambda *_: None)
    run_jobs()
    assert suggested(post) == []


def test_the_transformer_is_tuned_less_often_continues_from_itself_and_can_be_exported(
    team, with_transformer, tmp_path
):
    from transformers import pipeline

    post = team.post("Zorvath needs blankets")
    decide(team, 150)
    work(team)
    assert (suggested(post), post.suggestion.source) == ([("Zorvath", "ctc")], "v1+v2")
    decide(team, 10, seed=1)
    work(team)
    assert states(team, "transformer") == ["current"]
    decide(team, 80, seed=2)
    work(team)
    assert registry.current(team.project, "transformer", "en").settings["continued_from"] == "v2"

    call_command("export_model", "flood", out=tmp_path / "out")
    found = pipeline("ner", str(tmp_path / "out"))([text for text, _ in sentences(8, seed=9)])
    pieces = [(it["word"].title() in VILLAGES, it["entity"]) for own in found for it in own]
    assert len(pieces) > 4 and set(pieces) == {(True, "B-ctc")}
    learned = json.loads((tmp_path / "out" / "posts.json").read_text())
    assert len(learned) == registry.current(team.project, "transformer", "en").examples


def test_a_cancelled_fine_tuning_does_not_start_again_with_the_next_posts(team, with_transformer):
    decide(team, 60)
    cancel(start("train", team.project, {"lang": "en", "posts": 60}))
    decide(team, 5, seed=1)
    work(team)
    assert (Job.objects.filter(kind="train").count(), states(team)) == (1, ["current"])
