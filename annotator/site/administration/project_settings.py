"""The Settings page, and what follows from a change to it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.database import has_more_than
from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.posts.windows import WINDOW
from annotator.projects.access import project_page
from annotator.projects.forms import SettingsForm
from annotator.projects.models import Member, Project, Role
from annotator.projects.views import save_form
from annotator.workflow.slots import resize_new_tasks


@project_page(Role.ADMIN)
def settings_page(request: HttpRequest, member: Member) -> HttpResponse:
    # A copy, as a form that is not valid leaves its values on the instance, and the page shows the project's name.
    project = Project.objects.get(pk=member.project_id)
    form = SettingsForm(request.POST or None, instance=project)
    if not form.is_valid():
        return render(request, "projects/settings.html", {"form": form})
    save_form(request, member, form)
    if "order" in form.changed_data:
        start("reorder", project)
    if "annotators" in form.changed_data:
        if has_more_than(project.posts.all(), WINDOW):
            start("slots", project)
        else:
            resize_new_tasks(project)
    return redirect("settings", project.slug)


def run_resize(job: Job) -> dict[str, Any]:
    return {"posts": resize_new_tasks(job.project, job.report)}
