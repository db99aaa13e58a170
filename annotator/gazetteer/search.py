"""One interface to every gazetteer, merged by the same-place rule."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.projects.models import Event, Member, Project
from modelserver.places import Toponym


class Results(NamedTuple):
    toponyms: list[Toponym]
    notices: list[str]  # for the person searching: why a source gave nothing


def search(
    project: Project,
    query: str,
    *,
    event: Event | None = None,
    member: Member | None = None,
    online: bool = False,
    limit: int = 10,
) -> Results:
    """Best first. The event's countries and area count in a place's favour, and never rule one out.

    `member` adds their own pins that no link uses yet. Nominatim is asked only with `online`.
    """
    raise NotImplementedError


def lookup(project: Project, toponym_id: str, member: Member | None = None) -> Toponym | None:
    """Any toponym that `search` could have given this member. Never asks an outside service."""
    raise NotImplementedError


def adopt(project: Project, toponyms: Iterable[Toponym]) -> None:
    """Links now use these, so everyone in the project can find them: pins, imported and online toponyms alike."""
    raise NotImplementedError
