"""The one way in to a project, for pages and API views alike."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase

from annotator.projects.models import LogEntry, Member

if TYPE_CHECKING:  # Commands import this, and the REST framework takes them a sixth of their time.
    from rest_framework.request import Request

View = Callable[..., HttpResponseBase]


def member_of(request: "HttpRequest | Request", slug: str, *roles: str) -> Member:
    """An outsider gets 404, so that a project's name does not leak; a member with none of the roles gets 403."""
    memberships = Member.objects.select_related("project")
    try:
        member = memberships.get(project__slug=slug, user=request.user.pk or 0, removed=False)
    except Member.DoesNotExist:
        raise Http404 from None
    if roles and not member.has_role(*roles):
        raise PermissionDenied(f"This needs the role {' or '.join(roles)}.")
    return member


def project_page(*roles: str) -> Callable[[View], View]:
    """Turns `view(request, member, ...)` into a page under `<slug>`, whose templates get `member` and `project`."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def page(request: Any, slug: str, **kwargs: Any) -> HttpResponseBase:
            request.member = member_of(request, slug, *roles)
            return view(request, request.member, **kwargs)

        return page

    return decorate


def page_context(request: HttpRequest) -> dict[str, Any]:
    member = getattr(request, "member", None)
    if member is None:
        return {}
    return {"member": member, "project": member.project, "for_workers": member.kind == Member.Kind.CROWD}


def log(actor: Member, action: str) -> None:
    LogEntry.objects.create(project=actor.project, actor=actor, action=action)
