"""A project's guidelines. Each change makes a new version, and answers record the one that was shown."""

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext, gettext_noop, override

from annotator.projects.models import Guidelines, Project, lock_project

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


def starting_translations() -> dict[str, str]:
    translations = {}
    for language, _name in settings.LANGUAGES:
        with override(language):
            if gettext(STARTING_GUIDELINES) != STARTING_GUIDELINES:
                translations[language] = gettext(STARTING_GUIDELINES)
    return translations


def add_first_guidelines(project: Project, text: str, translations: dict[str, str] | None) -> None:
    if translations is None:
        translations = starting_translations() if text == STARTING_GUIDELINES else {}
    starting = Guidelines(text=STARTING_GUIDELINES, translations=starting_translations())
    _add_version(project, _revised(starting, text, translations))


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
    project.guidelines_version = lock_project(project).guidelines_version
    return project.current_guidelines()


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
