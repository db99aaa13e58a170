from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.releases.tag_files import tagged
from modelserver.text.bio import to_bilou, to_bio, tokens_for
from modelserver.text.spans import Span

PIECES = [" ", " ", "\n", "Kochi", "ب", "بيروت", "#", "_", "🇱🇧", "👩\u200d🚒", "\u0301", "http://a.example/b", ".", "@"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join), st.data())
def test_tagging_word_by_word_equals_tagging_the_whole_post(text, data):
    borders = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=8)))
    spans = [Span(start, end, "ctc") for start, end in zip(borders[::2], borders[1::2], strict=False) if start < end]
    tokens = tokens_for(text, spans)
    for written, tags in zip(tagged(text, spans), (to_bio, to_bilou), strict=True):
        lines = [f"{text[start:end]} {tag}\n" for (start, end), tag in zip(tokens, tags(tokens, spans), strict=True)]
        assert written == "".join(lines) + "\n" * bool(lines)
