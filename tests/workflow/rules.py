"""The workflow's rules, as checks on the whole database. They are written apart from the code that keeps them."""

from collections import Counter
from itertools import combinations

from annotator.assignments.visibility import visible_answers

OPEN = ("new", "started", "full")


def check(project, acknowledged):
    posts = project.posts.prefetch_related("tasks__assignments", "mentions__links")
    stored, open_items = {}, set()
    for post in posts:
        tasks = sorted(post.tasks.all(), key=lambda task: task.pk)
        for task in tasks:
            _slots(task)
            stored |= {a.pk: a.answer for a in task.assignments.all() if a.state == "submitted"}
        waiting = Counter(task.mention_id for task in tasks if task.state in OPEN)
        open_items |= {(post.pk, mention) for mention in waiting}
        assert waiting[None] == (0 if post.decided_at else 1), "a post is decided or waits in exactly one queue"
        _mentions(post, waiting, tasks)
        _consensus(post, [task for task in tasks if not task.mention_id and task.state != "withdrawn"])
    assert {pk: _essence(answer) for pk, answer in stored.items()} == acknowledged, "stored is what was acknowledged"
    for member in project.members.filter(removed=False):
        seen = visible_answers(member).exclude(member=member).values_list("task__post", "task__mention")
        assert not open_items & set(seen), "nobody sees another's answer on an open item"


def _essence(answer):
    if "spans" in answer:
        return answer["spans"]
    return answer["correction"]["spans"] if answer["correction"] else answer["toponym"] and answer["toponym"]["id"]


def _votes(task):
    return [a.answer for a in task.assignments.all() if a.state == "submitted"]


def _slots(task):
    held = [a for a in task.assignments.all() if a.state in ("leased", "submitted")]
    assert len({a.slot for a in held} & set(range(task.slots))) == len(held), "each holds a slot of their own"
    assert all(a.slot is None for a in task.assignments.all() if a not in held)
    if task.state in OPEN:
        assert (task.state == "full") == (len(held) == task.slots)
        assert len(_votes(task)) < task.slots, "the last answer decides in the same step"
    else:
        assert len(held) == len(_votes(task)), "no lease outlives its task"
        assert task.state != "done" or len(held) == task.slots


def _mentions(post, waiting, tasks):
    current = [mention for mention in post.mentions.all() if not mention.retired_at]
    assert not any(a.span.overlaps(b.span) for a, b in combinations(current, 2)), "mentions never overlap"
    for mention in post.mentions.all():
        links = [link for link in mention.links.all() if not link.retired_at]
        assert len(links) + waiting[mention.pk] == (mention in current), "a mention is linked or waits, once"
        for link in links:
            task = [task for task in tasks if task.mention_id == mention.pk and task.state != "withdrawn"][-1]
            assert task.stage == f"link{link.phase}"
            assert {_essence(vote) for vote in _votes(task)} == {link.toponym_id or None}
            assert link.phase == 3 or (link.toponym and all(vote["confidence"] > 1 for vote in _votes(task)))


def _consensus(post, tasks):
    corrected = any("correction" in (mention.made_by, mention.retired_by) for mention in post.mentions.all())
    if not post.decided_at or corrected:
        return
    answers = _votes(tasks[-1])
    marked = Counter((span["start"], span["end"], span["type"]) for answer in answers for span in answer["spans"])
    majority = {span for span, count in marked.items() if 2 * count > len(answers)}
    assert {mention.span for mention in post.mentions.all() if not mention.retired_at} == majority
