from hypothesis import strategies as st

from modelserver.text.spans import Span


@st.composite
def annotations(draw, length, types=("ctc", "sta")):
    """Sorted spans within `length` that do not overlap, but may touch."""
    borders = sorted(draw(st.sets(st.integers(0, length), max_size=6)))
    kinds = [draw(st.sampled_from([None, *types])) for _ in borders[1:]]
    return [Span(start, end, kind) for start, end, kind in zip(borders, borders[1:], kinds, strict=False) if kind]
