"""The toponyms offered for a mention."""

from annotator.gazetteer.search import search
from annotator.learning.ranking import Ranking, rank_mention
from annotator.posts.models import Mention
from annotator.workflow.models import Task

SHOWN = 9  # one for each digit key


def gazetteer_order(mention: Mention) -> Ranking:
    found = search(mention.post.project, mention.text, event=mention.post.event, limit=SHOWN)
    return Ranking(found.toponyms, preselect=False, source="gazetteer")


def candidates_for(task: Task, mention: Mention) -> Ranking:
    if task.unaided:
        return gazetteer_order(mention)
    ranking = rank_mention(mention)
    return ranking._replace(toponyms=ranking.toponyms[:SHOWN])
