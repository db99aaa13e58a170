"""Counting what a release holds, as it is written."""

from collections import Counter

from annotator.releases.options import SPLITS
from annotator.releases.records import Json, Record
from annotator.workflow.models import Link

_OF_POSTS = ("event", "lang", "sample", "origin", "suggestions_shown")
_OF_MENTIONS = ("type", "status", "phase", "source")
Counted = list[tuple[Json, int]]  # each combination of those traits, and how many have it


class Tally:
    def __init__(self) -> None:
        self.posts: Counter[tuple] = Counter()
        self.mentions: Counter[tuple] = Counter()

    def add(self, record: Record) -> None:
        split, line = record.placed.split, record.line
        traits = (split, *map(line.get, _OF_POSTS))
        self.posts[traits] += 1
        for mention in line["location_mentions"]:
            source = mention["toponym"] and mention["toponym"]["id"].partition(":")[0]
            self.mentions[(*traits, mention["type"], mention["status"], mention["phase"], source)] += 1

    def summary(self) -> Json:
        posts = [(dict(zip(("split", *_OF_POSTS), key, strict=True)), n) for key, n in self.posts.items()]
        mentions = [
            (dict(zip(("split", *_OF_POSTS, *_OF_MENTIONS), key, strict=True)), n) for key, n in self.mentions.items()
        ]
        return {
            "posts": _by_split(posts),
            "mentions": _by_split(mentions),
            "posts_by": {trait: _by(trait, posts) for trait in ("event", "lang", "sample")},
            "mentions_by": {trait: _by(trait, mentions) for trait in ("event", "type", "status", "source")},
            "provenance": {
                name: {"posts": _having(posts, trait, value), "mentions": _having(mentions, trait, value)}
                for name, trait, value in (
                    ("suggestions_shown", "suggestions_shown", True),
                    ("imported", "origin", "imported"),
                    ("simulated", "origin", "simulated"),
                )
            },
            "links_by_phase": {
                "imported" if phase == Link.IMPORTED else str(phase): _having(mentions, "phase", phase)
                for phase in (1, 2, 3, Link.IMPORTED)
            },
        }


def _having(counted: Counted, trait: str, value: object) -> int:
    return sum(n for traits, n in counted if traits[trait] == value)


def _by_split(counted: Counted) -> dict[str, int]:
    counts = dict.fromkeys(SPLITS, 0)
    for traits, n in counted:
        counts[SPLITS[traits["split"]]] += n
    return counts | {"total": sum(counts.values())}


def _by(trait: str, counted: Counted) -> Json:
    groups: dict[str, Counted] = {}
    for traits, n in counted:
        if traits[trait]:
            groups.setdefault(traits[trait], []).append((traits, n))
    return {value: _by_split(groups[value]) for value in sorted(groups)}
