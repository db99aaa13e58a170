from annotator.linking.candidates import Ranking, gazetteer_order
from annotator.posts.models import Mention


def rank_mention(mention: Mention) -> Ranking:
    return gazetteer_order(mention)._replace(preselect=True)
