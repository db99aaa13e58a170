"""Filters and samples: which of a file's posts are taken."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator

from annotator.importing.options import Options
from annotator.importing.reading.rows import Row
from annotator.posts import copies
from annotator.projects.models import Project

FINE_LEVELS = {"neighborhood", "street", "poi"}


class RowFilter:
    def __init__(self, options: Options) -> None:
        self.keywords = [copies.words(keyword) or keyword for keyword in options.keywords]
        self.languages = {language[:2].lower() for language in options.languages}
        self.since = options.day("since")
        self.until = options.day("until")
        self.sample: set[int] | None = None

    def reason_to_skip(self, row: Row, words: str) -> str:
        """Empty for a row that is taken. `words` is its text through `copies.words`."""
        # A row with no text brings labels for a post that was chosen earlier.
        if not row.text:
            return ""
        if self.keywords and not self._has_keyword(row, words):
            return "had none of the keywords"
        if self.languages and (row.language or copies.language(words)) not in self.languages:
            return "were in other languages"
        if self.since or self.until:
            if not row.posted_at:
                return "had no date"
            day = row.posted_at.date()
            if (self.since and day < self.since) or (self.until and day > self.until):
                return "were outside the dates"
        if self.sample is not None and _id_hash(row) not in self.sample:
            return "were not drawn for the sample"
        return ""

    def _has_keyword(self, row: Row, words: str) -> bool:
        return any(keyword in words or keyword in row.text for keyword in self.keywords)

    def draw_sample(self, rows: Iterable[Row], size: int, by_types: bool, project: Project) -> None:
        """Draw from the rows that pass. The same posts give the same sample, in any order.

        By types, as for IDRISI-D (Suwaileh et al., 2023): every post with a neighborhood, street
        or point of interest, and then each mix of types in proportion.
        """
        fine_types = _fine_types(project)
        strata: dict[frozenset[str], set[int]] = defaultdict(set)
        sample: set[int] = set()
        for row in rows:
            if not row.text or self.reason_to_skip(row, copies.words(row.text)):
                continue
            types: frozenset[str] = frozenset()
            if by_types:
                types = frozenset(mark.type for mark in row.marks)
            if types & fine_types:
                sample.add(_id_hash(row))
            else:
                strata[types].add(_id_hash(row))

        drawn = heapq.nsmallest(size - len(sample), _spread_evenly(strata.values()))
        self.sample = sample | {id_hash for _position, id_hash in drawn}


def _fine_types(project: Project) -> set[str]:
    codes = set()
    for code, mention_type in project.types_by_code.items():
        if mention_type.levels and FINE_LEVELS.issuperset(mention_type.levels):
            codes.add(code)
    return codes


def _spread_evenly(strata: Iterable[set[int]]) -> Iterator[tuple[float, int]]:
    """Give each stratum's posts positions from 0 to 1, so that any cut takes the same share of each."""
    for stratum in strata:
        for rank, id_hash in enumerate(sorted(stratum)):
            yield (rank + 0.5) / len(stratum), id_hash


def _id_hash(row: Row) -> int:
    return copies.copy_key(row.external_id)
