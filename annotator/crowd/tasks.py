from typing import Any

from annotator.crowd.models import SetAside
from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.learning.triggers import forget
from annotator.workflow.setting_aside import answers_set_aside, put_back, take_out


def set_aside(job: Job) -> dict[str, Any]:
    """Brings a person's votes in line with what the admin last asked for, whichever way that is."""
    member = job.project.members.get(pk=job.args["member"])
    is_set_aside = SetAside.objects.filter(member=member).exists()
    # Later stages are taken out first, and put back last.
    if is_set_aside:
        answers = member.assignments.votes().order_by("-task").select_related("task")
        change, doing = take_out, "Setting aside"
    else:
        answers = answers_set_aside(member).order_by("task").select_related("task")  # type: ignore[assignment]
        change, doing = put_back, "Restoring"

    tasks = [answer.task for answer in answers.only("task", "member")]
    for done, task in enumerate(tasks):
        if done % 50 == 0:
            job.report(done, len(tasks), f"{doing} {member}’s answers")
        change(member, task)

    left_out = answers_set_aside(member).count()
    if is_set_aside and left_out:
        forget(job.project, set(answers_set_aside(member).values_list("task__post", flat=True)))
    else:
        start("suggest", job.project)
    return {"answers": len(tasks), "left_out": left_out}
