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
        rows = [
            {"label": name, "value": it[measure], "interval": it["intervals"][measure]}
            for name, it in self.runs.items()
        ]
        return sorted(rows, key=lambda row: -row["value"])

    @property
    def curves(self) -> list[dict[str, Any]]:
        """The newest six, for which there are colours."""
        trained = {name: it["dev_by_epoch"] for name, it in self.runs.items() if len(it.get("dev_by_epoch", ())) > 1}
        return [{"name": name, "points": list(enumerate(scores, 1))} for name, scores in trained.items()][-6:]

    @property
    def errors(self) -> dict[str, list[dict[str, Any]]]:
        return {
            name: [
                {"test": TESTS[test], "arabic": language(words(error["text"])) == "ar", **error}
                for test in TESTS
                for error in tests.get(test, {}).get("errors", ())
            ]
            for name, it in self.runs.items()
            if (tests := it.get("behaviour"))
        }


def sections(results: Iterable[Result]) -> list[Section]:
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in sorted(results, key=lambda result: result["task"] != "tagging"):
        groups.setdefault((result["task"], tables.scope(result)), []).append(result)
    return [Section(task, scope, tables.labelled(own)) for (task, scope), own in groups.items()]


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
            spans = ("; ".join("{text} ({type})".format(**span) for span in error[key]) for key in ("missed", "wrong"))
            yield [name, error["test"], error["text"], *spans]


def as_csv(results: Iterable[Result]) -> str:
    """A row for each figure."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(CSV_COLUMNS)
    for section in sections(results):
        for name, it in section.runs.items():
            run = (name, it["task"], "; ".join(it["events"]), it["language"], it["settings"].get("seed", ""))
            for figure in tables.every_figure(it):
                writer.writerow(as_cells(dict(zip(CSV_COLUMNS, (*run, *figure), strict=True))))
    return text.getvalue()
