"""The toponyms offered for a mention."""

from collections.abc import Callable
from typing import NamedTuple

from django.conf import settings
from django.utils.module_loading import import_string

from annotator.assignments.models import Task
from annotator.gazetteer.search import search
from annotator.posts.models import Mention
from modelserver.places import Toponym

SHOWN = 9  # one for each digit key


class Ranking(NamedTuple):
    toponyms: list[Toponym]
    preselect: bool  # whether the first is likelier than "none of these"
    source: str  # what ordered them


def gazetteer_order(mention: Mention) -> Ranking:
    found = search(mention.post.project, mention.text, event=mention.post.event, limit=SHOWN)
    return Ranking(found.toponyms, preselect=False, source="gazetteer")


def candidates_for(task: Task, mention: Mention) -> Ranking:
    if task.unaided:
        return gazetteer_order(mention)
    # The ranker lives in `learning`, which comes after this app and so cannot be imported here.
    rank: Callable[[Mention], Ranking] = import_string(settings.LINK_RANKER)
    ranking = rank(mention)
    return ranking._replace(toponyms=ranking.toponyms[:SHOWN])
