"""Results as a page, Markdown and CSV show them."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from annotator.posts.copies import language, words
from annotator.releases.formats import as_cells
from annotator.releases.templatetags.releases import plain
from modelserver.experiments import tables
from modelserver.experiments.tables import HEADLINE, TESTS, Result, Runs, Table

CHART_COLOURS = 6
CSV_COLUMNS = ("system", "task", "events", "language", "seed", "part", "measure", "value", "low", "high")


class Section(NamedTuple):
    """Runs that can be compared, since they had the same task and the same posts."""

    task: str
    scope: str
    runs: Runs

    @property
    def tables(self) -> list[Table]:
        return tables.tables(self.runs)

    @property
    def headline(self) -> str:
        return "F1" if self.task == "tagging" else "share of mentions given the gold place"

    @property
    def bars(self) -> list[dict[str, Any]]:
        measure = HEADLINE[self.task]
        rows = []
        for name, result in self.runs.items():
            rows.append({"label": name, "value": result[measure], "interval": result["intervals"][measure]})
        return sorted(rows, key=lambda row: -row["value"])

    @property
    def curves(self) -> list[dict[str, Any]]:
        """Dev scores by epoch, of the newest runs that had more than one."""
        curves = []
        for name, result in self.runs.items():
            scores = result.get("dev_by_epoch", ())
            if len(scores) > 1:
                curves.append({"name": name, "points": list(enumerate(scores, 1))})
        return curves[-CHART_COLOURS:]

    @property
    def errors(self) -> dict[str, list[dict[str, Any]]]:
        by_run = {}
        for name, result in self.runs.items():
            if result.get("behaviour"):
                by_run[name] = list(_example_errors(result["behaviour"]))
        return by_run


def _example_errors(behaviour: Result) -> Iterator[dict[str, Any]]:
    for test, title in TESTS.items():
        for error in behaviour.get(test, {}).get("errors", ()):
            yield {"test": title, "arabic": language(words(error["text"])) == "ar", **error}


def sections(results: Iterable[Result]) -> list[Section]:
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in sorted(results, key=lambda result: result["task"] != "tagging"):
        groups.setdefault((result["task"], tables.scope(result)), []).append(result)
    return [Section(task, scope, tables.labelled(group)) for (task, scope), group in groups.items()]


def as_markdown(results: Iterable[Result]) -> str:
    blocks = []
    for section in sections(results):
        blocks += [f"## {section.task.capitalize()}", plain(section.scope)]
        for table in section.tables:
            blocks += [f"### {table.title}", markdown_table(table)]
        if errors := list(_error_rows(section)):
            columns = ["System", "Test", "Post", "Missed", "Wrong"]
            blocks += ["### Example errors", markdown_table(Table("", columns, errors))]
    return "\n\n".join(blocks) + "\n"


def markdown_table(table: Table) -> str:
    rows = [table.columns, ["---"] * len(table.columns), *table.rows]
    lines = "\n".join(f"| {' | '.join(map(plain, row))} |" for row in rows)
    return f"{lines}\n\n{table.note}".strip()


def _error_rows(section: Section) -> Iterator[list[str]]:
    for name, errors in section.errors.items():
        for error in errors:
            yield [name, error["test"], error["text"], _listed(error["missed"]), _listed(error["wrong"])]


def _listed(spans: list[dict[str, str]]) -> str:
    return "; ".join(f"{span['text']} ({span['type']})" for span in spans)


def as_csv(results: Iterable[Result]) -> str:
    """A row for each figure."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_COLUMNS)
    for section in sections(results):
        for name, result in section.runs.items():
            seed = result["settings"].get("seed", "")
            run = (name, result["task"], "; ".join(result["events"]), result["language"], seed)
            for figure in tables.every_figure(result):
                writer.writerow(as_cells(dict(zip(CSV_COLUMNS, (*run, *figure), strict=True))))
    return text.getvalue()
