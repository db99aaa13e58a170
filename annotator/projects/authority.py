"""Who may act for whom."""

from annotator.projects.models import Member, Role, User


def may_sign_in_as(admin: Member, user: User) -> bool:
    """A sign-in link opens the whole account, so an admin gets one only for an account that reaches no further."""
    own = [m.project_id for m in Member.objects.filter(user=admin.user, removed=False) if m.has_role(Role.ADMIN)]
    return not user.is_superuser and not user.memberships.exclude(project__in=own).exists()


def may_create_projects(user: User) -> bool:
    return user.is_superuser or any(m.has_role(Role.ADMIN) for m in user.memberships.filter(removed=False))
