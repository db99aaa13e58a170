"""The tables by which IDRISI-D (Suwaileh, Elsayed and Imran) describes its corpus."""

from collections import Counter, defaultdict
from itertools import groupby, product

from django.db.models import Count, Q

from annotator.posts.models import Mention
from annotator.projects.models import Project
from annotator.reports.corpus import all_mentions, decided_links, decided_mentions
from annotator.reports.snapshots import Figures, Report
from annotator.workflow.linked_places import places_of
from annotator.workflow.phases import CONTEXTS

FINE_LEVELS = {"street", "poi"}
# Longer names are counted with those of this many words.
MAX_WORDS = 4
ALL_TYPES = ""


def _statistics(project: Project, event: int | None) -> Figures:
    pins = decided_links(project, event).filter(toponym_id__startswith="pin:")
    return {
        **_types(project, event),
        "contexts": _contexts(project, event),
        "corrections": _corrections(project, event),
        "pins": {"places": len(places_of(pins)), "mentions": pins.count()},
    }


def _types(project: Project, event: int | None) -> Figures:
    """Names are told apart by `name_key`, so `#PortArthur` and `Port Arthur` are one name of two words."""
    rows: dict[str, Figures] = defaultdict(lambda: {"mentions": 0, "distinct": 0, "by_length": [0] * MAX_WORDS})
    names = decided_mentions(project, event).values_list("key", "type").annotate(Count("pk"))
    for key, group in groupby(names.order_by("key").iterator(), key=lambda name: name[0]):
        count_by_type = {code: count for _key, code, count in group}
        count_by_type[ALL_TYPES] = sum(count_by_type.values())
        words = min(MAX_WORDS, len(key.split()) or 1)
        for code, count in count_by_type.items():
            row = rows[code]
            row["mentions"] += count
            row["distinct"] += 1
            row["by_length"][words - 1] += count

    types = [{"type": code, **rows[code]} for code in project.types_by_code]
    return {"types": types, "total": rows[ALL_TYPES]}


def _contexts(project: Project, event: int | None) -> list[Figures]:
    """A mention is fine if its type stands for streets or points of interest.

    Where the type has no levels, its place's level decides.
    """
    levels_by_type = {code: set(mention_type.levels) for code, mention_type in project.types_by_code.items()}
    # For each context and grain, how often each answer was given.
    answers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    links = decided_links(project, event).values_list("mention__type", "toponym__level", "features")
    for code, level, features in links.iterator():
        levels = levels_by_type.get(code) or {level}
        grain = "fine" if levels <= FINE_LEVELS else "coarse"
        for context, answer in features.items():
            answers[context, grain][answer] += 1

    rows: list[Figures] = []
    for context in CONTEXTS:
        coarse = answers[context, "coarse"]
        fine = answers[context, "fine"]
        rows.append({"context": context, "grains": [_shares(coarse + fine), _shares(coarse), _shares(fine)]})
    return rows


def _shares(answers: Counter[str]) -> Figures:
    """How often a context was there, and how often it helped where it was."""
    present = answers["yes"] + answers["no"]
    judged = present + answers["absent"]
    return {
        "judged": judged,
        "present": present / judged if judged else None,
        "useful": answers["yes"] / present if present else None,
    }


def _corrections(project: Project, event: int | None) -> Figures:
    """A mention that a correction retired was modified if a later, corrected one overlaps it, and otherwise dropped."""
    counts = {"modified": 0, "dropped": 0, "added": 0}
    is_corrected = Q(made_by=Mention.CORRECTION) | Q(retired_by=Mention.CORRECTION)
    corrected = all_mentions(project, event).filter(is_corrected, post__decided_at__isnull=False)
    in_order = corrected.order_by("post_id", "pk").iterator()
    for _post_id, group in groupby(in_order, key=lambda mention: mention.post_id):
        mentions = list(group)
        retired = [mention for mention in mentions if mention.retired_by == Mention.CORRECTION]
        made = [mention for mention in mentions if mention.made_by == Mention.CORRECTION]
        modified = set()
        replacements = set()
        for old, new in product(retired, made):
            if old.pk < new.pk and old.span.overlaps(new.span):
                modified.add(old)
                replacements.add(new)
        counts["modified"] += len(modified)
        counts["dropped"] += len(retired) - len(modified)
        counts["added"] += len(made) - len(replacements)
    return counts


STATISTICS = Report("statistics", _statistics, rows=all_mentions, max_rows_on_request=10_000)
