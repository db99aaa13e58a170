"""Taking one answer out of an item's votes, and putting it back. The answer itself is never touched."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.assignments.answers import decide
from annotator.assignments.leases import lock, take_slot
from annotator.assignments.models import NEXT_STAGE, Assignment, Reason, Stage, Task, TaskState
from annotator.assignments.queue import close, count_slots
from annotator.labeling.services import reopen_post
from annotator.linking.models import Link
from annotator.linking.services import retire
from annotator.posts.mentions import undecide_post
from annotator.posts.models import Post
from annotator.projects.models import Member

State = Assignment.State


def answers_set_aside(member: Member) -> QuerySet[Assignment]:
    return member.assignments.filter(state=State.SUBMITTED, slot=None).exclude(task__state=TaskState.CHECK)


@transaction.atomic
def take_out(vote: Assignment) -> None:
    """The item goes back to its queue for one more answer, unless its outcome does not rest on this one."""
    task = vote.task
    lock(task, vote.member.project)
    if not Assignment.objects.votes().filter(pk=vote.pk).update(slot=None):
        return
    if task.is_open:
        count_slots(task, task.slots_taken())
    elif _corrected_the_mention(vote):
        _review(task.post)
    elif _is_last_word(task):
        if _others_suffice(task):
            Task.objects.filter(pk=task.pk).update(state=TaskState.SEALED)
        elif task.reason == Reason.PILOT:  # The members have compared their answers, so none can give a blind one.
            _review(task.post)
        else:
            _queue_again(task)


@transaction.atomic
def put_back(vote: Assignment) -> bool:
    """False where someone else has taken the slot meanwhile."""
    task, row = vote.task, Assignment.objects.filter(pk=vote.pk)
    lock(task, vote.member.project)
    if not task.is_open:
        free = set(range(task.slots)) - set(task.assignments.values_list("slot", flat=True))
        return bool(free and row.filter(slot=None).update(slot=min(free)))
    if not take_slot(task, vote.member):
        return False
    row.update(state=State.SUBMITTED, leased_at=vote.leased_at, expires_at=vote.expires_at)
    decide(task)
    return True


def _later(task: Task) -> QuerySet[Task]:
    return task.on_same_item().filter(pk__gt=task.pk).exclude(state=TaskState.CHECK)


def _corrected_the_mention(vote: Assignment) -> bool:
    task = vote.task
    if not (vote.answer or {}).get("correction") or task.state == TaskState.WITHDRAWN:
        return False
    return not _later(task).filter(round=task.round, stage=NEXT_STAGE.get(task.stage, "")).exists()


def _is_last_word(task: Task) -> bool:
    """Whether the item still hangs on this task: nobody has decided, reopened, imported or replaced it since."""
    since = _later(task).exclude(state=TaskState.WITHDRAWN)
    if task.state == TaskState.WITHDRAWN or Assignment.objects.votes().filter(task__in=since).exists():
        return False
    if any(later.round > task.round or later.reason == Reason.REOPENED for later in since):
        return False
    if task.mention is None:
        return task.post.decided_by != Post.DecidedBy.IMPORT
    task.mention.refresh_from_db(fields=["retired_at"])
    return not task.mention.retired_at and not task.mention.links.current().filter(phase=Link.IMPORTED).exists()


def _others_suffice(task: Task) -> bool:
    """A majority who agree in everything decide a post, whatever the missing annotator would say."""
    answers = list(task.assignments.votes().values_list("answer", flat=True))
    agreed = len(answers) > task.slots / 2 and all(answer == answers[0] for answer in answers)
    return agreed and task.stage == Stage.LABEL and task.post.decided_by == Post.DecidedBy.CONSENSUS


def _queue_again(task: Task) -> None:
    close(_later(task))
    if task.mention:
        retire(task.mention.links.all())
    elif task.post.decided_at:
        undecide_post(task.post)
    task.state, task.reason, task.closed_at = TaskState.STARTED, Reason.SET_ASIDE, None
    task.save(update_fields=["state", "reason", "closed_at"])


def _review(post: Post) -> None:
    if post.decided_at:
        reopen_post(post)
