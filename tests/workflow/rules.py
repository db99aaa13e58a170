"""The workflow's rules, as checks on the whole database. They are written apart from the code that keeps them."""

from collections import Counter, defaultdict
from itertools import combinations
from types import SimpleNamespace

from django.utils import timezone

from annotator.posts.models import Mention, Post
from annotator.projects.models import Event, Member, Project
from annotator.workflow.models import Assignment, Link, Task
from annotator.workflow.stranded import stranded
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import Span

OPEN = ("new", "started", "full")
ROLES = {"label": "annotator", "review": "meta", "link1": "annotator", "link2": "meta", "link3": "expert"}


def rows(model):
    return [SimpleNamespace(**row) for row in model.objects.order_by("pk").values()]


class World:
    """Every row that the workflow keeps, read at one moment and joined up."""

    def __init__(self):
        self.posts = {post.id: post for post in rows(Post)}
        self.mentions = {mention.id: mention for mention in rows(Mention)}
        self.tasks = {task.id: task for task in rows(Task)}
        self.assignments = rows(Assignment)
        self.members = {member.id: member for member in rows(Member)}
        self.countries = dict(Event.objects.values_list("pk", "countries"))
        self.project = Project.objects.get()
        self.history = defaultdict(list)  # from an item, as (post, mention), to its tasks
        for post in self.posts.values():
            post.mentions = []
        for mention in self.mentions.values():
            mention.span = Span(mention.start, mention.end, mention.type)
            mention.link = None
            self.posts[mention.post_id].mentions.append(mention)
        for link in rows(Link):
            if not link.retired_at:
                self.mentions[link.mention_id].link = link
        for task in self.tasks.values():
            task.assignments, task.votes = [], []
            if task.state != "check":
                self.history[task.post_id, task.mention_id].append(task)
        for assignment in self.assignments:
            task = self.tasks[assignment.task_id]
            task.assignments.append(assignment)
            if assignment.state == "submitted" and assignment.slot is not None:
                task.votes.append(assignment)

    def __str__(self):
        lines = []
        for task in self.tasks.values():
            lines.append(f"post {task.post_id}, mention {task.mention_id}, task {task.id}: {task.stage} {task.state}")
            lines.append(f"  round {task.round}, {task.slots} slots, {task.reason}")
            for each in task.assignments:
                lines.append(f"  member {each.member_id}, slot {each.slot}: {each.answer and essence(each.answer)}")
        return "\n".join(lines)

    def waiting(self, post, mention=None):
        return [task for task in self.history[post, mention] if task.state in OPEN]

    def deciding(self, post, mention=None):
        """The last task with a vote since the item was started or reopened."""
        deciding = None
        for task in self.history[post, mention]:
            if task.stage in ("label", "link1") or task.reason == "reopened":
                deciding = None
            if task.votes:
                deciding = task
        return deciding

    def wanting(self):
        """The open tasks that have a free or expired slot."""
        now = timezone.now()
        for task in self.tasks.values():
            live = [each for each in task.assignments if each.state == "leased" and each.expires_at > now]
            if task.state in OPEN and len(task.votes) + len(live) < task.slots:
                yield task

    def takers(self, task):
        team = [each for each in self.members.values() if each.kind == "team" and not (each.removed or each.paused)]
        return [member.id for member in team if _may_take(self, member, task)]

    def outcome(self):
        """What people can see of the project's state. An action and its undo leave this as it was."""
        seen = {"votes": {vote.id: vote.answer for task in self.tasks.values() for vote in task.votes}}
        for post in self.posts.values():
            seen[post.id] = (post.decided_by, post.is_copy, self._queue(post.id, None))
            for mention in current(post) if post.decided_at else []:
                link = mention.link and (mention.link.id, mention.link.toponym_id)
                seen[post.id, mention.id] = (mention.span, link, self._queue(post.id, mention.id))
        return seen

    def _queue(self, post, mention):
        return [(task.id, task.stage, task.reason) for task in self.waiting(post, mention)]


def current(post):
    return [mention for mention in post.mentions if not mention.retired_at]


def essence(answer):
    if "spans" in answer:
        return answer["spans"]
    if answer["correction"]:
        return answer["correction"]["spans"]
    return answer["toponym"] and answer["toponym"]["id"]


def check(world, before, acknowledged, set_aside):
    for task in world.tasks.values():
        _slots(task, set_aside)
    for post in world.posts.values():
        is_wanted = not post.decided_at and not post.is_copy
        assert len(world.waiting(post.id)) == is_wanted, "a post is decided, is a copy, or waits, once"
        _labels(world, post)
        _links(world, post)
        if post.id in before.posts:
            _corrections_stand(before.posts[post.id], post)
    stored = {}
    for assignment in world.assignments:
        if assignment.state == "submitted" and world.members[assignment.member_id].kind != "imported":
            stored[assignment.id] = essence(assignment.answer)
    assert stored == acknowledged, "what is stored is what was acknowledged"
    _nothing_is_stuck_unseen(world)


def check_blindness(world, member):
    seen = visible_answers(member).exclude(member=member).values_list("task__post", "task__mention")
    assert not any(world.waiting(*item) for item in seen), "nobody sees another's answer on an open item"


def _slots(task, set_aside):
    if task.state == "check":
        assert all(assignment.slot is None for assignment in task.assignments), "a check takes no slot"
        return
    leases = [assignment for assignment in task.assignments if assignment.state == "leased"]
    held = [*leases, *task.votes]
    assert len({each.slot for each in held} & set(range(task.slots))) == len(held), "each holds a slot of their own"
    assert all(each.slot is None for each in task.assignments if each not in held)
    assert not any(each.member_id in set_aside for each in held), "a set-aside answer does not count"
    if task.state in OPEN:
        assert (task.state == "full") == (len(held) == task.slots)
        assert len(task.votes) < task.slots, "the last answer decides in the same step"
    else:
        assert not leases, "no lease outlives its task"


def _labels(world, post):
    """A decided post's mentions are what its deciding answers say, apart from corrections."""
    mentions = current(post)
    assert not any(a.span.overlaps(b.span) for a, b in combinations(mentions, 2)), "mentions never overlap"
    task = world.deciding(post.id)
    if not post.decided_at:
        return
    assert post.decided_by == ({"label": "consensus", "review": "review"}[task.stage] if task else "import")
    if task is None:
        return
    assert 2 * len(task.votes) > task.slots
    marked = Counter(Span(**span) for vote in task.votes for span in vote.answer["spans"])
    majority = {span for span, count in marked.items() if 2 * count > len(task.votes)}
    corrected = [each.span for each in post.mentions if "correction" in (each.made_by, each.retired_by)]
    for mention in mentions:
        assert mention.span in majority or mention.made_by == "correction", "nobody's mention is invented"
    for span in majority - {mention.span for mention in mentions}:
        assert any(map(span.overlaps, corrected)), "only a correction overrules the annotators"


def _links(world, post):
    for mention in post.mentions:
        waiting = world.waiting(post.id, mention.id)
        assert bool(mention.link) + len(waiting) == (not mention.retired_at), "a mention is linked or waits, once"
        task = world.deciding(post.id, mention.id)
        if waiting and task:
            assert waiting[0].id >= task.id, "a later phase's answer stands"
        if mention.link and mention.link.phase != Link.IMPORTED:
            assert (task.stage, len(task.votes)) == (f"link{mention.link.phase}", task.slots)
            assert {essence(vote.answer) for vote in task.votes} == {mention.link.toponym_id or None}
            is_sure = all(vote.answer["confidence"] > 1 for vote in task.votes)
            assert mention.link.phase == 3 or (mention.link.toponym and is_sure)


def _corrections_stand(before, post):
    """Only a reviewer or another correction undoes a correction."""
    was_current = {mention.id for mention in current(before)}
    dropped = [mention.span for mention in before.mentions if mention.retired_by == "correction"]
    for mention in post.mentions:
        if mention.id in was_current and mention.retired_at and mention.made_by == "correction":
            assert mention.retired_by in ("correction", "review"), "a corrected mention vanished"
        is_new = mention.id not in was_current and not mention.retired_at
        if is_new and mention.made_by != "correction" and post.decided_by == "consensus":
            assert not any(map(mention.span.overlaps, dropped)), "a dropped mention came back"


def _nothing_is_stuck_unseen(world):
    unserved = defaultdict(set)
    for task in world.wanting():
        if not world.takers(task):
            unserved[task.stage].add(task.id)
    for stage, tasks in unserved.items():
        listed = stranded(world.project, stage).values_list("pk", flat=True)
        assert tasks == set(listed), "what nobody can take is listed as stuck"


def _may_take(world, member, task):
    knows_country = not member.countries or set(member.countries) & set(world.countries[task.event_id])
    if ROLES[task.stage] not in member.roles or not knows_country or task.lang not in (member.languages or [task.lang]):
        return False
    for other in world.history[task.post_id, task.mention_id]:
        for own in (each for each in other.assignments if each.member_id == member.id):
            if other is task and own.state in ("submitted", "skipped"):
                return False
            is_later_stage = task.stage not in ("label", "link1")
            is_same_round = other.round == task.round and other.stage != task.stage
            if own.answer and is_later_stage and is_same_round and not world.project.small_team:
                return False
    return True
