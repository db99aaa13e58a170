from collections.abc import Collection
from typing import Any

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.projects.access import log
from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Project
from annotator.releases.models import Release
from annotator.releases.options import check_request


def already_released(project: Project, version: str, given: dict[str, Any]) -> Release | None:
    """The stored release of this version, if there is one. Raises if the request is not valid.

    `given` holds only the options that were asked for. A stored release must have been made with them.
    """
    release = project.releases.filter(version=version).first()
    if release is None:
        check_request(project, version, given)
        return None
    differing = [name for name, value in given.items() if release.options[name] != value]
    if differing:
        raise Conflict(
            f"Version {version} was already released with other options ({', '.join(differing)}), "
            "and a version is never changed. Give a new version."
        )
    return release


def request_release(member: Member, version: str, given: dict[str, Any]) -> Release | Job:
    """The stored release of that version, or else the job that will make it."""
    if release := already_released(member.project, version, given):
        return release
    log(member, f"Asked for release {version}")
    return start("release", member.project, {"version": version, "options": given}, by=member)


def versions_holding(project: Project, external_ids: Collection[str]) -> list[str]:
    """The releases that hold any of these posts."""
    # Importing numpy at the top would slow every start-up.
    from annotator.releases.ledger import holds_any

    if not external_ids:
        return []
    return [release.version for release in project.releases.order_by("id") if holds_any(release, external_ids)]
