"""A release's counts in words, for the page, the command and the data card alike."""

import re
from typing import Any, NamedTuple

from annotator.releases.options import SPLITS

_LEFT_OUT = {
    "being_labelled": "posts that are still to be labelled",
    "in_review": "posts that wait for review",
    "not_queued": "posts that were put before nobody, such as copies",
    "undated": "decided posts with no date to split by",
    "copied_across_events": "decided posts whose text is also in an event of another split",
}
_CHANGES = {
    "added": "posts added",
    "removed": "posts removed or reopened",
    "mentions_changed": "posts whose mentions changed",
    "links_changed": "other posts whose links changed",
    "moved": "posts that moved to another split",
}
_PROVENANCE = {
    "suggestions_shown": "Labelled with suggestions shown",
    "imported": "Labelled elsewhere and imported",
    "simulated": "Answered by a simulated annotator",
}
# Each measure of a release: its stage, its key, its title, and the key of the items that it counts.
AGREEMENT = [
    ("labeling", "cohen_kappa", "Labelling: Cohen’s kappa over BIO tags", "posts"),
    ("labeling", "pairwise_f1", "Labelling: pairwise F1 over typed spans", "posts"),
    ("linking", "cohen_kappa", "Linking: Cohen’s kappa on resolvable or not", "mentions"),
    ("linking", "toponym_agreement", "Linking: share with the same place", "mentions"),
]


class Table(NamedTuple):
    title: str
    rows: list[tuple[str, list[int]]]  # a name, and its count in each split and in all


def sections(about: dict[str, Any]) -> dict[str, Any]:
    return {
        "tables": _tables(about),
        "left_out": left_out(about),
        "origins": _provenance(about),
        "figures": _agreement(about),
        "citation": _citation(about),
    }


def left_out(about: dict[str, Any]) -> list[tuple[str, int]]:
    counts = about["left_out"]
    return [(words, counts[reason]) for reason, words in _LEFT_OUT.items() if counts.get(reason)]


def changes(counts: dict[str, Any]) -> list[tuple[str, int]]:
    return [(words, counts[what]) for what, words in _CHANGES.items()]


def steps(work: dict[str, Any]) -> dict[str, list[tuple[str, int]]]:
    """For labelling and for linking, each way in which items were settled, and how many were."""
    return {
        "labelling": [(_labelling_step(step), step["count"]) for step in work["labelling"]],
        "linking": [(_linking_step(step), step["count"]) for step in work["linking"]],
    }


def _labelling_step(step: dict[str, Any]) -> str:
    if step["decided_by"] == "import":
        return "Imported as decided"
    labelled = f"Labelled by {_people(step['annotators'])}"
    if step["decided_by"] != "review":
        return f"{labelled}, with no review"
    if step["people"] > step["annotators"]:
        return f"{labelled}, then settled by a separate reviewer"
    return f"{labelled}, then settled by a reviewer who had labelled it"


def _linking_step(step: dict[str, Any]) -> str:
    if step["phase"] == 0:
        return "Imported as linked"
    return f"Decided in phase {step['phase']}, judged by {_people(step['people'])} in all"


def _people(count: int) -> str:
    return {0: "nobody", 1: "one person"}.get(count, f"{count} people")


def _tables(about: dict[str, Any]) -> list[Table]:
    groups = {
        "In all": {"Mentions": about["mentions"], "Posts": about["posts"]},
        "Posts by event": about["posts_by"]["event"],
        "Posts by sample": about["posts_by"]["sample"],
        "Mentions by event": about["mentions_by"]["event"],
        "Mentions by type": about["mentions_by"]["type"],
        "Mentions by status": about["mentions_by"]["status"],
    }
    tables = []
    for title, counts_by_name in groups.items():
        rows = []
        for name, counts in sorted(counts_by_name.items()):
            rows.append((name, [counts[column] for column in (*SPLITS, "total")]))
        if rows:
            tables.append(Table(title, rows))
    return tables


def _provenance(about: dict[str, Any]) -> list[tuple[str, list[str]]]:
    """For each way in which labels came about, its part of the posts and of the mentions."""
    rows = []
    for origin, words in _PROVENANCE.items():
        counts = about["provenance"][origin]
        shares = [_count_and_share(counts[unit], about[unit]["total"]) for unit in ("posts", "mentions")]
        rows.append((words, shares))
    return rows


def _count_and_share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if count else "0"


def _agreement(about: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each measure, its value, and what it was measured on."""
    rows = []
    for stage, measure, words, unit in AGREEMENT:
        value = about["agreement"][stage][measure]
        count = about["agreement"][stage][unit]
        if count:
            shown_value = "undefined" if value is None else f"{value:.3f}"
            shown_unit = unit.removesuffix("s") if count == 1 else unit
            rows.append((words, shown_value, f"{count:,} {shown_unit}"))
    return rows


def _citation(about: dict[str, Any]) -> str:
    """A BibTeX entry."""
    fields = {
        "author": _as_tex(about["authors"]) or f"{{The {_as_tex(about['name'])} team}}",
        "title": f"{{{_as_tex(about['name'])}}}: location mentions in crisis posts",
        "year": about["year"],
        "note": f"Version {_as_tex(about['version'])}. Made with Toponymist",
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@misc{{{about['project']}-{about['version']},\n{lines}}}"


def _as_tex(text: str) -> str:
    """Users' text on one line, with TeX's signs escaped, or dropped where an escape would not do."""
    words = re.sub(r"[{}\\^~`]", " ", text).split()
    return re.sub(r"[&%$#_]", r"\\\g<0>", " ".join(words))
