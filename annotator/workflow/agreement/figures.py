"""Agreement among some votes: all of a project's, those that a viewer may see, or any other subset.

Pairs are formed within one task. An undefined figure is None, with its reason under `undefined`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations, groupby, islice
from typing import Any
from zlib import crc32

from django.db.models import QuerySet

from annotator.projects.models import Event, Member, Project
from annotator.workflow.agreement.confusion import confusions
from annotator.workflow.agreement.tally import Figures, Measure, Pair, Summary, Tally
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from modelserver.evaluation import agreement as measures
from modelserver.text.masking import mask
from modelserver.text.spans import Span, load_spans
from modelserver.text.tokens import tokenize

Votes = QuerySet[Assignment]

LISTED_PAIRS = 500  # a crowd has far more; the headlines count them all
NO_POST, NO_MENTION = "No post has been labelled by two people.", "No mention has been judged by two people."
ONE_TAG, NO_SPAN = "Every token got the same tag, so chance alone would agree.", "No span was marked."
ONE_VERDICT = "A place was found every time, or never, so chance alone would agree."

LABELING = {
    "cohen_kappa": Measure(measures.cohen_kappa, ONE_TAG),
    "pairwise_f1": Measure(measures.span_f1, NO_SPAN),
    "kappa_without_o": Measure(
        partial(measures.cohen_kappa, without_blank=True), "The marked tokens do not have two different tags."
    ),
    "krippendorff_alpha": Measure(measures.krippendorff_alpha, ONE_TAG, pooled=True),
}
LINKING = {
    "cohen_kappa": Measure(measures.cohen_kappa, ONE_VERDICT),
    "toponym_agreement": Measure(measures.toponym_agreement, NO_MENTION),
    "toponym_agreement_where_found": Measure(
        measures.toponym_agreement_where_found, "There is no mention for which both found a place.", pooled=True
    ),
    "krippendorff_alpha": Measure(measures.krippendorff_alpha, ONE_VERDICT, pooled=True),
}


def project_agreement(project: Project) -> dict[str, Figures]:
    """Over every vote, also on items that are still open."""
    return agreement(Assignment.objects.votes().filter(task__project=project))


def agreement(votes: Votes) -> dict[str, Figures]:
    return {"labeling": labeling(votes), "linking": linking(votes)}


def labeling_headline(votes: Votes) -> Figures:
    """Kappa and F1 alone, which take a fraction of the time."""
    tally, posts = Tally(), 0
    for rows in by_task(votes, Stage.LABEL, "task__post", "task__post__text"):
        posts += bool(_compare_labels(rows, tally, None))
    summary = Summary({name: LABELING[name] for name in ("cohen_kappa", "pairwise_f1")}, NO_POST)
    for _, whole, _ in tally.by_pair():
        summary.add(whole)
    return {**summary.figures(), "posts": posts}


def _compare_labels(rows: list[Any], tally: Tally, part: Any) -> list[list[Span]]:
    """Count one post's votes in. Gives their spans, or none if there is nothing to compare."""
    if len(rows) < 2:
        return []
    first, annotations = rows[0], [load_spans(row.answer["spans"]) for row in rows]
    compared = measures.compare_spans(tokenize(mask(first.task__post__text)), annotations)
    for (a, b), counts in zip(combinations(rows, 2), compared, strict=True):
        tally.add((a.member, b.member), part, first.task__post, len(rows), counts)
    return annotations


def labeling(votes: Votes) -> Figures:
    tally, people = Tally(), set()
    posts: Counter[int] = Counter()
    confused: Counter[tuple[str, str]] = Counter()
    for rows in by_task(votes, Stage.LABEL, "task__event", "task__post", "task__post__text"):
        people |= {row.member for row in rows}
        if annotations := _compare_labels(rows, tally, rows[0].task__event):
            posts[rows[0].task__event] += 1
        for spans, others in combinations(annotations, 2):
            confused.update(confusions(spans, others))

    types = {code: Summary(_of_type(code), NO_POST) for code in sorted(set().union(*confused) - {""})}
    figures, events, pairs = _summarise(tally, LABELING, NO_POST, *types.values())
    return {
        **figures,
        "posts": posts.total(),
        "pairs": _pairs(tally, pairs, people, Summary(LABELING, "They share no post."), "posts"),
        "types": [{"type": code, **summary.figures()} for code, summary in types.items()],
        "events": [{"event": e.name, "posts": posts[e.pk], **events[e.pk]} for e in _events(events)],
        "confusion": [{"types": [a or None, b], "count": count} for (a, b), count in sorted(confused.items())],
    }


def linking(votes: Votes) -> Figures:
    """Mentions that either annotator corrected are left out: a correction says nothing about the place."""
    by_event, by_type, by_decision, people, decisions = Tally(), Tally(), Tally(), set(), set()
    mentions: Counter[Any] = Counter()  # by event and by type
    for rows in by_task(votes, Stage.LINK1, "pk", "group", "task__event", "task__mention__key", "task__mention__type"):
        people |= {row.member for row in rows}
        for a, b in combinations([row for row in rows if not row.answer.get("correction")], 2):
            counts = measures.compare_places(a.answer["toponym"], b.answer["toponym"])
            # Mentions of one name stand or fall together, so they are resampled together.
            pair, name = (a.member, b.member), crc32(f"{a.task__event} {a.task__mention__key}".encode())
            by_event.add(pair, a.task__event, name, 2, counts)
            by_type.add(pair, a.task__mention__type, name, 2, counts)
            mentions.update([a.task__event, a.task__mention__type])
            if a.group and b.group:
                # One of a group's answers may have been changed since, which makes it a decision of its own.
                decision = (a.group, b.group, *((row.answer["toponym"] or {}).get("id") for row in (a, b)))
                if decision in decisions:
                    continue
                decisions.add(decision)
            by_decision.add(pair, None, name, 2, counts)

    figures, events, pairs = _summarise(by_event, LINKING, NO_MENTION)
    types = _summarise(by_type, LINKING, NO_MENTION)[1]
    return {
        **figures,
        "mentions": by_event.shared.total(),
        "by_decision": {**_summarise(by_decision, LINKING, NO_MENTION)[0], "decisions": by_decision.shared.total()},
        "pairs": _pairs(by_event, pairs, people, Summary(LINKING, "They share no mention."), "mentions"),
        "types": [{"type": code, "mentions": mentions[code], **types[code]} for code in sorted(types)],
        "events": [{"event": e.name, "mentions": mentions[e.pk], **events[e.pk]} for e in _events(events)],
    }


def by_task(votes: Votes, stage: Stage, *fields: str) -> Iterator[list[Any]]:
    """Each task's votes as named rows, in order of member, and the tasks in order of post."""
    rows = votes.filter(task__stage=stage).order_by("task__post_id", "task_id", "member_id")
    named = rows.values_list("task", "member", "answer", *fields, named=True)
    return (list(group) for _, group in groupby(named.iterator(), lambda row: row[0]))


def _of_type(code: str) -> dict[str, Measure]:
    return {
        "cohen_kappa": Measure(partial(measures.cohen_kappa, code=code), ONE_TAG),
        "pairwise_f1": Measure(partial(measures.span_f1, code=code), NO_SPAN),
    }


def _summarise(
    tally: Tally, measured: Mapping[str, Measure], when_empty: str, *others: Summary
) -> tuple[Figures, dict[Any, Figures], dict[Pair, Figures]]:
    """The figures in all, by part and by pair. The `others` are given every pair too."""
    new = partial(Summary, measured, when_empty)
    listed = dict(tally.shared.most_common(LISTED_PAIRS))
    overall, pairs = new(), {}
    parts: dict[Any, Summary] = defaultdict(new)
    for pair, whole, in_parts in tally.by_pair():
        for summary in (overall, *others):
            summary.add(whole)
        for part, sums in in_parts.items():
            parts[part].add(sums)
        if pair in listed:
            pairs[pair] = new().add(whole).figures()
    return overall.figures(), {part: summary.figures() for part, summary in parts.items()}, pairs


def _pairs(tally: Tally, figures: dict[Pair, Figures], people: set[int], empty: Summary, unit: str) -> list[Figures]:
    """Those who share most come first, and those who share nothing last."""
    strangers = (pair for pair in combinations(sorted(people), 2) if pair not in tally.shared)
    listed = [*sorted(figures, key=lambda pair: -tally.shared[pair]), *islice(strangers, LISTED_PAIRS - len(figures))]
    names = dict(Member.objects.filter(pk__in={pk for pair in listed for pk in pair}).values_list("pk", "name"))
    nothing = empty.figures()
    return [
        {"people": [names[a], names[b]], unit: tally.shared[a, b], **figures.get((a, b), nothing)} for a, b in listed
    ]


def _events(figures: dict[int, Figures]) -> QuerySet[Event]:
    return Event.objects.filter(pk__in=figures)
