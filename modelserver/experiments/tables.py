"""Results as the papers' tables. Those given together were scored on the same posts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from modelserver.experiments.corpus import SPLITS
from modelserver.experiments.levels import RANKED_LEVELS
from modelserver.experiments.systems import SYSTEMS, TRANSFERS, Settings

Result = Mapping[str, Any]
Runs = Mapping[str, Result]  # by label
HEADLINE = {"tagging": "f1", "linking": "accuracy"}
TESTS = {"mft": "MFT", "inv": "INV", "dir": "DIR"}
LABELLED_OPTIONS = {"glove": "GloVe", "clean": "cleaned", "nominatim": "Nominatim", "gazetteer_only": "gazetteer only"}
PUBLISHED_F1 = {
    "crf": "0.731 / 0.689",
    "cnn-bilstm-crf": "0.720 / 0.717",
    "cnn-bilstm-crf-mtl": "0.670 / 0.631",
    "bert-bilstm-crf": "0.745 / 0.721",
    "bert-bilstm-crf-mtl": "0.747 / 0.730",
    "luke": "0.767 / 0.747",
}
PUBLISHED_MRR = {
    "en": ["0.85", "0.66", "0.38", "0.36", "–", "–", "0.24", "0.07"],
    "ar": ["0.45", "0.49", "0.10", "0.34", "–", "–", "0.42", "0.28"],
}


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]  # each starts with its name
    note: str = ""
    main: bool = False


def labelled(results: Iterable[Result]) -> Runs:
    """Runs with the same label are numbered from the second on."""
    runs: dict[str, Result] = {}
    for result in results:
        name = label = _label(result)
        number = 1
        while label in runs:
            number += 1
            label = f"{name} ({number})"
        runs[label] = result
    return runs


def _label(result: Result) -> str:
    parts = [result["title"]]
    base = PurePath(result.get("base", "")).name
    if base:
        parts.append(f"stand-in {base}" if result.get("stand_in") else base)
    elif result["system"] == "default":
        parts.append("with no transformer")
    if result.get("adapted"):
        parts.append("adapted")
    parts += [words for option, words in LABELLED_OPTIONS.items() if result["settings"].get(option)]
    if transfer := result.get("transfer"):
        parts.append(f"{TRANSFERS[transfer['mode']]} transfer")
    return ", ".join(parts)


def scope(result: Result) -> str:
    sizes = ", ".join(f"{result['splits'][split]:,} {split}" for split in SPLITS)
    return f"Posts: {sizes}, of {', '.join(result['events'])}."


def tables(runs: Runs) -> list[Table]:
    first = next(iter(runs.values()))
    if first["task"] == "tagging":
        results = [_tagging_table(runs), _types_table(runs), _behaviour_table(runs)]
    else:
        results = [_linking_table(runs), *(_mrr_table(runs, cutoff) for cutoff in (1, 3, 5))]
    set_ups = [[label, _set_up(result)] for label, result in runs.items()]
    return [*results, Table("Set-ups", ["System", "Options"], set_ups)]


def _tagging_table(runs: Runs) -> Table:
    columns = ["System", "Precision", "Recall", "F1 (95% interval)", "Untyped F1", "Post F1", "Dev F1", "Published F1"]
    rows = []
    for label, result in runs.items():
        dev = result.get("dev") or {}
        published = "–" if result.get("transfer") else PUBLISHED_F1.get(result["system"], "–")
        row = [
            label,
            _shown(result["precision"]),
            _shown(result["recall"]),
            _with_interval(result, "f1"),
            _shown(result["untyped_f1"]),
            _shown(result["post_f1"]),
            _shown(dev.get("f1")),
            published,
        ]
        rows.append(row)
    note = "Published: Khanal et al. on their English MIXED / COVID sets, with other posts and perhaps other types."
    return Table("Test split", columns, rows, note, main=True)


def _types_table(runs: Runs) -> Table:
    mentions = {}
    for result in runs.values():
        for code, figures in result["by_type"].items():
            if figures["mentions"]:
                mentions[code] = figures["mentions"]
    codes = sorted(mentions, key=lambda code: -mentions[code])
    columns = ["System"] + [f"{code} ({mentions[code]:,})" for code in codes]
    rows = []
    for label, result in runs.items():
        rows.append([label] + [_shown(result["by_type"][code]["f1"], 2) for code in codes])
    return Table("F1 by type", columns, rows, "In brackets, the test split's mentions of that type.")


def _behaviour_table(runs: Runs) -> Table:
    columns = ["System"] + [f"{test} F1" for test in TESTS.values()]
    rows = []
    for label, result in runs.items():
        rows.append([label] + [_shown(result["behaviour"].get(test, {}).get("f1")) for test in TESTS])
    note = (
        "MFT is the test split. INV swaps each mention for another of its type, and DIR for one of another type. "
        "Khanal et al.'s LUKE, moved from COVID to MIXED, scored 0.773, 0.590 and 0.429."
    )
    return Table("Behaviour tests", columns, rows, note)


def _linking_table(runs: Runs) -> Table:
    columns = [
        "System",
        "Same place (95% interval)",
        "Within 161 km",
        "Median km",
        "Mean km",
        "Dev, same place",
        "Gold among candidates",
        "Gold in gazetteer's hits",
    ]
    rows = []
    for label, result in runs.items():
        dev = result.get("dev") or {}
        row = [
            label,
            _with_interval(result, "accuracy"),
            _shown(result["within_161_km"]),
            _shown(result["median_km"], 1),
            _shown(result["mean_km"], 0),
            _shown(dev.get("accuracy")),
            _shown(result["coverage"]),
            _shown(result.get("gazetteer_coverage")),
        ]
        rows.append(row)
    sources = dict.fromkeys(result["candidates"] for result in runs.values())
    note = f"Candidates: {'; or '.join(sources)}. A mention with none is a miss, and has no distance."
    return Table("Test split", columns, rows, note, main=True)


def _mrr_table(runs: Runs, cutoff: int) -> Table:
    first = next(iter(runs.values()))
    columns = ["System"] + [f"{level} ({first['levels'][level]['mentions']:,})" for level in RANKED_LEVELS]
    rows = []
    for label, result in runs.items():
        rows.append([label] + [_shown(result["levels"][level][f"mrr@{cutoff}"], 2) for level in RANKED_LEVELS])
    note = "In brackets, the mentions that count at that level."
    if cutoff == 1 and first["language"] in PUBLISHED_MRR:
        rows.append(["Best published on IDRISI-D", *PUBLISHED_MRR[first["language"]]])
        note += " The published systems had other gazetteers and another test split, so compare only roughly."
    return Table(f"Hierarchical MRR@{cutoff}", columns, rows, note, main=cutoff == 1)


def _set_up(result: Result) -> str:
    if result["system"] not in SYSTEMS:
        return f"Predictions from a file, which lacks {result['missing_posts']:,} of the test split's posts."
    defaults = Settings(**SYSTEMS[result["system"]].defaults)
    parts = [f"model: {result['system']}"]
    for name, value in result["settings"].items():
        if value != getattr(defaults, name, None):
            label = name.replace("_", " ")
            parts.append(label if value is True else f"{label}: {value}")
    if transfer := result["transfer"]:
        source = f"{transfer['posts']:,} posts of {transfer['release']} ({', '.join(transfer['events'])})"
        parts.append(f"transfer: {transfer['mode']}, from {source}")
    return "; ".join(parts)


def _shown(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


def _with_interval(result: Result, measure: str) -> str:
    interval = result["intervals"][measure]
    return _shown(result[measure]) + (" ({:.2f}–{:.2f})".format(*interval) if interval else "")


def every_figure(result: Result) -> Iterator[Sequence[Any]]:
    """Unrounded, as (what it was measured on, measure, value, low, high)."""
    parts = {"test": result, "dev": result.get("dev") or {}}
    for key, kind in (("by_type", "type"), ("levels", "level"), ("behaviour", "behaviour")):
        parts |= {f"{kind} {name}": figures for name, figures in result.get(key, {}).items()}
    for part, figures in parts.items():
        for measure, value in figures.items():
            if type(value) in (int, float):
                yield part, measure, value, *(figures.get("intervals", {}).get(measure) or ("", ""))
