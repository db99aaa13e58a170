from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotator.projects.authority import account_named
from annotator.projects.countries import country_codes
from annotator.projects.guidelines import STARTING_GUIDELINES, add_first_guidelines
from annotator.projects.models import Event, Member, MentionType, Project, Role, User


@transaction.atomic
def create_project(
    slug: str,
    types: list[MentionType],
    guidelines: str = STARTING_GUIDELINES,
    translations: dict[str, str] | None = None,
    **fields: Any,
) -> Project:
    project = Project(slug=slug, **{"name": slug, **fields})
    project.full_clean()
    if not 0 <= project.control_share <= 1:  # NaN passes the field's validators
        raise ValidationError({"control_share": "Give a number from 0 to 0.6."})
    project.save()
    for kind in types:
        kind.project = project
    MentionType.objects.bulk_create(types)
    add_first_guidelines(project, guidelines, translations)
    return project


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
    user = account_named(username)
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
        user.full_clean()
        user.save()
    member = Member.objects.filter(project=project, user=user).first() or Member(project=project, user=user)
    if member.removed:
        # They start afresh, with none of the roles that they had.
        member.removed = False
        member.roles = []
        member.countries = []
        member.languages = []
    member.name = user.username
    member.roles = [role for role in Role.values if role in {*member.roles, *roles}]
    member.countries = country_codes([*member.countries, *countries])
    member.languages = sorted({*member.languages, *languages})
    member.save()
    return member
