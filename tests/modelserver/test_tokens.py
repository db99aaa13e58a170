from itertools import pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from modelserver.text.tokens import characters, split_at, tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Help  (Beira/Buzi),\n#Sofala", "Help ( Beira / Buzi ) , # Sofala"),
        ("#انفجار_بيروت", "# انفجار _ بيروت"),
        ("Houston's I-10", "Houston ' s I - 10"),
        ("شارع60Main", "شارع 60Main"),
        ("صُوْر، São Tome\u0301", "صُوْر ، São Tome\u0301"),
        ("🇱🇧🇯🇴👩\u200d🚒🙏🏽Kochi", "🇱🇧 🇯🇴 👩\u200d🚒 🙏🏽 Kochi"),
        ("RT @some_one: Galle", "RT @some_one : Galle"),
        ("(https://example.org/a_b#c).", "( https://example.org/a_b#c ) ."),
        ("Kochihttps://t.co/Ab1بيروت", "Kochi https://t.co/Ab1 بيروت"),
        ("Awww.Houston", "Awww . Houston"),
        ("\u200fبيروت\u200e\x00\u00a0Tyre", "بيروت Tyre"),
    ],
)
def test_tokens_end_where_a_place_name_may(text, words):
    assert [text[start:end] for start, end in tokenize(text)] == words.split(" ")


@given(
    st.lists(st.sampled_from(["https://", "www.", "@", "#", "ب", "a", "\u200d", " "]) | st.text(max_size=3)).map(
        "".join
    )
)
def test_tokens_are_in_order_and_leave_out_nothing_visible(text):
    tokens = tokenize(text)
    assert all(start < end for start, end in tokens)
    assert all(one[1] <= other[0] for one, other in pairwise(tokens))
    covered = {at for token in tokens for at in range(*token)}
    assert regex.fullmatch(r"[\s\p{Cc}\p{Cf}]*", "".join(c for at, c in enumerate(text) if at not in covered))


def test_a_token_is_cut_where_a_span_starts_inside_it():
    assert split_at(tokenize("حريق ببيروت الآن"), [6, 11]) == [(0, 4), (5, 6), (6, 11), (12, 16)]
    assert characters("بِب🇱🇧") == [(0, 2), (2, 3), (3, 5)]
