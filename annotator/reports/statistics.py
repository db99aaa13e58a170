"""The tables by which IDRISI-D (Suwaileh, Elsayed and Imran) describes its corpus."""

from collections import Counter, defaultdict
from itertools import groupby

from django.db.models import Count, Q

from annotator.projects.models import Project
from annotator.reports.corpus import every_mention, links_of, mentions_of
from annotator.reports.snapshots import Figures, Report
from annotator.workflow.linked_places import places_of
from annotator.workflow.phases import CONTEXTS

FINE = {"street", "poi"}
LONGEST = 4  # words; longer names are counted with these
CORRECTION = "correction"


def _statistics(project: Project, event: int | None) -> Figures:
    pins = links_of(project, event).filter(toponym_id__startswith="pin:")
    return {
        **_types(project, event),
        "contexts": _contexts(project, event),
        "corrections": _corrections(project, event),
        "pins": {"places": len(places_of(pins)), "mentions": pins.count()},
    }


def _types(project: Project, event: int | None) -> Figures:
    """Names are told apart by `name_key`, so `#PortArthur` and `Port Arthur` are one name of two words."""
    counts: dict[str, Counter[str | int]] = defaultdict(Counter)
    names = mentions_of(project, event).values_list("key", "type").annotate(Count("pk")).order_by("key")
    for key, rows in groupby(names.iterator(), lambda row: row[0]):
        by_type = {code: count for _, code, count in rows}
        length = min(LONGEST, len(key.split()) or 1)
        for code, count in {**by_type, "": sum(by_type.values())}.items():
            counts[code].update({"mentions": count, "distinct": 1, length: count})

    def row(code: str) -> Figures:
        lengths = [counts[code][length] for length in range(1, LONGEST + 1)]
        return {"mentions": counts[code]["mentions"], "distinct": counts[code]["distinct"], "by_length": lengths}

    return {"types": [{"type": code, **row(code)} for code in project.types_by_code], "total": row("")}


def _contexts(project: Project, event: int | None) -> list[Figures]:
    """A mention is fine if its type stands for streets or points of interest; failing that, if its place is one."""
    levels = {code: set(kind.levels) for code, kind in project.types_by_code.items()}
    said: Counter[tuple[str, str, str]] = Counter()
    links = links_of(project, event).values_list("mention__type", "toponym__level", "features")
    for code, level, features in links.iterator():
        grain = "fine" if (levels.get(code) or {level}) <= FINE else "coarse"
        said.update((context, grain, value) for context, value in features.items())

    def shares(context: str, *grains: str) -> Figures:
        yes, no, absent = (sum(said[context, grain, value] for grain in grains) for value in ("yes", "no", "absent"))
        present, judged = yes + no, yes + no + absent
        return {
            "judged": judged,
            "present": present / judged if judged else None,
            "useful": yes / present if present else None,
        }

    all_coarse_and_fine = [("coarse", "fine"), ("coarse",), ("fine",)]
    return [{"context": c, "grains": [shares(c, *grains) for grains in all_coarse_and_fine]} for c in CONTEXTS]


def _corrections(project: Project, event: int | None) -> Figures:
    """A mention that a correction retired was modified if a later one of its making overlaps it, and else dropped."""
    counts = dict.fromkeys(["modified", "dropped", "added"], 0)
    touched = every_mention(project, event).filter(Q(made_by=CORRECTION) | Q(retired_by=CORRECTION))
    in_order = touched.filter(post__decided_at__isnull=False).order_by("post_id", "pk")
    for _, group in groupby(in_order.iterator(), lambda mention: mention.post_id):
        mentions = list(group)
        gone = [mention for mention in mentions if mention.retired_by == CORRECTION]
        made = [mention for mention in mentions if mention.made_by == CORRECTION]
        replaced = [(old, new) for old in gone for new in made if old.pk < new.pk and old.span.overlaps(new.span)]
        modified = len({old for old, _ in replaced})
        counts["modified"] += modified
        counts["dropped"] += len(gone) - modified
        counts["added"] += len(made) - len({new for _, new in replaced})
    return counts


STATISTICS = Report("statistics", _statistics, every_mention, 10_000)
