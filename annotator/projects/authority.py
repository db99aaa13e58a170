"""Who may act for whom.

An account joins a project only when it is made for that project, when its holder accepts an
invitation, or by the operator's command. So its memberships say whose it is to look after.
"""

import re

from annotator.projects.models import Member, Role, User


def projects_run_by(user: User) -> set[int]:
    memberships = user.memberships.filter(removed=False)
    return {member.project_id for member in memberships if member.has_role(Role.ADMIN)}


def may_act_for(maker: User, user: User) -> bool:
    """A sign-in link opens the whole account, so its maker must run every project that the account is in.

    This is asked when a link is made, and again when it is used.
    """
    if not maker.is_active or user.is_superuser:
        return False
    if maker.is_superuser:
        return True
    theirs = set(user.memberships.filter(removed=False).values_list("project", flat=True))
    return bool(theirs) and theirs <= projects_run_by(maker)


def may_sign_in_as(admin: Member, user: User) -> bool:
    """Not as oneself, as a link would then be a way round giving one's old password."""
    return admin.user is not None and admin.user != user and may_act_for(admin.user, user)


def may_bring_back(admin: Member, user: User) -> bool:
    """A removed member is not asked again if their account has only ever been in this admin's projects."""
    if admin.user is None or user.is_superuser:
        return False
    return not user.memberships.exclude(project__in=projects_run_by(admin.user)).exists()


def may_create_projects(user: User) -> bool:
    return user.is_superuser or bool(projects_run_by(user))


def account_named(name: str) -> User | None:
    """Letter case does not matter, in any alphabet."""
    name = User.normalize_username(name)
    # SQLite's `iexact` knows the case of ASCII letters only.
    alike = User.objects.filter(username__iregex=f"^{re.escape(name)}$")
    return User.objects.filter(username=name).first() or alike.order_by("pk").first()
