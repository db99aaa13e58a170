"""Deleting posts withdraws the versions that learned from them, and no others."""

import io
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from annotator.importing.running import import_rows
from annotator.learning import provenance, registry, training
from annotator.learning.ranker_training import train_ranker
from annotator.operations.removal import delete_posts
from annotator.posts.models import Import
from annotator.workflow.mentions import undecide_post
from tests.learning.made import decide, suggested, work
from tests.learning.test_linking import linked, place
from tests.team import Team, run_jobs, span


def states(team):
    return list(team.project.versions.order_by("number").values_list("state", flat=True))


def learners(team, *posts):
    return list(map(str, registry.versions_that_learned_from(team.project, [post.pk for post in posts])))


def delete(team, post):
    delete_posts(team.project, {post.pk: post.external_id})


def secret_post(team):
    text = "Rain at Secretville"
    return team.post(text, span(text, "Secretville"), copy_key=1)  # a key that is not held out


def test_another_languages_versions_and_earlier_ones_stay(team):
    decide(team, 24)
    arabic = [team.post(text, span(text, "صور"), lang="ar") for text in ("غرق في صور", "حريق في صور")]
    work(team)
    later = decide(team, 24, seed=1)[0]
    work(team)
    assert (learners(team, arabic[0]), learners(team, later)) == (["v2"], ["v3"])
    delete(team, arabic[0])
    assert states(team) == ["earlier", "withdrawn", "current"]
    delete(team, later)
    assert states(team) == ["current", "withdrawn", "withdrawn"]
    run_jobs()
    assert registry.current(team.project, "quick", "en").examples == 47


def test_each_page_that_can_remove_a_post_first_names_the_models_that_would_go(team):
    decide(team, 24)
    rows = [{"id": str(n), "text": f"Rain in Galle, day {n}", "spans": [[8, 13, "ctc"]]} for n in range(10)]
    import_rows(team.project, rows, labels="gold")
    work(team)
    post = next(post for post in team.project.posts.filter(text__contains="Galle, day") if learners(team, post))
    admin = team.person("admin")
    admin.client.force_login(admin.member.user)
    pages = [
        admin.client.get(f"/p/flood/posts/{post.pk}/"),
        admin.client.get("/p/flood/imports/1/"),
        admin.client.post("/p/flood/imports/delete/", {"ids": post.external_id}),
    ]
    assert ["v1 (" in page.text and "will be withdrawn" in page.text for page in pages] == [True, True, True]
    unlearned = team.post("Nobody has labelled this")
    assert "will be withdrawn" not in admin.client.get(f"/p/flood/posts/{unlearned.pk}/").text


def test_a_rollback_is_still_held_after_posts_that_no_model_learned_from_go(team):
    for seed in range(2):
        decide(team, 24, seed=seed)
        work(team)
    training.roll_back(team.project.versions.get(number=1))
    import_rows(team.project, [{"id": "x", "text": "Rain in Galle", "spans": [[8, 13, "ctc"]]}], labels="gold")
    run_jobs()
    assert team.project.posts.get(external_id="x").decided_at
    call_command("undo_import", "flood", str(Import.objects.get().number), stdout=io.StringIO(), stderr=io.StringIO())
    run_jobs()
    assert not team.project.posts.filter(external_id="x").exists()
    assert (states(team), team.project.versions.get(number=1).held) == (["current", "earlier"], True)


def test_no_file_keeps_the_words_of_a_post_that_was_reopened_and_then_deleted(team, django_capture_on_commit_callbacks):
    def files_with_its_words():
        folders = [f"models/{project.pk}" for project in (team.project, other.project)]
        files = [f"{folder}/{name}" for folder in folders for name in default_storage.listdir(folder)[1]]
        return sum(b"secretville" in b"".join(registry.read_files(file).values()) for file in files)

    decide(team, 24)
    secret, other = secret_post(team), Team("other")
    work(team)
    training.start_from(team.project, other.project)
    undecide_post(secret)
    work(team)
    assert files_with_its_words() == 2
    with django_capture_on_commit_callbacks(execute=True):
        delete(team, secret)
    assert (files_with_its_words(), states(other)) == (0, ["withdrawn"])


def test_a_ranker_goes_with_a_post_whose_link_it_learned_from(team):
    posts = [linked(team, "Paris", place(team, "Paris", "FR"), copy_key=key).mention.post for key in (1, 2)]
    train_ranker(team.project)
    assert (learners(team, team.post("Rain", decided=True)), learners(team, posts[0])) == ([], ["v1"])


@pytest.fixture
def tuned_twice(team, with_transformer):
    """The first transformer learned from a post that the second, which went on from it, did not see."""
    decide(team, 100)
    secret = secret_post(team)
    work(team)
    undecide_post(secret)
    decide(team, 80, seed=2)
    work(team)
    first, second = team.project.versions.filter(kind="transformer").order_by("number")
    assert (first.state, second.state) == ("earlier", "current")
    return secret, first, second


def test_a_transformer_holds_what_its_predecessor_learned(team, tuned_twice):
    secret, first, second = tuned_twice
    team.project.versions.filter(pk=first.pk).update(file="")  # as pruning leaves it
    assert str(second) in learners(team, secret)
    assert learners(team, team.post("Rain", decided=True)) == []


def test_a_transformer_with_no_list_of_earlier_posts_goes_with_any_decided_one(team):
    version = registry.Version(project=team.project, kind="transformer", lang="en", examples=1)
    version.settings = {"continued_from": "v0"}
    registry.add(version, {provenance.POSTS: b'["other"]'}, accepted=True)
    assert (learners(team, team.post("Rain")), learners(team, secret_post(team))) == ([], ["v1"])


def test_a_transformer_is_rolled_back_to_and_exported(team, tuned_twice, tmp_path):
    from transformers import pipeline

    _, first, second = tuned_twice
    admin, post = team.person("admin"), team.post("Zorvath needs blankets")
    admin.client.post(f"/p/flood/models/{first}/roll-back/")
    run_jobs()
    assert suggested(post) == [("Zorvath", "ctc")]
    assert post.suggestion.source.endswith(f"+{first}")

    def weights(version):
        download = b"".join(admin.get(f"models/{version}.zip").streaming_content)
        return zipfile.ZipFile(io.BytesIO(download)).read("model.safetensors")

    call_command("export_model", "flood", out=tmp_path / "out", stdout=io.StringIO())
    assert weights(second) != (tmp_path / "out" / "model.safetensors").read_bytes() == weights(first)
    found = pipeline("ner", str(tmp_path / "out"))("boats have reached Zorvath at last")
    assert [(piece["word"], piece["entity"]) for piece in found] == [("zorvath", "B-ctc")]
