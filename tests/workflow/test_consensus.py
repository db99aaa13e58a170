from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from annotator.workflow.consensus import consensus
from modelserver.text.spans import Span
from tests.strategies import annotations

CITY, STATE, LONGER = Span(0, 5, "ctc"), Span(0, 5, "sta"), Span(0, 9, "ctc")


def test_more_than_half_is_needed():
    assert consensus([[CITY], [CITY], []]) == ([CITY], False)
    assert consensus([[CITY], [], []]) == ([], False)
    assert consensus([[CITY], [CITY], [], []]) == ([], False)
    assert consensus([[CITY]]) == ([CITY], False)


def test_a_common_stretch_with_other_types_or_borders_is_disputed():
    assert consensus([[CITY], [STATE], []]) == ([], True)
    assert consensus([[CITY], [LONGER], []]) == ([], True)


def test_a_majority_settles_its_own_stretch_and_no_other():
    assert consensus([[CITY], [CITY], [LONGER]]) == ([CITY], False)
    assert consensus([[CITY, Span(6, 9, "sta")], [CITY], [LONGER]]) == ([CITY], True)


@given(st.lists(annotations(12), min_size=1, max_size=5))
def test_mentions_were_marked_never_overlap_and_ignore_who_came_first(answers):
    mentions, disputed = consensus(answers)
    assert all(2 * sum(mention in spans for spans in answers) > len(answers) for mention in mentions)
    assert not any(a.overlaps(b) for a, b in combinations(mentions, 2))
    assert consensus(answers[::-1]) == (mentions, disputed)


@given(annotations(12), annotations(12))
def test_two_of_three_who_agree_on_everything_decide_the_post(agreed, other):
    assert consensus([agreed, other, agreed]) == (agreed, False)
