"""The toponyms that the link page offers for a mention. This runs in the web process, for every item."""

from typing import NamedTuple

from annotator.gazetteer.search import search
from annotator.learning import registry
from annotator.learning.geoparsing import ProjectModels
from annotator.learning.models import ModelKind
from annotator.learning.project_places import ProjectPlaces
from annotator.posts.models import Mention
from annotator.workflow.models import Task
from modelserver.gazetteer.toponyms import Toponym
from modelserver.geoparser import MAX_CANDIDATES


class Ranking(NamedTuple):
    toponyms: list[Toponym]
    preselect: bool  # whether the first is likelier than "none of these"
    source: str  # what ordered them


def candidates_for(task: Task, mention: Mention) -> Ranking:
    if task.unaided:
        return gazetteer_order(mention)
    ranking = rank_mention(mention)
    return ranking._replace(toponyms=ranking.toponyms[:MAX_CANDIDATES])


def gazetteer_order(mention: Mention) -> Ranking:
    found = search(mention.post.project, mention.text, event=mention.post.event, limit=MAX_CANDIDATES)
    return Ranking(found.toponyms, preselect=False, source="gazetteer")


def rank_mention(mention: Mention) -> Ranking:
    post = mention.post
    other_spans = [other.span for other in post.mentions.current().order_by("start") if other.pk != mention.pk]
    version = registry.current(post.project, ModelKind.RANKER)
    places = ProjectPlaces(post.project, events=[post.event])
    geoparser = ProjectModels(post.project, use_transformers=False).geoparser(places, version)
    ranked = geoparser.rank(geoparser.example_builder(post.event.name), post.masked, mention.span, other_spans)
    return Ranking(ranked.toponyms, preselect=ranked.is_confident, source=str(version or "prior"))
