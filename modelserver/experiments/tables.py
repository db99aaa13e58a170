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
PUBLISHED_F1 = {
    "crf": "0.731 / 0.689", "cnn-bilstm-crf": "0.720 / 0.717", "cnn-bilstm-crf-mtl": "0.670 / 0.631",
    "bert-bilstm-crf": "0.745 / 0.721", "bert-bilstm-crf-mtl": "0.747 / 0.730", "luke": "0.767 / 0.747",
}  # fmt: skip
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
    runs: dict[str, Result] = {}
    for result in results:
        name = _label(result)
        runs[next(it for n in range(len(runs) + 1) if (it := f"{name} ({n + 1})" if n else name) not in runs)] = result
    return runs


def _label(result: Result) -> str:
    settings, transfer, base = result["settings"], result.get("transfer"), PurePath(result.get("base", "")).name
    said = {
        f"{'stand-in ' * result.get('stand_in', False)}{base}": base,
        "with no transformer": result["system"] == "default" and not base,
        "adapted": result.get("adapted"),
        "GloVe": settings.get("glove"),
        "cleaned": settings.get("clean"),
        "Nominatim": settings.get("nominatim"),
        "gazetteer only": settings.get("gazetteer_only"),
        f"{TRANSFERS[transfer['mode']] if transfer else ''} transfer": transfer,
    }
    return ", ".join([result["title"], *(words for words, holds in said.items() if holds)])


def scope(result: Result) -> str:
    sizes = ", ".join(f"{result['splits'][split]:,} {split}" for split in SPLITS)
    return f"Posts: {sizes}, of {', '.join(result['events'])}."


def tables(runs: Runs) -> list[Table]:
    tagging = next(iter(runs.values()))["task"] == "tagging"
    rows = [[label, _set_up(result)] for label, result in runs.items()]
    return [*(_tagging if tagging else _linking)(runs), Table("Set-ups", ["System", "Options"], rows)]


def _tagging(runs: Runs) -> Iterator[Table]:
    yield Table(
        "Test split",
        ["System", "Precision", "Recall", "F1 (95% interval)", "Untyped F1", "Post F1", "Dev F1", "Published F1"],
        [
            [
                label, _shown(it["precision"]), _shown(it["recall"]), _with_interval(it, "f1"),
                _shown(it["untyped_f1"]), _shown(it["post_f1"]), _shown((it.get("dev") or {}).get("f1")),
                "–" if it.get("transfer") else PUBLISHED_F1.get(it["system"], "–"),
            ]
            for label, it in runs.items()
        ],
        "Published: Khanal et al. on their English MIXED / COVID sets, with other posts and perhaps other types.",
        main=True,
    )  # fmt: skip
    wanted = {code: own["mentions"] for it in runs.values() for code, own in it["by_type"].items() if own["mentions"]}
    codes = sorted(wanted, key=lambda code: -wanted[code])
    yield Table(
        "F1 by type",
        ["System", *(f"{code} ({wanted[code]:,})" for code in codes)],
        [[label, *(_shown(it["by_type"][code]["f1"], 2) for code in codes)] for label, it in runs.items()],
        "In brackets, the test split's mentions of that type.",
    )
    yield Table(
        "Behaviour tests",
        ["System", *(f"{test} F1" for test in TESTS.values())],
        [[label, *(_shown(it["behaviour"].get(test, {}).get("f1")) for test in TESTS)] for label, it in runs.items()],
        "MFT is the test split. INV swaps each mention for another of its type, and DIR for one of another type. "
        "Khanal et al.'s LUKE, moved from COVID to MIXED, scored 0.773, 0.590 and 0.429.",
    )


def _linking(runs: Runs) -> Iterator[Table]:
    yield Table(
        "Test split",
        [
            "System", "Same place (95% interval)", "Within 161 km", "Median km", "Mean km", "Dev, same place",
            "Gold among candidates", "Gold in gazetteer's hits",
        ],
        [
            [
                label, _with_interval(it, "accuracy"), _shown(it["within_161_km"]), _shown(it["median_km"], 1),
                _shown(it["mean_km"], 0), _shown((it.get("dev") or {}).get("accuracy")), _shown(it["coverage"]),
                _shown(it.get("gazetteer_coverage")),
            ]
            for label, it in runs.items()
        ],
        f"Candidates: {'; or '.join(dict.fromkeys(it['candidates'] for it in runs.values()))}. "
        "A mention with none is a miss, and has no distance.",
        main=True,
    )  # fmt: skip
    first = next(iter(runs.values()))
    for cutoff in (1, 3, 5):
        rows = [
            [label, *(_shown(it["levels"][level][f"mrr@{cutoff}"], 2) for level in RANKED_LEVELS)]
            for label, it in runs.items()
        ]
        note = "In brackets, the mentions that count at that level."
        if cutoff == 1 and first["language"] in PUBLISHED_MRR:
            rows.append(["Best published on IDRISI-D", *PUBLISHED_MRR[first["language"]]])
            note += " The published systems had other gazetteers and another test split, so compare only roughly."
        columns = [f"{level} ({first['levels'][level]['mentions']:,})" for level in RANKED_LEVELS]
        yield Table(f"Hierarchical MRR@{cutoff}", ["System", *columns], rows, note, main=cutoff == 1)


def _set_up(result: Result) -> str:
    if result["system"] not in SYSTEMS:
        return f"Predictions from a file, which lacks {result['missing_posts']:,} of the test split's posts."
    usual = Settings(**SYSTEMS[result["system"]].defaults)
    parts = [f"model: {result['system']}"]
    for name, value in result["settings"].items():
        if value != getattr(usual, name, None):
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
