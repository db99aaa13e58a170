import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelserver.experiments.behaviour import outcome, swapped
from modelserver.experiments.levels import RANKED_LEVELS, counts_at, right_at
from modelserver.experiments.scoring import Ranked, linking_figures, tagging_figures
from modelserver.tagging.tagger import Example
from modelserver.text.spans import Span
from tests.experiments.toy import place

TEXAS = {"state": "Texas", "state_code": "US-TX"}
HOUSTON = place("Houston", county="Harris County", **TEXAS)
PASADENA = place("Pasadena", lat=1, county="Harris", state="تكساس", state_code="US-TX")
DALLAS = place("Dallas", lat=2, county="Dallas County", **TEXAS)
OTHER_HOUSTON = place("Houston", lat=9, county="Harris County", state="Missouri", state_code="US-MO")
DEGREE_KM = 111.195


def levels_right(candidate, gold):
    return [level for level in RANKED_LEVELS if right_at(candidate, gold, level)]


def test_tagging_figures_are_the_worked_out_ones():
    texts = ["Kochi Kerala", "Beira", "none", "India"]
    gold = [[Span(0, 5, "ctc"), Span(6, 12, "sta")], [Span(0, 5, "ctc")], [], [Span(0, 5, "con")]]
    found = [[Span(0, 5, "ctc")], [Span(0, 5, "sta")], [], []]
    figures = tagging_figures(texts, gold, found)
    assert [figures[name] for name in ("precision", "recall", "f1", "untyped_f1", "post_f1")] == pytest.approx(
        [1 / 2, 1 / 4, 1 / 3, 2 / 3, (2 / 3 + 1 + 1 + 0) / 4]
    )
    assert figures["by_type"]["ctc"] == {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3), "mentions": 2}
    assert figures["intervals"]["f1"] is None


def test_an_interval_is_as_wide_as_the_binomial_one_and_counts_posts_not_mentions():
    for mentions in (1, 4):
        gold = [[Span(n, n + 1, "ctc") for n in range(mentions)]] * 100
        interval = tagging_figures(["abcd"] * 100, gold, gold[:50] + [[]] * 50)["intervals"]["recall"]
        assert interval == pytest.approx([0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05], abs=0.02)


def test_a_candidate_is_right_down_to_the_first_level_that_differs():
    assert levels_right(HOUSTON, HOUSTON) == ["country", "state", "county", "city"]
    assert levels_right(PASADENA, HOUSTON) == ["country", "state", "county"]
    assert levels_right(DALLAS, HOUSTON) == ["country", "state"]
    assert levels_right(OTHER_HOUSTON, HOUSTON) == ["country"]


def test_two_missing_values_are_no_match():
    beirut, tyre = place("Beirut", country="LB"), place("Tyre", lat=1, country="LB")
    assert levels_right(tyre, beirut) == ["country"]
    assert levels_right(place("Asia", "continent", country=""), place("Africa", "continent", country="")) == []
    assert [level for level in RANKED_LEVELS if counts_at(beirut, level)] == ["country", "city"]


def test_a_mention_counts_at_its_own_level_and_the_coarser_ones():
    state = place("Texas", "state", state_code="US-TX", city="Austin")
    assert [level for level in RANKED_LEVELS if counts_at(state, level)] == ["country", "state"]
    parts = {"county": "Harris", "city": "Houston", "district": "C", "neighborhood": "Midtown", "street": "Main St"}
    assert levels_right(*[place("City Hall", "poi", **parts, **TEXAS) for _ in "ab"]) == list(RANKED_LEVELS)


def test_linking_figures_are_the_worked_out_ones():
    rankings = [[HOUSTON], [PASADENA, HOUSTON], [OTHER_HOUSTON, DALLAS, DALLAS, HOUSTON], []]
    figures = linking_figures([Ranked(post, HOUSTON, places) for post, places in enumerate(rankings)])
    mrr = {level: [own[f"mrr@{cutoff}"] for cutoff in (1, 3, 5)] for level, own in figures["levels"].items()}
    assert mrr["country"] == [3 / 4] * 3
    assert mrr["state"] == [2 / 4, 2.5 / 4, 2.5 / 4]
    assert mrr["county"] == [2 / 4, 2 / 4, 2.25 / 4]
    assert mrr["city"] == [1 / 4, 1.5 / 4, 1.75 / 4]
    assert mrr["street"] == [None] * 3
    assert [figures[name] for name in ("accuracy", "coverage", "within_161_km", "answered")] == [1 / 4, 3 / 4, 2 / 4, 3]
    assert [figures["median_km"], figures["mean_km"]] == pytest.approx([DEGREE_KM, 10 / 3 * DEGREE_KM], abs=0.01)


def test_distances_have_intervals_around_them():
    figures = linking_figures([Ranked(n, HOUSTON, [place("Elsewhere", lat=n)]) for n in range(41)])
    for name in ("median_km", "mean_km"):
        low, high = figures["intervals"][name]
        assert 10 * DEGREE_KM < low < figures[name] == pytest.approx(20 * DEGREE_KM, abs=0.1)
        assert figures[name] < high < 30 * DEGREE_KM


NAMES = {"Kochi": "ctc", "بيروت": "ctc", "Port Arthur": "ctc", "Texas": "sta", "🏝 Kerala": "sta"}


@given(st.lists(st.lists(st.sampled_from(list(NAMES)), max_size=3), max_size=4), st.booleans(), st.integers())
def test_swapping_changes_every_mention_and_nothing_else(posts, same_type, seed):
    def post(names):
        text, spans = "in ", []
        for name in names:
            spans.append(Span(len(text), len(text + name), NAMES[name]))
            text += name + ", "
        return Example(text, spans)

    before = [post(names) for names in [*posts, list(NAMES)]]
    for old, new in zip(before, swapped(before, same_type, random.Random(seed)), strict=True):
        assert new == post([new.text[start:end] for start, end, _ in new.spans])
        for was, now in zip(old.spans, new.spans, strict=True):
            assert old.text[was.start : was.end] != new.text[now.start : now.end]
            assert (was.type == now.type) == same_type


def test_example_errors_say_what_was_missed_and_what_was_wrong():
    posts = [Example("Kochi", [Span(0, 5, "ctc")]), Example("Texas", [Span(0, 5, "sta")])]
    assert outcome(posts, [[Span(0, 5, "ctc")]] * 2)["errors"] == [
        {"text": "Texas", "missed": [{"text": "Texas", "type": "sta"}], "wrong": [{"text": "Texas", "type": "ctc"}]}
    ]
