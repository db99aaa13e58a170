"""Taking an import's labels back, and deleting posts. The caller holds the posts' locks."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q

from annotator.posts.models import Mention, Post
from annotator.projects.models import Member, Project
from annotator.workflow import transitions
from annotator.workflow.deciding_mentions import settle_mention
from annotator.workflow.deciding_posts import settle_post
from annotator.workflow.imported_labels import queue_posts
from annotator.workflow.items import Item, read_item
from annotator.workflow.links import unlink
from annotator.workflow.mentions import all_mentions, set_mentions, undecide_post
from annotator.workflow.models import Assignment, Link, Reason, Task, TaskState
from annotator.workflow.new_tasks import label_rank
from annotator.workflow.stages import Stage


def posts_worked_on(post_ids: list[int], since: datetime | None) -> set[int]:
    """Those on which a person has answered since then."""
    answers = Assignment.objects.filter(task__post__in=post_ids, submitted_at__gte=since)
    by_people = answers.exclude(member__kind=Member.Kind.IMPORTED)
    return set(by_people.values_list("task__post", flat=True))


def undo_gold(project: Project, post_ids: Iterable[int]) -> None:
    for post in project.posts.filter(pk__in=post_ids):
        undecide_post(post)
        set_mentions(post, all_mentions(post), [], Post.DecidedBy.IMPORT)
        item = read_item(post)
        tasks = item.current_tasks()
        if tasks and tasks[0].stage == Stage.LABEL:
            transitions.wait_at(item, tasks[0])
            continue
        for task in tasks:
            transitions.withdraw(item, task)
        transitions.add_task(item, Stage.LABEL)


def undo_annotations(vote_ids: Iterable[Any]) -> None:
    votes = Assignment.objects.filter(pk__in=vote_ids)
    tasks = list(Task.objects.filter(assignments__in=votes).distinct().select_related("post__project"))
    votes.delete()
    for task in tasks:
        item = read_item(task.post)
        _forget_decision(item, item.tasks[task.pk])
        settle_post(item)
        if not item.post.decided_at:
            _drop_untouched_mentions(item.post)


def undo_links(link_ids: Iterable[Any]) -> None:
    for link in Link.objects.current().filter(pk__in=link_ids).select_related("mention__post__project"):
        unlink(link)
        settle_mention(read_item(link.mention.post, link.mention_id))


def hold_back_again(project: Project, post_ids: Iterable[int]) -> None:
    """Make copies of posts that an import put before people, unless they have had answers or admins' attention."""
    touched = Q(assignments__answer__isnull=False) | ~Q(reason="") | Q(state=TaskState.CHECK)
    for post in project.posts.filter(pk__in=post_ids, decided_at=None):
        originals = project.posts.filter(copy_key=post.copy_key, event=post.event_id, is_copy=False)
        if originals.exclude(pk=post.pk).exists() and not post.tasks.filter(touched).exists():
            post.tasks.filter(mention=None).delete()
            post.is_copy = True
            post.save(update_fields=["is_copy"])


def delete_posts(project: Project, post_ids: list[int]) -> None:
    """Delete the posts with all the work on them. A copy that was kept from people takes the place of one that goes."""
    posts = Post.objects.filter(pk__in=post_ids)
    served_groups = set(posts.filter(is_copy=False).values_list("copy_key", "event"))
    posts.delete()

    with_same_text = project.posts.filter(copy_key__in={copy_key for copy_key, _event in served_groups})
    groups_left = with_same_text.values_list("copy_key", "event").distinct()
    successors = []
    for copy_key, event in served_groups.intersection(groups_left):
        first = project.posts.filter(copy_key=copy_key, event=event).order_by("is_copy", "pk")[0]
        if first.is_copy:
            successors.append(first)
    Post.objects.filter(pk__in=[post.pk for post in successors]).update(is_copy=False)
    queue_posts(project, successors)


def _forget_decision(item: Item, task: Task) -> None:
    """The imported annotations completed the task, unless it has also lost an answer that was set aside."""
    if not any(assignment.is_set_aside for assignment in item.assignments_on(task)):
        task.decided_before = False
        task.disputes = ""
    if task.reason != Reason.PILOT:
        task.rank = label_rank(item.post.project, item.post)
    task.save(update_fields=["decided_before", "disputes", "rank"])


def _drop_untouched_mentions(post: Post) -> None:
    """A mention that nobody has worked on goes with the annotations that made it."""
    worked_on = Q(tasks__assignments__answer__isnull=False) | Q(links__isnull=False) | Q(made_by=Mention.CORRECTION)
    kept = [mention.span for mention in post.mentions.current().filter(worked_on)]
    set_mentions(post, all_mentions(post), kept, Post.DecidedBy.IMPORT)
