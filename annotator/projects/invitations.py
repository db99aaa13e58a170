"""Inviting someone who has an account.

Joining takes both the account and a link that the admin sends to the person they mean. So a newcomer
never gets a namesake's account, and the namesake never gets the project.
"""

import secrets
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from annotator.projects import services
from annotator.projects.access import log
from annotator.projects.account_models import Invitation
from annotator.projects.authority import projects_run_by
from annotator.projects.models import Member, User
from annotator.projects.tokens import LINK_LIFE, digest, void_links


def new_invitation_path(admin: Member, user: User, terms: dict[str, Any]) -> str:
    """`terms` are the roles, countries and languages. An earlier invitation to the project stops working."""
    secret = secrets.token_urlsafe(32)
    fields = {"made_by": admin.user, "terms": terms, "digest": digest(secret), "expires_at": timezone.now() + LINK_LIFE}
    Invitation.objects.update_or_create(project=admin.project, user=user, defaults=fields)
    return f"/invitation/{secret}/"


def _open_invitation(secret: str) -> Invitation | None:
    invitations = Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
    invitation = invitations.select_related("project", "user", "made_by").first()
    if invitation and invitation.project_id in projects_run_by(invitation.made_by):
        return invitation
    return None


@transaction.atomic
def _accept(invitation: Invitation) -> None:
    deleted, _counts = invitation.delete()
    if not deleted:  # It was accepted in another tab, or withdrawn.
        return
    member = services.add_member(invitation.project, invitation.user.username, **invitation.terms)
    void_links(invitation.user)
    log(member, f"Accepted an invitation as {', '.join(member.roles)}")


@never_cache
def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = _open_invitation(secret)
    if invitation is None:
        if request.method == "POST" and request.user.is_authenticated:  # most likely a second click
            return redirect("projects")
        return render(request, "projects/invitation.html", status=410)
    is_theirs = request.user.pk == invitation.user_id
    if request.method != "POST" or not is_theirs:
        return render(request, "projects/invitation.html", {"invitation": invitation, "is_theirs": is_theirs})
    if "decline" in request.POST:
        invitation.delete()
        messages.info(request, _("You declined the invitation."))
        return redirect("projects")
    _accept(invitation)
    return redirect("project", invitation.project.slug)
