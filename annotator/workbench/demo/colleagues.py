from annotator.gazetteer.search import search
from annotator.projects.models import Event, Member, Project
from annotator.workbench.demo.script import script
from annotator.workflow.answers import annotation, submit
from annotator.workflow.models import Task
from annotator.workflow.phases import Judgement
from annotator.workflow.stages import Stage

# The second colleague takes these for their better-known namesakes abroad.
MISTAKEN = ("Paris", "طرابلس")


def keep_company(task: Task) -> Task:
    """Whoever answers first in the demo need not wait for anyone else. Returns the task as that leaves it."""
    if not task.is_open:
        return task
    taken = task.assignments.exclude(slot=None).count()
    return colleagues_answer(task, task.slots - taken)


def colleagues_answer(task: Task, count: int) -> Task:
    scripted = script().get(task.post.external_id)
    if scripted is None or scripted.text != task.post.text:
        return task
    colleagues = list(enumerate(task.project.members.filter(kind=Member.Kind.SIMULATED)))
    # The first two give phase 1's judgements, so phase 2 is the last one's.
    answering = colleagues[-1:] if task.stage == Stage.LINK2 else colleagues[:count]
    for number, colleague in answering:
        if task.mention:
            answer = dict(_judgement(task.project, task.mention.text, task.post.event, number))
        else:
            types = task.project.types_by_code
            answer = annotation(span for span in scripted.annotations[number] if span.type in types)
        task = submit(task, colleague, answer).assignment.task
    return task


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
