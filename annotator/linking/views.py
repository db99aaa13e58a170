from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect

from annotator.assignments.api import own_assignment
from annotator.assignments.models import PHASES
from annotator.assignments.pages import workbench
from annotator.linking.context import links_for
from annotator.linking.wording import CONTEXT_NAMES, LEVEL_NAMES
from annotator.projects.access import project_page
from annotator.projects.models import Member


@project_page()
def link(request: HttpRequest, member: Member) -> HttpResponse:
    return workbench(request, member, "linking/link.html", levels=LEVEL_NAMES, contexts=CONTEXT_NAMES)


@login_required
def post_link(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """The page has only the masked text of a link, which may no longer lead anywhere."""
    assignment = own_assignment(request, pk, list(PHASES))
    links = links_for(assignment.member, assignment.task.post)
    if number >= len(links):
        raise Http404
    url = links[number].raw
    return HttpResponseRedirect(url if url.lower().startswith("http") else f"https://{url}")
