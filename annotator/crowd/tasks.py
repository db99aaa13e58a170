from typing import Any

from annotator.crowd.models import SetAside
from annotator.crowd.recounting import answers_set_aside, put_back, take_out
from annotator.jobs.models import Job
from annotator.jobs.services import handler, start
from annotator.learning.waking import forget


@handler("set_aside")
def set_aside(job: Job) -> dict[str, Any]:
    """Brings a person's votes in line with what the admin last asked for, whichever way that is."""
    member = job.project.members.get(pk=job.args["member"])
    aside = SetAside.objects.filter(member=member).exists()
    answers = member.assignments.votes() if aside else answers_set_aside(member)
    # Later stages are taken out first, and put back last.
    ids = list(answers.order_by("-task" if aside else "task").values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        if done % 50 == 0:
            job.report(done, len(ids), f"{'Setting aside' if aside else 'Restoring'} {member}’s answers")
        vote = member.assignments.select_related("task__mention").get(pk=pk)
        take_out(vote) if aside else put_back(vote)
    if aside and answers_set_aside(member).exists():
        forget(job.project)
    else:
        start("suggest", job.project)
    return {"answers": len(ids), "left_out": answers_set_aside(member).count()}
