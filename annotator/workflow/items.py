"""An item is a post or a mention. This locks one, and reads its tasks and their assignments."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import FilteredRelation, Q, QuerySet

from annotator.posts.locks import lock_posts
from annotator.posts.models import Mention, Post
from annotator.projects.models import Project
from annotator.workflow.models import Assignment, Reason, Task, TaskState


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
    """Lock a task's item and read it afresh. None if an admin has deleted the post."""
    for post in lock_posts([task.post_id]):
        post.project = project
        return read_item(post, task.mention_id, task.pk)
    return None


def read_item(post: Post, mention_id: int | None = None, check_id: int | None = None) -> Item:
    """The caller holds the post's lock. Of the item's check questions, only the task `check_id` is read."""
    mention = Mention.objects.get(pk=mention_id) if mention_id else None
    if mention:
        mention.post = post
    item = Item(post, mention)
    tasks = Task.objects.filter(~Q(state=TaskState.CHECK) | Q(pk=check_id), post=post.pk, mention=mention_id)
    _fill({post.pk: item}, tasks)
    return item


def read_post_items(project: Project, post_ids: Collection[int]) -> dict[int, Item]:
    """The items of many locked posts, by id."""
    items = {post.pk: Item(post, None) for post in project.posts.filter(pk__in=post_ids)}
    _fill(items, Task.objects.filter(post__in=post_ids, mention=None).exclude(state=TaskState.CHECK))
    return items


def _fill(items: dict[int, Item], tasks: QuerySet[Task]) -> None:
    # One query reads both tables. It gives a task once for each of its assignments, and once if it has none.
    rows = tasks.annotate(assignment=FilteredRelation("assignments")).select_related("assignment")  # type: ignore[misc]
    for row in rows.order_by("pk"):
        item = items[row.post_id]
        if row.pk not in item.tasks:
            item.add_task(row)
        assignment = getattr(row, "assignment", None)
        if assignment:
            assignment.task = item.tasks[row.pk]
            item.assignments.append(assignment)
