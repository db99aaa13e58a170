from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.dispatch import Signal
from django.utils.translation import gettext_noop

from annotator.projects.countries import country_codes
from annotator.projects.models import Event, Guidelines, Member, MentionType, Project, Role, User

# Sent with `member` once they are removed, or what they serve has changed.
member_changed = Signal()

STARTING_GUIDELINES = gettext_noop(
    "Mark every **name of a place** in the post, and give it a type.\n\n"
    "- Mark the whole name and nothing more: *Port Arthur*, not *Port* and not *in Port Arthur*.\n"
    "- Mark a town and its state apart: *Houston* and *Texas* in *Houston, Texas*.\n"
    "- In a hashtag, leave out the `#`.\n"
    "- In Arabic, leave out an attached preposition: **بيروت** in ببيروت.\n"
    "- Do not mark nationalities (*Greek*), organisations (*Houston Rockets*), storms (*Harvey*) or unnamed places "
    "(*the bridge*).\n\n"
    "When linking, choose the place that the writer meant, not the best known one of that name. "
    "Give confidence 1 if you are guessing: someone else will then look at it."
)


@transaction.atomic
def create_project(
    slug: str, types: list[MentionType], guidelines: str = STARTING_GUIDELINES, **fields: Any
) -> Project:
    project = Project(slug=slug, **{"name": slug, **fields})
    project.full_clean()
    if not 0 <= project.control_share <= 1:  # NaN passes the field's validators
        raise ValidationError({"control_share": "Give a number from 0 to 0.6."})
    project.save()
    for kind in types:
        kind.project = project
    MentionType.objects.bulk_create(types)
    set_guidelines(project, guidelines)
    return project


@transaction.atomic
def set_guidelines(project: Project, text: str) -> None:
    text = "\n".join(text.strip().splitlines())
    if project.guidelines.filter(version=project.guidelines_version, text=text).exists():
        return
    Project.objects.filter(pk=project.pk).update(guidelines_version=F("guidelines_version") + 1)
    project.refresh_from_db(fields=["guidelines_version"])
    Guidelines.objects.create(project=project, version=project.guidelines_version, text=text)


def event_named(project: Project, name: str, countries: Iterable[str] = ()) -> Event:
    """The event of that name, made if it is new, with these countries added."""
    codes = country_codes(countries)
    Event(name=name).clean_fields(exclude=["project"])
    event, _ = Event.objects.get_or_create(project=project, name=name)
    if set(codes) - set(event.countries):
        event.countries = sorted({*event.countries, *codes})
        event.save(update_fields=["countries"])
    return event


@transaction.atomic
def add_member(
    project: Project, username: str, roles: Iterable[str], countries: Iterable[str] = (), languages: Iterable[str] = ()
) -> Member:
    """Make the account if it is new. Someone who is a member already gains these roles, countries and languages."""
    if unknown := set(roles) - set(Role.values):
        raise ValidationError({"roles": f"{', '.join(unknown)} is not one of {', '.join(Role.values)}."})
    username = User.normalize_username(username)
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
        user.full_clean()
        user.save()
    member = Member.objects.filter(project=project, user=user).first() or Member(project=project, user=user)
    if member.removed:
        member.roles, member.countries, member.languages, member.removed = [], [], [], False
    member.name = user.username
    member.roles = [role for role in Role.values if role in {*member.roles, *roles}]
    member.countries = country_codes([*member.countries, *countries])
    member.languages = sorted({*member.languages, *languages})
    member.save()
    return member


def may_sign_in_as(admin: Member, user: User) -> bool:
    """A sign-in link opens the whole account, so an admin gets one only for an account that reaches no further."""
    own = [m.project_id for m in Member.objects.filter(user=admin.user, removed=False) if m.has_role(Role.ADMIN)]
    return not user.is_superuser and not user.memberships.exclude(project__in=own).exists()


def may_create_projects(user: User) -> bool:
    return user.is_superuser or any(m.has_role(Role.ADMIN) for m in user.memberships.filter(removed=False))
