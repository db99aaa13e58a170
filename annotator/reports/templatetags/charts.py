"""The arithmetic behind templates/charts/, each of which says what it takes."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from django import template

register = template.Library()
Rows = Sequence[Mapping[str, Any]]
# The edges of the plot, in a line chart's viewBox.
LEFT = 60
RIGHT = 610
TOP = 12
BOTTOM = 200
MAX_TICK_GAPS = 5


@register.simple_tag
def bar(value: float | None, interval: Sequence[float] | None = None, top: float = 1) -> dict[str, str]:
    low, high = interval or (0, 0)
    return {"width": _percent(value or 0, top), "low": _percent(low, top), "high": _percent(high, top)}


@register.filter
def longest(rows: Rows) -> float:
    """The largest of the rows' values and of their intervals' ends."""
    values = []
    for row in rows:
        values.append(row["value"])
        values += row.get("interval") or ()
    return max((value or 0 for value in values), default=0)


@register.simple_tag
def pieces(values: Sequence[float], names: Sequence[str]) -> list[dict[str, Any]]:
    """The parts of a stacked bar."""
    total = sum(values)
    parts = []
    start = 0.0
    for value, name in zip(values, names, strict=True):
        parts.append({"x": _percent(start, total), "width": _percent(value, total), "value": value, "name": name})
        start += value
    return parts


@register.simple_tag
def plot(series: Rows) -> dict[str, Any] | None:
    """A line chart's ticks and points. The x values are numbers or dates."""
    lines = []
    all_points = []
    for line in series:
        points = [(x, y) for x, y in line["points"] if y is not None]
        lines.append((line["name"], points))
        all_points += points
    if not all_points:
        return None
    x_axis = _XAxis([x for x, _y in all_points])
    y_axis = _YAxis([y for _x, y in all_points])

    drawn_lines = []
    for name, points in lines:
        drawn_points = []
        for x, y in points:
            tooltip = f"{x_axis.label(_as_number(x))}: {_format(y)}"
            drawn_points.append((x_axis.position(_as_number(x)), y_axis.position(y), tooltip))
        drawn_lines.append((name, drawn_points))
    return {
        "x_ticks": [(x_axis.position(x), x_axis.label(x)) for x in x_axis.ticks],
        "y_ticks": [(y_axis.position(y), _format(y)) for y in y_axis.ticks],
        "lines": drawn_lines,
    }


class _XAxis:
    """Runs from the smallest value to the largest."""

    def __init__(self, values: list[float | date]) -> None:
        self.has_dates = isinstance(values[0], date)
        numbers = [_as_number(value) for value in values]
        self.start = min(numbers)
        self.extent = max(numbers) - self.start or 1
        step = _tick_step(numbers)
        first_tick = math.ceil(self.start / step)
        last_tick = math.floor(max(numbers) / step)
        self.ticks = [tick * step for tick in range(first_tick, last_tick + 1)]

    def position(self, x: float) -> str:
        share = (x - self.start) / self.extent
        return f"{LEFT + share * (RIGHT - LEFT):.1f}"

    def label(self, x: float) -> str:
        if self.has_dates:
            return f"{date.fromordinal(int(x)):%d %b}".lstrip("0")
        return _format(x)


class _YAxis:
    """Includes 0, and starts and ends at a tick."""

    def __init__(self, values: list[float]) -> None:
        values = [0, *values]
        self.step = _tick_step(values)
        self.first_tick = math.floor(min(values) / self.step)
        self.last_tick = max(1, math.ceil(max(values) / self.step))
        self.ticks = [tick * self.step for tick in range(self.first_tick, self.last_tick + 1)]

    def position(self, y: float) -> str:
        share = (y / self.step - self.first_tick) / (self.last_tick - self.first_tick)
        return f"{BOTTOM - share * (BOTTOM - TOP):.1f}"


def _tick_step(values: list[float]) -> float:
    """A round distance between ticks, which is a whole number if all the values are."""
    extent = max(values) - min(values) or 1
    unit = 10.0 ** math.floor(math.log10(extent / MAX_TICK_GAPS))
    for factor in (1, 2, 5, 10):
        step = factor * unit
        # The small margin allows for rounding errors.
        if extent / step <= MAX_TICK_GAPS + 0.001:
            break
    if all(isinstance(value, int) for value in values):
        return max(1, step)
    return step


def _as_number(x: float | date) -> float:
    return x.toordinal() if isinstance(x, date) else x


def _format(number: float) -> str:
    return f"{number:,.3f}".rstrip("0").rstrip(".")


def _percent(value: float, total: float) -> str:
    share = value / total if total else 0
    return f"{min(1, max(0, share)):.2%}"
