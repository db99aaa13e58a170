import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelserver.evaluation.span_scores import post_f1, scores_by_type, span_score
from modelserver.text.bio import to_bio
from modelserver.text.spans import Span
from tests.strategies import annotations


@given(st.lists(st.tuples(annotations(12), annotations(12)), min_size=1, max_size=4))
def test_span_f1_is_seqevals(pairs):
    from seqeval.metrics import f1_score

    gold, found = zip(*pairs, strict=True)
    tokens = [(at, at + 1) for at in range(12)]
    tags = ([to_bio(tokens, spans) for spans in posts] for posts in (gold, found))
    assert span_score(gold, found).f1 == pytest.approx(f1_score(*tags, zero_division=0))


def test_a_wrong_type_counts_only_where_types_do():
    gold, found = [[Span(0, 1, "a"), Span(2, 3, "b")], [Span(0, 1, "a")]], [[Span(0, 1, "a"), Span(2, 3, "a")], []]
    typed = span_score(gold, found)
    assert (typed.precision, typed.recall, typed.f1) == pytest.approx((1 / 2, 1 / 3, 0.4))
    assert span_score(gold, found, typed=False).f1 == 0.8
    assert {code: score.f1 for code, score in scores_by_type(gold, found).items()} == {"a": 0.5, "b": 0}


def test_post_f1_compares_bare_names_and_credits_an_empty_post():
    texts = ["#Kochi kochi Galle", "nothing", "Beira"]
    gold = [[Span(0, 6, "a"), Span(13, 18, "a")], [], []]
    found = [[Span(7, 12, "b")], [], [Span(0, 5, "a")]]
    assert post_f1(texts, gold, found) == pytest.approx((2 / 3 + 1 + 0) / 3)
