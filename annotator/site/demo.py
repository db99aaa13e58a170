"""The demo project, which the first run makes."""

from typing import Any

from django.db import transaction

from annotator.importing.running import import_rows
from annotator.projects.models import Event, Member, Role, User
from annotator.projects.services import add_member, create_project
from annotator.projects.typesets import type_set
from annotator.workbench.demo.colleagues import colleagues_answer
from annotator.workbench.demo.script import COLLEAGUES, script, script_file
from annotator.workflow.models import OPEN
from annotator.workflow.stages import Stage

SLUG = "demo"
GUEST = "demo-annotator"
ANSWERED_BY_COLLEAGUES = {
    Stage.LABEL: ("labelled", "linked", "passed"),
    Stage.LINK1: ("linked", "passed"),
    Stage.LINK2: ("passed",),
}


@transaction.atomic
def create_demo(visitor: User) -> None:
    # With every post in the pool, each shows what suggestions and group decisions can do.
    settings: dict[str, Any] = {
        "name": "Demo",
        "small_team": True,
        "control_share": 0,
        "order": "oldest",
        "is_demo": True,
    }
    project = create_project(SLUG, type_set("crisis"), **settings)
    add_member(project, visitor.username, Role.values)
    add_member(project, GUEST, [Role.ANNOTATOR])
    for event in script_file()["events"]:
        Event.objects.create(project=project, **{field: event[field] for field in ("name", "countries", "bbox")})
    for name in COLLEAGUES:
        Member.objects.create(project=project, name=f"{name} (simulated)", kind=Member.Kind.SIMULATED)
    import_rows(project, [{"id": id_, "text": post.text, "event": post.event} for id_, post in script().items()])
    # The colleagues have taken some posts part of the way, so that there is work for every role.
    for stage, scripted_stages in ANSWERED_BY_COLLEAGUES.items():
        for task in project.tasks.filter(stage=stage, state__in=OPEN).select_related("post"):
            if script()[task.post.external_id].stage in scripted_stages:
                colleagues_answer(task, task.slots)
