from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.dispatch import Signal
from django.utils.translation import gettext, gettext_noop, override

from annotator.projects.authority import account_named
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
    if translations is None:
        translations = starting_translations() if guidelines == STARTING_GUIDELINES else {}
    starting = Guidelines(text=STARTING_GUIDELINES, translations=starting_translations())
    _add_version(project, _revised(starting, guidelines, translations))
    return project


def starting_translations() -> dict[str, str]:
    translations = {}
    for language, _name in settings.LANGUAGES:
        with override(language):
            if gettext(STARTING_GUIDELINES) != STARTING_GUIDELINES:
                translations[language] = gettext(STARTING_GUIDELINES)
    return translations


@transaction.atomic
def set_guidelines(project: Project, text: str, translations: dict[str, str] | None = None) -> None:
    """Make a new version, unless nothing has changed. Without `translations`, they stay as they are."""
    current = _locked_guidelines(project)
    revised = _revised(current, text, current.translations if translations is None else translations)
    if (revised.text, revised.translations) != (current.text, current.translations):
        _add_version(project, revised)


@transaction.atomic
def note_type_change(project: Project, change: str) -> None:
    """The types are part of the guidelines, so a change to them makes a new version, of which everyone is told."""
    current = _locked_guidelines(project)
    same_texts = Guidelines(text=current.text, translations=current.translations, outdated=current.outdated)
    same_texts.change = change
    _add_version(project, same_texts)


def _locked_guidelines(project: Project) -> Guidelines:
    locked = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    project.guidelines_version = locked.guidelines_version
    return project.guidelines.get(version=project.guidelines_version)


def _revised(current: Guidelines, text: str, translations: dict[str, str]) -> Guidelines:
    revised = Guidelines(text=_tidied(text))
    for language, translation in translations.items():
        translation = _tidied(translation)
        if not translation:
            continue
        revised.translations[language] = translation
        is_behind = revised.text != current.text or language in current.outdated
        if is_behind and translation == current.translations.get(language):
            revised.outdated.append(language)
    return revised


def _tidied(text: str) -> str:
    """Browsers send line ends as CRLF."""
    return "\n".join(text.strip().splitlines())


def _add_version(project: Project, guidelines: Guidelines) -> None:
    project.guidelines_version += 1
    project.save(update_fields=["guidelines_version"])
    guidelines.project = project
    guidelines.version = project.guidelines_version
    guidelines.save()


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
        member.roles, member.countries, member.languages, member.removed = [], [], [], False
    member.name = user.username
    member.roles = [role for role in Role.values if role in {*member.roles, *roles}]
    member.countries = country_codes([*member.countries, *countries])
    member.languages = sorted({*member.languages, *languages})
    member.save()
    return member
