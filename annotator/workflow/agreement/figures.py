"""Agreement among some votes: all of a project's, those that a viewer may see, or any other subset.

Pairs are formed within one task. An undefined figure is None, with its reason under `undefined`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations, groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple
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

# A crowd has far more pairs than can be listed. The overall figures count them all.
LISTED_PAIRS = 500

# Why a figure may be undefined.
NO_POST = "No post has been labelled by two people."
NO_MENTION = "No mention has been judged by two people."
ONE_TAG = "Every token got the same tag, so chance alone would agree."
NO_SPAN = "No span was marked."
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


class Breakdown(NamedTuple):
    overall: Figures
    by_part: dict[Any, Figures]
    by_pair: dict[Pair, Figures]


def project_agreement(project: Project) -> dict[str, Figures]:
    """Over every vote, also on items that are still open."""
    return agreement(Assignment.objects.votes().filter(task__project=project))


def agreement(votes: Votes) -> dict[str, Figures]:
    return {"labeling": labeling(votes), "linking": linking(votes)}


def labeling_headline(votes: Votes) -> Figures:
    """Kappa and F1 alone, which take a fraction of the time."""
    tally = Tally()
    posts = 0
    for rows in _votes_by_task(votes, Stage.LABEL, "task__post", "task__post__text"):
        if len(rows) >= 2:
            _tally_labels(tally, rows, part=None)
            posts += 1
    summary = Summary({name: LABELING[name] for name in ("cohen_kappa", "pairwise_f1")}, NO_POST)
    for _, pair_sums, _ in tally.by_pair():
        summary.add(pair_sums)
    return {**summary.figures(), "posts": posts}


def labeling(votes: Votes) -> Figures:
    tally = Tally()
    people: set[int] = set()
    posts_by_event: Counter[int] = Counter()
    confused: Counter[tuple[str, str]] = Counter()
    for rows in _votes_by_task(votes, Stage.LABEL, "task__event", "task__post", "task__post__text"):
        people.update(row.member for row in rows)
        if len(rows) < 2:
            continue
        event_id = rows[0].task__event
        posts_by_event[event_id] += 1
        annotations = _tally_labels(tally, rows, part=event_id)
        for first, second in combinations(annotations, 2):
            confused.update(confusions(first, second))

    codes_used = set().union(*confused) - {""}
    by_type = {code: Summary(_measures_of_type(code), NO_POST) for code in sorted(codes_used)}
    breakdown = _break_down(tally, LABELING, NO_POST, *by_type.values())
    no_figures = Summary(LABELING, "They share no post.").figures()
    return {
        **breakdown.overall,
        "posts": posts_by_event.total(),
        "pairs": _pair_rows(tally, breakdown.by_pair, people, no_figures, "posts"),
        "types": [{"type": code, **summary.figures()} for code, summary in by_type.items()],
        "events": _event_rows(breakdown.by_part, posts_by_event, "posts"),
        "confusion": [{"types": [a or None, b], "count": count} for (a, b), count in sorted(confused.items())],
    }


def _tally_labels(tally: Tally, rows: list[Any], part: Any) -> list[list[Span]]:
    """Add each pair among one post's votes to the tally. Returns each vote's spans."""
    post_id = rows[0].task__post
    tokens = tokenize(mask(rows[0].task__post__text))
    annotations = [load_spans(row.answer["spans"]) for row in rows]
    pair_counts = measures.compare_spans(tokens, annotations)
    for (first, second), counts in zip(combinations(rows, 2), pair_counts, strict=True):
        tally.add((first.member, second.member), part, unit=post_id, answers=len(rows), counts=counts)
    return annotations


def _measures_of_type(code: str) -> dict[str, Measure]:
    return {
        "cohen_kappa": Measure(partial(measures.cohen_kappa, code=code), ONE_TAG),
        "pairwise_f1": Measure(partial(measures.span_f1, code=code), NO_SPAN),
    }


def linking(votes: Votes) -> Figures:
    """Mentions that either annotator corrected are left out: a correction says nothing about the place."""
    event_tally = Tally()
    type_tally = Tally()
    # In this one, two answers that were each given to many mentions at once count only once.
    decision_tally = Tally()
    decisions_seen = set()
    people: set[int] = set()
    mentions_by_event: Counter[int] = Counter()
    mentions_by_type: Counter[str] = Counter()

    fields = ("group", "task__event", "task__mention__key", "task__mention__type")
    for rows in _votes_by_task(votes, Stage.LINK1, *fields):
        people.update(row.member for row in rows)
        event_id = rows[0].task__event
        code = rows[0].task__mention__type
        # An event's mentions of one name tend to get the same answers, so they are resampled together.
        unit = crc32(f"{event_id} {rows[0].task__mention__key}".encode())
        judgements = [row for row in rows if not row.answer.get("correction")]
        for first, second in combinations(judgements, 2):
            pair = (first.member, second.member)
            counts = measures.compare_places(first.answer["toponym"], second.answer["toponym"])
            event_tally.add(pair, event_id, unit, answers=2, counts=counts)
            type_tally.add(pair, code, unit, answers=2, counts=counts)
            mentions_by_event[event_id] += 1
            mentions_by_type[code] += 1
            if first.group and second.group:
                # One of a group's answers may have been changed since, which makes it a decision of its own.
                decision = (first.group, second.group, _toponym_id(first), _toponym_id(second))
                if decision in decisions_seen:
                    continue
                decisions_seen.add(decision)
            decision_tally.add(pair, None, unit, answers=2, counts=counts)

    breakdown = _break_down(event_tally, LINKING, NO_MENTION)
    by_type = _break_down(type_tally, LINKING, NO_MENTION).by_part
    by_decision = _break_down(decision_tally, LINKING, NO_MENTION).overall
    no_figures = Summary(LINKING, "They share no mention.").figures()
    return {
        **breakdown.overall,
        "mentions": event_tally.shared_items.total(),
        "by_decision": {**by_decision, "decisions": decision_tally.shared_items.total()},
        "pairs": _pair_rows(event_tally, breakdown.by_pair, people, no_figures, "mentions"),
        "types": [{"type": code, "mentions": mentions_by_type[code], **by_type[code]} for code in sorted(by_type)],
        "events": _event_rows(breakdown.by_part, mentions_by_event, "mentions"),
    }


def _toponym_id(row: Any) -> str | None:
    toponym = row.answer["toponym"]
    return toponym["id"] if toponym else None


def _votes_by_task(votes: Votes, stage: Stage, *fields: str) -> Iterator[list[Any]]:
    """Each task's votes as named rows, in order of member, and the tasks in order of post."""
    ordered = votes.filter(task__stage=stage).order_by("task__post_id", "task_id", "member_id")
    rows = ordered.values_list("task", "member", "answer", *fields, named=True)
    for _, task_rows in groupby(rows.iterator(), key=attrgetter("task")):
        yield list(task_rows)


def _break_down(tally: Tally, measured: Mapping[str, Measure], why_empty: str, *also_add_to: Summary) -> Breakdown:
    """Summing each pair is the slow part, so other summaries can be filled in the same pass."""
    new_summary = partial(Summary, measured, why_empty)
    listed_pairs = {pair for pair, _ in tally.shared_items.most_common(LISTED_PAIRS)}
    overall = new_summary()
    part_summaries: dict[Any, Summary] = defaultdict(new_summary)
    by_pair = {}
    for pair, pair_sums, sums_by_part in tally.by_pair():
        for summary in (overall, *also_add_to):
            summary.add(pair_sums)
        for part, part_sums in sums_by_part.items():
            part_summaries[part].add(part_sums)
        if pair in listed_pairs:
            pair_summary = new_summary()
            pair_summary.add(pair_sums)
            by_pair[pair] = pair_summary.figures()
    by_part = {part: summary.figures() for part, summary in part_summaries.items()}
    return Breakdown(overall.figures(), by_part, by_pair)


def _pair_rows(
    tally: Tally, by_pair: dict[Pair, Figures], people: set[int], no_figures: Figures, unit: str
) -> list[Figures]:
    """Those who share most come first, and those who share nothing last."""
    pairs = sorted(by_pair, key=lambda pair: -tally.shared_items[pair])
    sharing_nothing = (pair for pair in combinations(sorted(people), 2) if pair not in tally.shared_items)
    pairs += islice(sharing_nothing, LISTED_PAIRS - len(pairs))
    names = dict(Member.objects.filter(pk__in=set().union(*pairs)).values_list("pk", "name"))
    rows = []
    for pair in pairs:
        figures = by_pair.get(pair, no_figures)
        rows.append({"people": [names[member_id] for member_id in pair], unit: tally.shared_items[pair], **figures})
    return rows


def _event_rows(by_event: dict[int, Figures], item_counts: Counter[int], unit: str) -> list[Figures]:
    events = Event.objects.filter(pk__in=by_event)
    return [{"event": event.name, unit: item_counts[event.pk], **by_event[event.pk]} for event in events]
