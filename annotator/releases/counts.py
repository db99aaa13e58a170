"""Counting what a release holds, as it is written."""

from collections import Counter

from annotator.releases.options import SPLITS
from annotator.releases.records import Json, Record
from annotator.workflow.models import Link

_LINE_FIELDS = ("event", "lang", "sample", "origin", "suggestions_shown")
_POST_FIELDS = ("split", *_LINE_FIELDS)
_MENTION_FIELDS = (*_POST_FIELDS, "type", "status", "phase", "source")
CountedRows = list[tuple[Json, int]]  # each combination of the fields' values, and how many have it


class ReleaseCounts:
    """Counts each combination of values once, which is quicker than keeping every total up to date."""

    def __init__(self) -> None:
        self.posts: Counter[tuple] = Counter()
        self.mentions: Counter[tuple] = Counter()

    def add(self, record: Record) -> None:
        post_values = (record.planned.split, *map(record.line.get, _LINE_FIELDS))
        self.posts[post_values] += 1
        for mention in record.line["location_mentions"]:
            toponym = mention["toponym"]
            source = toponym["id"].partition(":")[0] if toponym else None
            self.mentions[(*post_values, mention["type"], mention["status"], mention["phase"], source)] += 1

    def summary(self) -> Json:
        posts = _as_rows(self.posts, _POST_FIELDS)
        mentions = _as_rows(self.mentions, _MENTION_FIELDS)

        def posts_and_mentions(field: str, value: object) -> Json:
            return {"posts": _count(posts, field, value), "mentions": _count(mentions, field, value)}

        links_by_phase = {str(phase): _count(mentions, "phase", phase) for phase in (1, 2, 3)}
        links_by_phase["imported"] = _count(mentions, "phase", Link.IMPORTED)
        return {
            "posts": _by_split(posts),
            "mentions": _by_split(mentions),
            "posts_by": {field: _by_value(posts, field) for field in ("event", "lang", "sample")},
            "mentions_by": {field: _by_value(mentions, field) for field in ("event", "type", "status", "source")},
            "provenance": {
                "suggestions_shown": posts_and_mentions("suggestions_shown", True),
                "imported": posts_and_mentions("origin", "imported"),
                "simulated": posts_and_mentions("origin", "simulated"),
            },
            "links_by_phase": links_by_phase,
        }


def _as_rows(counts: Counter[tuple], fields: tuple[str, ...]) -> CountedRows:
    return [(dict(zip(fields, values, strict=True)), count) for values, count in counts.items()]


def _count(rows: CountedRows, field: str, value: object) -> int:
    return sum(count for row, count in rows if row[field] == value)


def _by_split(rows: CountedRows) -> dict[str, int]:
    counts = dict.fromkeys(SPLITS, 0)
    for row, count in rows:
        counts[SPLITS[row["split"]]] += count
    return counts | {"total": sum(counts.values())}


def _by_value(rows: CountedRows, field: str) -> Json:
    groups: dict[str, CountedRows] = {}
    for row, count in rows:
        if row[field]:
            groups.setdefault(row[field], []).append((row, count))
    return {value: _by_split(groups[value]) for value in sorted(groups)}
