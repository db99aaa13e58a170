"""The one way in to an assignment."""

from collections.abc import Sequence
from typing import cast

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from rest_framework.request import Request

from annotator.joined_rows import JoinedRows
from annotator.posts.models import Mention, Post
from annotator.projects.models import Member, Project
from annotator.workflow.models import Assignment, Task
from annotator.workflow.stages import may_work_at

MAX_ID = 2**63 - 1
_ASSIGNMENT_ROWS = JoinedRows(
    """workflow_assignment assignment
    JOIN projects_member member ON member.id = assignment.member_id
    JOIN projects_project project ON project.id = member.project_id
    JOIN workflow_task task ON task.id = assignment.task_id
    JOIN posts_post post ON post.id = task.post_id
    LEFT JOIN posts_mention mention ON mention.id = task.mention_id""",
    assignment=Assignment,
    member=Member,
    project=Project,
    task=Task,
    post=Post,
    mention=Mention,
)


def own_assignment(request: HttpRequest | Request, pk: int, stages: Sequence[str]) -> Assignment:
    """The signed-in person's assignment at one of these stages, with its member, project, task, post and mention."""
    where = "assignment.id = %s AND member.user_id = %s AND NOT member.removed"
    rows = _ASSIGNMENT_ROWS.fetch(where, [pk, request.user.pk]) if pk <= MAX_ID else []
    if not rows or rows[0]["task"].stage not in stages:
        raise Http404
    [row] = rows
    assignment = row["assignment"]
    task = row["task"]
    assignment.task = task
    assignment.member = row["member"]
    task.post = row["post"]
    task.mention = row["mention"]
    task.project = task.post.project = assignment.member.project = row["project"]
    if not may_work_at(assignment.member, task.stage):
        raise PermissionDenied(f"This needs the role {task.rules.role}.")
    return cast(Assignment, assignment)
