import io
import re
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from modelserver.experiments.systems import OPTIONS, SYSTEMS, flag
from tests.experiments import toy
from tests.experiments.toy import command, experiment, line, place

ROOT = Path(__file__).parents[2]


def test_without_json_it_prints_the_tables_and_says_what_was_ignored(release):
    said, warned = io.StringIO(), io.StringIO()
    call_command("experiment", str(release), "--model", "crf", "--epochs", "3", stdout=said, stderr=warned)
    assert "| CRF (Stanford NER's kind) | 1.000 | 1.000 | 1.000 (1.00–1.00) |" in said.getvalue()
    assert warned.getvalue() == "crf has no use for --epochs.\n"


@pytest.mark.parametrize(
    ("made", "model", "options", "reason"),
    [
        ({"test": []}, "crf", "", "no post to score"),
        ({"train": [line("No place")]}, "crf", "", "nothing to learn from"),
        ({"edition": "ids-only"}, "crf", "", "ids-only edition"),
        ({"dev": [line("Kochi", ("Kochi", "village"))]}, "crf", "", "dev.jsonl, line 1: .* unknown type 'village'"),
        ({}, "crf", "--events fires", "no event 'fires'. Events: floods"),
        ({}, "crf", "--language ar", "no post to score"),
        ({}, "luke", "--epochs 0", "--epochs must be from 1"),
        ({}, "luke", "--rate nan", "--rate must be from"),
        ({}, "crf", "--transfer zero-shot", "both a kind and a source"),
        ({}, "crf", "--transfer model --source-events floods", "cannot go on from another model"),
        ({}, "svm", "--transfer model --source-events floods", "for taggers"),
        ({}, "svm", "", "No mention in the test split is linked"),
    ],
)
def test_what_cannot_be_run_is_refused_with_the_reason(db, tmp_path, made, model, options, reason):
    with pytest.raises(CommandError, match=reason):
        experiment(toy.folder(tmp_path / "release", **made), model, options)


def test_a_folder_that_is_no_release_is_refused(db, tmp_path):
    with pytest.raises(CommandError, match="not a release's folder"):
        experiment(tmp_path, "crf")


def test_another_systems_file_is_scored_and_what_it_lacks_is_missed(db, tmp_path):
    kochi, beira = place("Kochi", lat=10, country="IN"), place("Beira", lat=-20, country="MZ")
    test = [line("Kochi", ("Kochi", "ctc", kochi)) for _ in "ab"] + [line("Beira", ("Beira", "ctc", beira))]
    stretch = {"start_offset": 0, "end_offset": 5}
    mentions = [
        stretch | {"type": "City", "toponym": beira, "candidates": [beira, kochi]},
        stretch | {"type": "LOC", "toponym": {"lat": 11, "lon": 0}},
    ]
    rows = [
        {"tweet_id": int(it["tweet_id"]), "location_mentions": [own]} for it, own in zip(test, mentions, strict=False)
    ]
    folder, file = toy.folder(tmp_path / "release", test=test), toy.write(tmp_path / "theirs.jsonl", rows)
    tags, links = (command("experiment", folder, option, file) for option in ("--score-tags", "--score-links"))
    assert (tags["precision"], tags["recall"], tags["untyped_f1"], tags["missing_posts"]) == (1 / 2, 1 / 3, 4 / 5, 1)
    assert (links["accuracy"], links["within_161_km"], links["levels"]["city"]["mrr@3"]) == (0, 1 / 3, 0.5 / 3)


@pytest.mark.parametrize(
    ("mention", "reason"),
    [
        ({"start_offset": 0}, "line 1: 'end_offset' is missing"),
        ({"start_offset": 0, "end_offset": 9}, "line 1: .* out of range"),
        ({"start_offset": 0, "end_offset": 5, "toponym": {"lat": 91, "lon": 0}}, "line 1: .* position on the Earth"),
        ("Kochi", "line 1"),
    ],
)
def test_a_faulty_file_of_predictions_is_refused_by_line(db, tmp_path, mention, reason):
    post = line("Kochi", ("Kochi", "ctc"))
    file = toy.write(tmp_path / "theirs.jsonl", [post | {"location_mentions": [mention]}])
    with pytest.raises(CommandError, match=reason):
        command("experiment", toy.folder(tmp_path / "release", test=[post]), "--score-tags", file)


def test_nothing_else_depends_on_the_experiments():
    sources = [path for package in ("annotator", "modelserver") for path in (ROOT / package).rglob("*.py")]
    users = {
        path.relative_to(ROOT).parts[1]
        for path in sources
        if re.search(r"^\s*(from \S+ import|from|import) .*\bexperiments\b", path.read_text(), re.MULTILINE)
    }
    # The site's table of job kinds names every app's tasks.
    assert users == {"experiments", "site"}


def test_the_docs_name_every_system_and_option():
    docs = (ROOT / "docs" / "experiments.md").read_text()
    assert [name for name in (*SYSTEMS, *map(flag, OPTIONS)) if f"`{name}" not in docs] == []
