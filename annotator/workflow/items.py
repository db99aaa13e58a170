"""An item is a post or a mention. This locks one, and reads its tasks and their assignments."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import QuerySet

from annotator.database import lock_row
from annotator.joined_rows import JoinedRows
from annotator.posts.models import Mention, Post
from annotator.projects.models import Event, Project
from annotator.workflow.models import Assignment, Reason, Task, TaskState

_ITEM_ROWS = JoinedRows(
    """posts_post post
    JOIN projects_event event ON event.id = post.event_id
    JOIN workflow_task task ON task.post_id = post.id
    LEFT JOIN posts_mention mention ON mention.id = task.mention_id
    LEFT JOIN workflow_assignment assignment ON assignment.task_id = task.id""",
    post=Post,
    event=Event,
    mention=Mention,
    task=Task,
    assignment=Assignment,
)


@dataclass
class Item:
    """It stays true while the post's lock is held, as whoever changes a task or an assignment changes these objects."""

    post: Post
    mention: Mention | None
    tasks: dict[int, Task] = field(default_factory=dict)  # by id, oldest first
    assignments: list[Assignment] = field(default_factory=list)

    def add_task(self, task: Task) -> None:
        task.project = self.post.project
        task.post = self.post
        task.mention = self.mention
        self.tasks[task.pk] = task

    def add_assignment(self, assignment: Assignment) -> None:
        assignment.task = self.tasks[assignment.task_id]
        self.assignments.append(assignment)

    def current_tasks(self) -> list[Task]:
        """The tasks since the item was last started or reopened, oldest first."""
        current: list[Task] = []
        for task in self.tasks.values():
            if task.is_check:
                continue
            if starts_afresh(task):
                current = []
            current.append(task)
        return current

    def deciding_task(self) -> Task:
        """The task that the item depends on. A later stage's answer stands, whatever happens at an earlier one."""
        tasks = self.current_tasks()
        for task in reversed(tasks):
            if self.votes_on(task):
                return task
        return tasks[0]

    def was_stranded(self, task: Task) -> bool:
        """Whether the item left the task without all its answers, because nobody was left to give them."""
        for later in self.current_tasks():
            if later.pk > task.pk and later.reason == Reason.STRANDED and later.state != TaskState.WITHDRAWN:
                return True
        return False

    def assignments_on(self, task: Task) -> list[Assignment]:
        return [assignment for assignment in self.assignments if assignment.task_id == task.pk]

    def assignment_of(self, member_id: int, task: Task) -> Assignment | None:
        for assignment in self.assignments_on(task):
            if assignment.member_id == member_id:
                return assignment
        return None

    def votes_on(self, task: Task) -> list[Assignment]:
        votes = [assignment for assignment in self.assignments_on(task) if assignment.is_vote]
        return sorted(votes, key=lambda vote: vote.slot or 0)

    def leases_on(self, task: Task) -> list[Assignment]:
        """The one that expires first comes first."""
        leases = [assignment for assignment in self.assignments_on(task) if assignment.is_lease]
        return sorted(leases, key=lambda lease: lease.expires_at)

    def free_slots(self, task: Task) -> list[int]:
        taken = {assignment.slot for assignment in self.assignments_on(task)}
        return [slot for slot in range(task.slots) if slot not in taken]


def starts_afresh(task: Task) -> bool:
    """Whether the task owes nothing to the item's earlier tasks."""
    return task.rules.blind or task.reason == Reason.REOPENED


def lock_item_of(task: Task, project: Project) -> Item | None:
    """Lock a task's item and read it afresh. None if an admin has deleted the post.

    Of the item's check questions, only this task is read, if it is one.
    """
    lock_row(Post, task.post_id)
    on_item = "task.mention_id IS NULL" if task.mention_id is None else f"task.mention_id = {task.mention_id:d}"
    where = f"post.id = %s AND {on_item} AND (task.state <> 'check' OR task.id = %s) ORDER BY task.id"
    rows = _ITEM_ROWS.fetch(where, [task.post_id, task.pk])
    if not rows:
        return None
    post, mention = rows[0]["post"], rows[0]["mention"]
    post.project = project
    post.event = rows[0]["event"]
    if mention:
        mention.post = post
    item = Item(post, mention)
    for row in rows:
        if row["task"].pk not in item.tasks:
            item.add_task(row["task"])
        if row["assignment"]:
            item.add_assignment(row["assignment"])
    return item


def read_item(post: Post, mention_id: int | None = None) -> Item:
    """For a post that the caller has locked and read already."""
    mention = post.mentions.get(pk=mention_id) if mention_id else None
    item = Item(post, mention)
    _fill({post.pk: item}, Task.objects.filter(post=post.pk, mention=mention_id))
    return item


def read_post_items(project: Project, post_ids: Collection[int]) -> dict[int, Item]:
    """The items of many locked posts, by id."""
    items = {post.pk: Item(post, None) for post in project.posts.filter(pk__in=post_ids)}
    _fill(items, Task.objects.filter(post__in=post_ids, mention=None))
    return items


def _fill(items: dict[int, Item], tasks: QuerySet[Task]) -> None:
    for task in tasks.exclude(state=TaskState.CHECK).order_by("pk").prefetch_related("assignments"):
        item = items[task.post_id]
        item.add_task(task)
        for assignment in task.assignments.all():
            item.add_assignment(assignment)
