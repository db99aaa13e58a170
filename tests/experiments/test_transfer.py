import pytest
import torch
from django.core.management import CommandError

from modelserver.experiments import building
from modelserver.experiments.corpus import read_release
from modelserver.experiments.systems import Settings
from modelserver.experiments.transfer import Transfer
from tests.experiments import toy
from tests.experiments.toy import command, experiment

QUICK = "--epochs 6 --batch-size 16 --hidden 16 --dropout 0.1 --rate 0.02"


def test_a_source_teaches_what_two_target_posts_cannot(release, tmp_path):
    target = toy.folder(tmp_path / "target", toy.lines(2, 1), toy.lines(12, 2), toy.lines(24, 3))
    assert experiment(target, "cnn-bilstm-crf", QUICK)["f1"] < 0.5
    for mode in ("zero-shot", "model"):
        result = experiment(target, "cnn-bilstm-crf", f"{QUICK} --transfer {mode}", source=release)
        assert result["f1"] > 0.8
        assert result["transfer"] == {"mode": mode, "release": "toy release", "events": ["floods"], "posts": 64}


@pytest.mark.parametrize("name", ["bert-bilstm-crf-mtl", "luke"])
@pytest.mark.parametrize("mode", ["embedding", "model"])
def test_embedding_level_transfer_keeps_the_encoder_alone(release, tiny, name, mode):
    corpus = read_release(release)
    tagger = building.tagger(name, Settings(base=str(tiny("bert")), hidden=4), [corpus], None)
    for weight in tagger.network.parameters():
        torch.nn.init.constant_(weight, 7)
    Transfer(mode, corpus).hand_over(tagger, corpus)
    encoder, head = ({bool((weight == 7).all()) for weight in group["params"]} for group in tagger._groups())
    assert (encoder, head) == ({True}, {mode == "model"})


def test_zero_shot_between_events_learns_nothing_of_the_target(db, tmp_path):
    def both(seed):
        return toy.lines(30, seed) + toy.lines(30, seed + 1, "fires", {"sta": toy.NAMES["ctc"]})

    result = experiment(
        toy.folder(tmp_path / "two", both(1), both(3), both(5)), "crf", "--transfer zero-shot --source-events floods"
    )
    assert (result["events"], result["transfer"]["events"]) == (["fires"], ["floods"])
    assert (result["f1"], result["untyped_f1"]) == (0, 1)


def test_the_source_loses_the_posts_that_the_target_is_scored_on(db, tmp_path):
    scored = toy.line("Floods hit Kochi https://t.co/a", ("Kochi", "ctc"))
    copies = [scored | {"text": "Floods hit Kochi, edited"}, toy.line("RT @0000: floods hit Kochi! https://t.co/b")]
    source = toy.folder(tmp_path / "source", [*copies, *toy.lines(10, 1)])
    result = experiment(toy.folder(tmp_path / "target", test=[scored]), "crf", "--transfer zero-shot", source=source)
    assert result["transfer"]["posts"] == 10


def test_between_type_sets_only_the_encoder_can_be_carried(release, tmp_path):
    rows = [toy.lines(count, 1, names={"X": ["Kochi"]}) for count in (16, 4, 4)]
    source = toy.folder(tmp_path / "source", *rows, types=[{"code": "X", "name": "Place", "definition": ""}])
    with pytest.raises(CommandError, match="lacks the source's types X"):
        experiment(release, "cnn-bilstm-crf", "--transfer model", source=source)
    assert experiment(release, "cnn-bilstm-crf", f"{QUICK} --transfer embedding", source=source)["f1"] > 0.8


def test_an_adapted_encoder_has_read_only_unlabelled_posts_and_serves_as_a_base(team, release, tiny, tmp_path):
    for number, row in enumerate(toy.lines(60, 1)):
        team.post(f"{row['text']} {number}")
    team.post("A copy of a decided post", copy_key=team.post("A decided post", decided=True).copy_key)
    team.post("A control post", sample="control")
    arguments = ["adapt", "flood", "--base", tiny("bert"), "--out", tmp_path / "adapted", "--rate", 0.01, "--epochs", 8]
    result = command(*arguments)
    assert result["posts"] + result["held_out"] == 60
    assert result["loss_after"] < 0.8 * result["loss_before"]
    used = experiment(release, "bert-bilstm-crf", "--epochs 1 --hidden 4", base=tmp_path / "adapted")
    assert (used["base"], used["adapted"], used["stand_in"]) == (str(tiny("bert")), True, True)
    with pytest.raises(CommandError, match="not empty"):
        command(*arguments)
