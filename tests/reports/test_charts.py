from hypothesis import given
from hypothesis import strategies as st

from annotator.reports.templatetags import charts

NUMBER = st.integers(-10, 10**7) | st.floats(-1, 1).map(lambda x: round(x, 4))


@given(st.lists(st.tuples(NUMBER, NUMBER), min_size=1, max_size=6))
def test_a_lines_points_lie_within_the_plot_and_its_ticks_are_few(points):
    chart = charts.plot([{"name": "F1", "points": points}])

    ((_, drawn),) = chart["lines"]
    assert all(charts.LEFT <= float(x) <= charts.RIGHT and charts.TOP <= float(y) <= charts.BOTTOM for x, y, _ in drawn)
    assert 2 <= len(chart["y_ticks"]) <= 8
    assert len(chart["x_ticks"]) <= 6


def test_a_stacked_bars_parts_follow_one_another():
    assert [(p["x"], p["width"]) for p in charts.pieces([1, 3], "ab")] == [("0.00%", "25.00%"), ("25.00%", "75.00%")]
    assert charts.pieces([0], "a")[0]["width"] == "0.00%"
