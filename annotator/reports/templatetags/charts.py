"""The arithmetic behind templates/charts/, each of which says what it takes."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from django import template

register = template.Library()
Rows = Sequence[Mapping[str, Any]]
LEFT, RIGHT, TOP, BOTTOM = 60, 610, 12, 200  # of the plot, in a line chart's viewBox


@register.simple_tag
def bar(value: float | None, interval: Sequence[float] | None = None, top: float = 1) -> dict[str, str]:
    low, high = interval or (0, 0)
    return {name: _share(x, top) for name, x in {"width": value or 0, "low": low, "high": high}.items()}


@register.filter
def longest(rows: Rows) -> float:
    return max((x or 0 for row in rows for x in (row["value"], *(row.get("interval") or ()))), default=0)


@register.simple_tag
def pieces(values: Sequence[float], names: Sequence[str]) -> list[dict[str, Any]]:
    total = sum(values)
    return [
        {"x": _share(sum(values[:i]), total), "width": _share(value, total), "value": value, "name": name}
        for i, (value, name) in enumerate(zip(values, names, strict=True))
    ]


@register.simple_tag
def plot(series: Rows) -> dict[str, Any] | None:
    lines = [(line["name"], [(x, y) for x, y in line["points"] if y is not None]) for line in series]
    every = [point for _, points in lines for point in points]
    if not every:
        return None
    dated = isinstance(every[0][0], date)
    xs = [_number(x) for x, _ in every]
    first, width = min(xs), max(xs) - min(xs) or 1
    ys = [0, *(y for _, y in every)]
    y_step = _step(max(ys) - min(ys) or 1, whole=all(isinstance(y, int) for y in ys))
    low, high = math.floor(min(ys) / y_step), max(1, math.ceil(max(ys) / y_step))
    x_step = _step(width, whole=all(isinstance(x, int) for x in xs))
    x_ticks = [n * x_step for n in range(math.ceil(first / x_step), math.floor(max(xs) / x_step) + 1)]

    def across(x: float) -> str:
        return f"{LEFT + (x - first) / width * (RIGHT - LEFT):.1f}"

    def up(y: float) -> str:
        return f"{BOTTOM - (y / y_step - low) / (high - low) * (BOTTOM - TOP):.1f}"

    def label(x: float) -> str:
        return f"{date.fromordinal(int(x)):%d %b}".lstrip("0") if dated else _short(x)

    return {
        "x_ticks": [(across(x), label(x)) for x in x_ticks],
        "y_ticks": [(up(n * y_step), _short(n * y_step)) for n in range(low, high + 1)],
        "lines": [
            (name, [(across(_number(x)), up(y), f"{label(_number(x))}: {_short(y)}") for x, y in points])
            for name, points in lines
        ],
    }


def _number(x: float | date) -> float:
    return x.toordinal() if isinstance(x, date) else x


def _short(number: float) -> str:
    return f"{number:,.3f}".rstrip("0").rstrip(".")


def _step(extent: float, whole: bool) -> float:
    """A round distance between ticks that gives six of them at most."""
    unit = 10.0 ** math.floor(math.log10(extent / 5))
    return max(int(whole), next(n * unit for n in (1, 2, 5, 10) if extent / (n * unit) <= 5.001))


def _share(value: float, top: float) -> str:
    return f"{min(1, max(0, value / top)) if top else 0:.2%}"
