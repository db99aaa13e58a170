import json
import random
from collections import Counter
from io import StringIO
from itertools import combinations, permutations

import numpy as np
import pytest
from django.core.management import call_command
from seqeval.metrics import f1_score
from sklearn.metrics import cohen_kappa_score

from annotator.workflow.agreement.figures import labeling, project_agreement
from annotator.workflow.models import Assignment
from modelserver.text.bio import from_tags, to_bio
from modelserver.text.spans import dump_spans
from modelserver.text.tokens import tokenize
from tests.reports.work import vote
from tests.team import span

TEXT = "Water rising at Vembanad Lake and in Kochi"


def test_the_command_counts_the_votes_on_a_post_that_is_still_open(team):
    a, b = team.annotators(2)
    team.post(TEXT)
    a.label(span(TEXT, "Vembanad Lake"), span(TEXT, "Kochi"))
    b.label(span(TEXT, "Vembanad"), span(TEXT, "Kochi"))

    call_command("agreement", "flood", "--json", stdout=(out := StringIO()))
    call_command("agreement", "flood", stdout=(text := StringIO()))

    result = json.loads(out.getvalue())
    assert result["labeling"]["cohen_kappa"] == pytest.approx(0.7333, abs=1e-4)
    assert result["labeling"]["pairwise_f1"] == 0.5
    assert result["labeling"]["intervals"]["cohen_kappa"] is None
    assert result["linking"]["cohen_kappa"] is result["linking"]["toponym_agreement"] is None
    assert "0.733" in text.getvalue()
    assert "No mention has been judged" in text.getvalue()


def test_pairs_that_marked_nothing_or_share_no_post_are_undefined_with_a_reason(team):
    a, b, c = team.annotators()
    shared, own = team.post(TEXT), team.post(TEXT)
    vote(a, shared), vote(b, shared), vote(c, own, span(TEXT, "Kochi"))

    figures = project_agreement(team.project)["labeling"]

    silent, *strangers = figures["pairs"]
    for row in (figures, silent, *strangers):
        assert row["cohen_kappa"] is row["pairwise_f1"] is row["krippendorff_alpha"] is None
    assert silent["undefined"]["pairwise_f1"] == "No span was marked."
    assert [row["undefined"]["cohen_kappa"] for row in strangers] == ["They share no post."] * 2


def test_an_undefined_pair_is_left_out_of_the_headline(team):
    a, b, c, d = team.annotators(4)
    empty, marked = team.post("Stay safe"), team.post(TEXT)
    vote(a, empty), vote(b, empty), vote(c, marked, span(TEXT, "Kochi")), vote(d, marked, span(TEXT, "Kochi"))

    figures = project_agreement(team.project)["labeling"]

    assert (figures["cohen_kappa"], figures["pairwise_f1"]) == (1, 1)


@pytest.fixture
def tagged(team):
    """Forty posts with two or three noisy answers each, as [(event, {name: tags})]."""
    rng, people, posts = random.Random(3), team.annotators(4), []
    choices = ["O"] * 8 + ["B-ctc", "I-ctc", "B-sta", "B-lan", "I-lan"]
    for number in range(40):
        event, truth, answers = ["Floods", "Quake"][number % 2], rng.choices(choices, k=rng.randint(4, 12)), {}
        post = team.post(" ".join(["word"] * len(truth)), event=event)
        tokens = tokenize(post.text)
        for person in rng.sample(people, rng.choice([2, 3])):
            spans = from_tags(tokens, [rng.choice(choices) if rng.random() < 0.25 else tag for tag in truth])
            vote(person, post, *dump_spans(spans))
            answers[person.member.name] = to_bio(tokens, spans)
        posts.append((event, answers))
    return posts


def mean_over_pairs(posts, score):
    values, weights = [], []
    for a, b in combinations(sorted({name for answers in posts for name in answers}), 2):
        if shared := [answers for answers in posts if a in answers and b in answers]:
            values.append(score([answers[a] for answers in shared], [answers[b] for answers in shared]))
            weights.append(len(shared))
    return np.average(values, weights=weights)


def kappa(first, second):
    return cohen_kappa_score(np.concatenate(first), np.concatenate(second))


def alpha(posts):
    """From the coincidence matrix, as Krippendorff defines it."""
    matrix = Counter()
    for answers in posts:
        for unit in zip(*answers.values(), strict=True):
            for values in permutations(unit, 2):
                matrix[values] += 1 / (len(unit) - 1)
    margins = {tag: sum(n for (a, _), n in matrix.items() if a == tag) for tag, _ in matrix}
    expected = sum(margins[a] * margins[b] for a, b in permutations(margins, 2)) / (matrix.total() - 1)
    return 1 - sum(n for (a, b), n in matrix.items() if a != b) / expected


def test_the_figures_equal_those_of_scikit_learn_and_seqeval(team, tagged):
    figures = project_agreement(team.project)["labeling"]

    for row in [figures, *figures["events"]]:
        posts = [answers for event, answers in tagged if event == row.get("event", event)]
        assert row["posts"] == len(posts)
        assert row["cohen_kappa"] == pytest.approx(mean_over_pairs(posts, kappa))
        assert row["pairwise_f1"] == pytest.approx(mean_over_pairs(posts, f1_score))
        assert row["krippendorff_alpha"] == pytest.approx(alpha(posts))
        low, high = row["intervals"]["cohen_kappa"]
        assert low < row["cohen_kappa"] < high
    for row in figures["pairs"]:
        posts = [{n: answers[n] for n in row["people"]} for _, answers in tagged if set(row["people"]) <= set(answers)]
        assert row["cohen_kappa"] == pytest.approx(mean_over_pairs(posts, kappa))
    assert [row["type"] for row in figures["types"]] == ["ctc", "lan", "sta"]
    for row in figures["types"]:
        posts = [{n: [t if t[2:] == row["type"] else "O" for t in tags] for n, tags in p.items()} for _, p in tagged]
        assert row["cohen_kappa"] == pytest.approx(mean_over_pairs(posts, kappa))
        assert row["pairwise_f1"] == pytest.approx(mean_over_pairs(posts, f1_score))


def test_kappa_without_o_leaves_out_only_the_tokens_that_everyone_left(team, tagged):
    posts = [
        {name: [t for i, t in enumerate(tags) if any(o[i] != "O" for o in p.values())] for name, tags in p.items()}
        for _, p in tagged
    ]

    assert project_agreement(team.project)["labeling"]["kappa_without_o"] == pytest.approx(
        mean_over_pairs(posts, kappa)
    )


def test_any_subset_of_the_votes_can_be_measured(team, tagged):
    quake = labeling(Assignment.objects.votes().filter(task__event__name="Quake"))

    assert quake["pairwise_f1"] == pytest.approx(mean_over_pairs([p for e, p in tagged if e == "Quake"], f1_score))


def test_the_confusion_matrix_counts_overlapping_and_missed_spans(team):
    (a, b), post = team.annotators(2), team.post(TEXT)
    vote(a, post, span(TEXT, "Water"), span(TEXT, "Vembanad Lake", "lan"), span(TEXT, "Kochi"))
    vote(b, post, span(TEXT, "Vembanad", "oth"), span(TEXT, "Kochi"))

    cells = project_agreement(team.project)["labeling"]["confusion"]

    assert {tuple(c["types"]): c["count"] for c in cells} == {(None, "ctc"): 1, ("ctc", "ctc"): 1, ("lan", "oth"): 1}
