"""Filters and samples: which of a file's posts are taken."""

import heapq
from collections import defaultdict
from collections.abc import Iterable

from annotator.importing.options import Options
from annotator.importing.reading.rows import Row
from annotator.posts import copies
from annotator.projects.models import Project

FINE_LEVELS = {"neighborhood", "street", "poi"}


class Filter:
    def __init__(self, options: Options) -> None:
        self.keywords = [copies.words(keyword) or keyword for keyword in options.keywords]
        self.languages = {language[:2].lower() for language in options.languages}
        self.since, self.until = options.day("since"), options.day("until")
        self.sample: set[int] | None = None

    def why_not(self, row: Row, said: str) -> str:
        """Empty for a row that is taken. `said` is its text through `copies.words`."""
        if not row.text:  # labels for a post that was chosen earlier
            return ""
        if self.keywords and not any(keyword in said or keyword in row.text for keyword in self.keywords):
            return "had none of the keywords"
        if self.languages and (row.language or copies.language(said)) not in self.languages:
            return "were in other languages"
        if self.since or self.until:
            if not row.posted_at:
                return "had no date"
            day = row.posted_at.date()
            if not (self.since or day) <= day <= (self.until or day):
                return "were outside the dates"
        if self.sample is not None and _lot(row) not in self.sample:
            return "were not drawn for the sample"
        return ""

    def draw(self, rows: Iterable[Row], size: int, by_types: bool, project: Project) -> None:
        """Draw from the rows that pass. The same posts give the same sample, in whatever order they come.

        By types, as for IDRISI-D (Suwaileh et al., 2023): every post with a neighborhood, street or point of
        interest, and then each mix of types in proportion.
        """
        kinds = project.types_by_code.items()
        fine = {code for code, kind in kinds if kind.levels and FINE_LEVELS.issuperset(kind.levels)}
        strata: dict[frozenset[str], set[int]] = defaultdict(set)
        sample: set[int] = set()
        for row in rows:
            if row.text and not self.why_not(row, copies.words(row.text)):
                types = frozenset(mark.type for mark in row.marks) if by_types else frozenset()
                (sample if types & fine else strata[types]).add(_lot(row))
        # Each stratum's posts are spread evenly from 0 to 1, so that any cut takes the same share of each.
        spread = (((n + 0.5) / len(lots), lot) for lots in strata.values() for n, lot in enumerate(sorted(lots)))
        self.sample = sample | {lot for _, lot in heapq.nsmallest(size - len(sample), spread)}


def _lot(row: Row) -> int:
    return copies.copy_key(row.external_id)
