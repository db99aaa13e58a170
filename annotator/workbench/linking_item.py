"""Everything that the linking page shows of one assignment."""

from collections import Counter
from typing import Any, cast

from django.urls import reverse
from django.utils import timezone

from annotator.gazetteer.search import search
from annotator.learning.candidates import Ranking, candidates_for, gazetteer_order
from annotator.posts.models import Mention, Post
from annotator.projects.countries import country_names
from annotator.projects.models import Member
from annotator.workbench import post_context
from annotator.workflow.leases import note_shown
from annotator.workflow.models import Assignment, Link, Task
from annotator.workflow.namesakes import GROUP_LIMIT, group_of, open_namesakes
from annotator.workflow.stages import PHASES
from annotator.workflow.visibility import visible_answers
from modelserver.gazetteer.toponyms import Toponym, distance_km, without_osm_json

Json = dict[str, Any]

# A post must be masked whole before a part of it is shown, so the namesakes stop at this much text.
NAMESAKE_CHARACTERS = 200_000
SURROUNDINGS = 10


def present(assignment: Assignment) -> Json:
    task = assignment.task
    member = assignment.member
    post = task.post
    mention = cast(Mention, task.mention)
    mention.post = post
    ranking = _for_check(assignment.shown, mention) if task.is_check else candidates_for(task, mention)
    preselect = ranking.preselect and bool(ranking.toponyms)
    shown = assignment.shown | {
        "candidates": [toponym["id"] for toponym in ranking.toponyms],
        "preselect": preselect,
        "source": ranking.source,
        "revision": post.revision,
    }

    group = [other.task for other in group_of(assignment)]
    namesakes = [*group, *open_namesakes(assignment)][:GROUP_LIMIT]
    if namesakes and not task.rules.blind:
        shown["disputes_shown_at"] = timezone.now().isoformat()
    note_shown(assignment, shown)
    judgements = _earlier_judgements(member, task, post.masked)
    answer = None
    if assignment.answer:
        answer = _judgement_json(assignment.answer, post.masked)
        answer["also"] = [other.mention_id for other in group]

    event = post.event
    has_nowhere_to_open = not ranking.toponyms and not event.bbox
    return {
        "phase": PHASES[task.stage],
        "mention": mention.span._asdict(),
        "revision": post.revision,
        "answer": answer,
        "candidates": [_brief(toponym) for toponym in ranking.toponyms],
        "preselect": preselect,
        "other_mentions": _other_mentions(task),
        "same_name": _namesakes_json(namesakes, assignment, judgements, always_listed=len(group)),
        "judgements": judgements,
        "distance_km": _distance(judgements),
        "why": task.get_reason_display(),
        "event": {
            "name": event.name,
            "countries": event.countries,
            "bbox": event.bbox,
            "url": event.url,
            "surroundings": [_brief(place) for place in _surroundings(task)] if has_nowhere_to_open else [],
        },
        "reading": _reading(assignment),
    }


def _for_check(shown: Json, mention: Mention) -> Ranking:
    """The ranker may have learned this very link, so it has no say."""
    plain = gazetteer_order(mention)
    toponyms = sorted(plain.toponyms, key=lambda toponym: toponym["id"] not in shown.get("candidates", [])[:1])
    return plain._replace(toponyms=toponyms, preselect=shown.get("preselect", False))


def _earlier_judgements(member: Member, task: Task, text: str) -> list[Json]:
    if task.rules.blind:
        return []
    judgements = []
    for vote in visible_answers(member, deciding=task).select_related("task").order_by("task", "slot"):
        if vote.answer:
            judgements.append(_judgement_json(vote.answer, text) | {"phase": PHASES[vote.task.stage]})
    return judgements


def _judgement_json(judgement: Json, text: str) -> Json:
    correction = judgement["correction"]
    if correction:
        words = [text[span["start"] : span["end"]] for span in correction["spans"]]
        correction = correction | {"words": words}
    return judgement | {"toponym": _brief(judgement["toponym"]), "correction": correction}


def _distance(judgements: list[Json]) -> float | None:
    chosen = [judgement["toponym"] for judgement in judgements if judgement["phase"] == 1 and judgement["toponym"]]
    return round(distance_km(*chosen), 1) if len(chosen) == 2 else None


def _namesakes_json(
    tasks: list[Task], assignment: Assignment, judgements: list[Json], always_listed: int
) -> list[Json]:
    own_task = assignment.task
    own_key = cast(Mention, own_task.mention).key
    posts = Post.objects.in_bulk({task.post_id for task in tasks})
    masked_lengths: dict[int, int] = {}
    rows: list[Json] = []
    for task in tasks:
        post = posts.get(task.post_id)
        if post is None:  # An admin has just deleted it.
            continue
        masked_lengths[post.pk] = len(post.text)
        if len(rows) >= always_listed and sum(masked_lengths.values()) > NAMESAKE_CHARACTERS:
            break
        mention = cast(Mention, task.mention)
        its_judgements = _earlier_judgements(assignment.member, task, post.masked)
        is_exact = mention.key == own_key
        is_same_dispute = task.rules.blind or (
            task.reason == own_task.reason and _say_the_same(judgements, its_judgements)
        )
        row = {
            "id": mention.pk,
            "exact": is_exact,
            "ticked": is_exact and is_same_dispute,
            "type": mention.type,
            "lang": post.lang,
            "why": "" if task.rules.blind else task.get_reason_display(),
            "judgements": its_judgements,
        }
        rows.append(row | post_context.excerpt(post.masked, mention.start, mention.end))
    return rows


def _say_the_same(first: list[Json], second: list[Json]) -> bool:
    """Whoever gave them. A correction is about one post's words, so it is like no other."""
    if any(judgement["correction"] for judgement in [*first, *second]):
        return False
    return Counter(map(_verdict, first)) == Counter(map(_verdict, second))


def _verdict(judgement: Json) -> tuple[Any, ...]:
    toponym_id = judgement["toponym"]["id"] if judgement["toponym"] else None
    return judgement["phase"], toponym_id, judgement["confidence"], judgement["comment"]


def _other_mentions(task: Task) -> list[Json]:
    others = list(task.post.mentions.current().exclude(pk=task.mention_id or 0).order_by("start"))
    toponyms = {}
    # On a control post or a check question, a repeat of the name would give away its answer.
    if others and not task.unaided and not task.is_check:
        links = Link.objects.current().filter(mention__in=task.post.mentions.all())
        toponyms = dict(links.values_list("mention", "toponym"))
    return [{**other.span._asdict(), "toponym": _brief(toponyms.get(other.pk))} for other in others]


def _surroundings(task: Task) -> list[Toponym]:
    """Places that show roughly where the event is: its countries, or else some that it has been linked to."""
    event = task.post.event
    places = []
    for code in event.countries[:SURROUNDINGS]:
        found = search(task.post.project, country_names().get(code, code), event=event, limit=3).toponyms
        countries = [place for place in found if place["level"] == "country" and place["country_code"] == code]
        places += countries[:1]
    if places or task.unaided or task.is_check:
        return places
    links = Link.objects.decided().filter(mention__event=event).exclude(toponym_id="")
    return [cast(Toponym, link.toponym) for link in links[:SURROUNDINGS]]


def _reading(assignment: Assignment) -> Json:
    post = assignment.task.post
    links = []
    for number, link in enumerate(post_context.links_for(assignment.member, post)):
        links.append({"text": link.masked, "url": reverse("post_link", args=[assignment.pk, number])})
    return {"links": links, "hashtags": post_context.hashtags(post), "thread": bool(post_context.thread(post))}


def _brief(toponym: Toponym | None) -> Json | None:
    return without_osm_json(toponym) if toponym else None
