"""When a project's number of annotators a post is changed, the posts that nobody has started follow."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.posts.locks import lock_posts
from annotator.posts.windows import windows
from annotator.projects.models import Project
from annotator.workflow.models import Task, TaskState
from annotator.workflow.stages import Stage
from modelserver.progress import Progress, no_progress
from modelserver.slicing import slices

POSTS_A_TRANSACTION = 2000


def resize_new_tasks(project: Project, progress: Progress = no_progress) -> int:
    """Returns how many tasks were changed."""
    count = 0
    for posts in windows(project.posts.all()):
        # An admin may change the number again while this runs.
        project.refresh_from_db(fields=["annotators"])
        post_ids = _wrongly_sized(project).filter(post__in=posts).values_list("post", flat=True)
        for batch in slices(post_ids, POSTS_A_TRANSACTION):
            with transaction.atomic():
                lock_posts(batch)
                count += _wrongly_sized(project).filter(post__in=batch).update(slots=project.annotators)
        progress(0, 0, f"{count:,} posts now take {project.annotators} annotators")
    return count


def _wrongly_sized(project: Project) -> QuerySet[Task]:
    return Task.objects.filter(stage=Stage.LABEL, state=TaskState.NEW).exclude(slots=project.annotators)
