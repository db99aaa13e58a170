from hypothesis import given

from modelserver.text.bio import from_tags, to_bilou, to_bio, tokens_for
from modelserver.text.spans import Span
from modelserver.text.tokens import tokenize
from tests.strategies import annotations
from tests.team import span


def tagged(text, spans, scheme=to_bio):
    tokens = tokens_for(text, spans)
    return [(text[start:end], tag) for (start, end), tag in zip(tokens, scheme(tokens, spans), strict=True)]


def test_mentions_among_punctuation_each_begin_on_a_token_that_annotators_saw():
    text = "Help  (Beira/Buzi),\n#Sofala"
    spans = [Span(**span(text, name)) for name in ("Beira", "Buzi", "Sofala")]
    assert tokens_for(text, spans) == tokenize(text)
    assert [word for word, tag in tagged(text, spans) if tag != "O"] == ["Beira", "Buzi", "Sofala"]
    assert [tag for _, tag in tagged(text, spans) if tag != "O"] == ["B-ctc"] * 3


def test_a_span_that_starts_inside_a_word_splits_it():
    assert tagged("حريق ببيروت الآن", [Span(6, 11, "ctc")]) == [
        ("حريق", "O"),
        ("ب", "O"),
        ("بيروت", "B-ctc"),
        ("الآن", "O"),
    ]


def test_bilou_closes_each_span():
    tags = [tag for _, tag in tagged("Rio de Janeiro Brazil x", [Span(0, 14, "ctc"), Span(15, 21, "con")], to_bilou)]
    assert tags == ["B-ctc", "I-ctc", "L-ctc", "U-con", "O"]


@given(annotations(14))
def test_spans_survive_both_schemes(spans):
    tokens = tokens_for("ab#cd_بيروت/🌊e", spans)
    assert from_tags(tokens, to_bio(tokens, spans)) == spans
    assert from_tags(tokens, to_bilou(tokens, spans)) == spans
