from annotator.workflow.deciding_mentions import settle_mention
from annotator.workflow.deciding_posts import settle_post
from annotator.workflow.items import Item


def settle(item: Item) -> None:
    """Decide an item, or decide it again, or put it back in the queue where it lacks an answer."""
    if item.mention:
        settle_mention(item)
    else:
        settle_post(item)
