from annotator.assignments.models import Task
from annotator.workflow.deciding_mentions import settle_mention
from annotator.workflow.deciding_posts import settle_post


def settle(task: Task) -> None:
    """Decide a locked task's item, or decide it again, or put it back in the queue where it lacks an answer."""
    if task.mention_id is None:
        settle_post(task.post)
    else:
        settle_mention(task.post, task.mention_id)
