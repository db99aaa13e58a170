"""Everything that the linking page shows of one assignment."""

from typing import Any, cast

from django.db.models import QuerySet
from django.urls import reverse

from annotator.assignments.models import PHASES, Assignment, Task
from annotator.assignments.visibility import visible_answers
from annotator.linking import context
from annotator.linking.candidates import Ranking, candidates_for, gazetteer_order
from annotator.linking.judging import Namesake, open_namesakes
from annotator.linking.models import Link
from annotator.posts.mentions import mentions_of
from annotator.posts.models import Mention
from annotator.prepared import prepared
from modelserver.places import Toponym, distance_km
from modelserver.privacy import mask


def present(assignment: Assignment) -> dict[str, Any]:
    task = assignment.task
    post, mention = task.post, cast(Mention, task.mention)
    mention.post = post
    ranking = _for_check(assignment.shown, mention) if task.is_check else candidates_for(task, mention)
    preselect = ranking.preselect and bool(ranking.toponyms)
    assignment.shown |= {
        "candidates": [toponym["id"] for toponym in ranking.toponyms],
        "preselect": preselect,
        "source": ranking.source,
        "revision": post.revision,
    }
    votes = visible_answers(assignment.member, deciding=task).select_related("task").order_by("task", "slot")
    judgements = [
        {**vote.answer, "toponym": _brief(vote.answer["toponym"]), "phase": PHASES[vote.task.stage]}
        for vote in votes
        if vote.answer
    ]
    chosen = [j["toponym"] for j in judgements if j["phase"] == 1 and j["toponym"]]
    return {
        "phase": PHASES[task.stage],
        "mention": mention.span._asdict(),
        "candidates": [_brief(toponym) for toponym in ranking.toponyms],
        "preselect": preselect,
        "other_mentions": _other_mentions(task),
        "same_name": [_in_context(other, mention) for other in open_namesakes(assignment)],
        "judgements": judgements,
        "distance_km": round(distance_km(*chosen), 1) if len(chosen) == 2 else None,
        "why": task.get_reason_display(),
        "event": {name: getattr(post.event, name) for name in ("name", "countries", "bbox", "url")},
        "reading": {
            "links": [
                {"text": link, "url": reverse("post_link", args=[assignment.pk, number])}
                for number, link in enumerate(context.links(post.masked))
            ],
            "hashtags": context.hashtags(post),
            "thread": bool(context.thread(post)),
        },
    }


def _for_check(shown: dict[str, Any], mention: Mention) -> Ranking:
    """The ranker may have learned this very link, so it has no say."""
    plain = gazetteer_order(mention)
    toponyms = sorted(plain.toponyms, key=lambda toponym: toponym["id"] not in shown.get("candidates", [])[:1])
    return plain._replace(toponyms=toponyms, preselect=shown.get("preselect", False))


def _other_mentions(task: Task) -> list[dict[str, Any]]:
    others = [other for other in mentions_of(post=task.post_id) if other.pk != task.mention_id]
    # On a control post or a check question, a repeat of the name would give away its answer.
    places = {} if task.unaided or task.is_check else dict(_places(mentions=[other.pk for other in others]))
    return [{**other.span._asdict(), "toponym": _brief(places.get(other.pk))} for other in others]


@prepared
def _places(*, mentions: list[int]) -> QuerySet[Link, tuple[int, Toponym | None]]:
    return Link.objects.current().filter(mention__in=mentions).values_list("mention", "toponym")


def _in_context(other: Namesake, mention: Mention) -> dict[str, Any]:
    text, start, end = mask(other.text), other.start, other.end
    parts = {"before": text[:start], "text": text[start:end], "after": text[end:]}
    return {"id": other.mention, "exact": other.key == mention.key, "type": other.type, "lang": other.lang, **parts}


def _brief(toponym: Toponym | None) -> dict[str, Any] | None:
    return {name: value for name, value in toponym.items() if name != "osm_json"} if toponym else None
