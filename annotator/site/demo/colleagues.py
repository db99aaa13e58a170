from typing import Any

from django.dispatch import receiver

from annotator.assignments.answers import answered, submit
from annotator.assignments.models import Assignment, Stage, Task
from annotator.gazetteer.search import search
from annotator.labeling.services import annotation
from annotator.linking.phases import Judgement
from annotator.projects.models import Event, Member, Project
from annotator.site.demo.script import script

# The second colleague takes these for their better-known namesakes abroad.
MISTAKEN = ("Paris", "طرابلس")


@receiver(answered)
def _keep_company(assignment: Assignment, **_: Any) -> None:
    """Whoever answers first in the demo need not wait for anyone else."""
    task, member = assignment.task, assignment.member
    if member.project.is_demo and member.kind == Member.Kind.TEAM and task.is_open:
        colleagues_answer(task, task.slots - task.slots_taken())


def colleagues_answer(task: Task, count: int) -> None:
    scripted = script().get(task.post.external_id)
    if scripted is None or scripted.text != task.post.text:
        return
    colleagues = list(enumerate(task.project.members.filter(kind=Member.Kind.SIMULATED)))
    for number, colleague in colleagues[-1:] if task.stage == Stage.LINK2 else colleagues[:count]:
        if task.mention:
            submit(task, colleague, dict(_judgement(task.project, task.mention.text, task.post.event, number)))
        else:
            known = task.project.types_by_code
            submit(task, colleague, annotation(span for span in scripted.annotations[number] if span.type in known))


def _judgement(project: Project, name: str, event: Event, colleague: int) -> Judgement:
    mistaken = colleague == 1 and name in MISTAKEN
    found = search(project, name, event=None if mistaken else event, limit=1).toponyms
    return Judgement(
        toponym=found[0] if found else None,
        confidence=2 if mistaken else 3,
        keyword=name,
        comment="" if found else "Not in the gazetteer. It may need a pin.",
        features={"event": "no" if mistaken else "yes"},
        correction=None,
    )
