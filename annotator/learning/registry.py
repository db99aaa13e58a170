"""A project's model versions, and their files."""

import contextlib
import json
import tempfile
import uuid
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max, QuerySet

from annotator.learning.models import ModelKind, Version
from annotator.learning.provenance import may_have_learned
from annotator.posts.models import Sample
from annotator.projects.models import Project, lock_project
from modelserver.slicing import slices

State = Version.State
# How many replaced versions can still be rolled back to. A transformer's file is some hundreds of megabytes.
FILES_KEPT: dict[str, int] = {ModelKind.QUICK: 20, ModelKind.TRANSFORMER: 2, ModelKind.RANKER: 20}


def history(project: Project, kind: str, lang: str = "") -> QuerySet[Version]:
    return Version.objects.filter(project=project, kind=kind, lang=lang).order_by("-number")


def current(project: Project, kind: str, lang: str = "") -> Version | None:
    return Version.objects.filter(project=project.pk, kind=kind, lang=lang, state=State.CURRENT).first()


def needs_training(project: Project, kind: str, lang: str, digest: str) -> bool:
    """Not if the last version learned from the same data, or someone has rolled back to an earlier one."""
    versions = history(project, kind, lang)
    last_digest = versions.values_list("digest", flat=True).first()
    return last_digest != digest and not versions.filter(held=True).exists()


def add(version: Version, files: Mapping[str, bytes | Path], accepted: bool) -> Version:
    """The file is whole before the version exists, so a worker killed here leaves the last model in use."""
    if accepted:
        with tempfile.TemporaryFile() as stream:
            with zipfile.ZipFile(stream, "w") as archive:
                for name, content in files.items():
                    if isinstance(content, Path):
                        archive.write(content, name)
                    else:
                        archive.writestr(name, content)
            version.file = _store(version.project, File(stream))
    return _save_version(version, accepted)


def restore(version: Version) -> None:
    """Roll back to a version, and keep it in use until training is asked for."""
    with transaction.atomic():
        lock_project(version.project)
        version.refresh_from_db()
        if version.state != State.EARLIER or not version.file:
            raise ValidationError(f"Only a replaced version whose file is still kept can be restored, not {version}.")
        _retire_current(version)
        version.state = State.CURRENT
        version.held = True
        version.save(update_fields=["state", "held"])


def copy_models(source: Project, project: Project) -> list[Version]:
    """Start a project from another's current models. Its own versions must then be no worse to replace them."""
    originals = list(source.versions.filter(state=State.CURRENT).order_by("number"))
    if not originals or source == project:
        raise ValidationError({"source": "Choose another project that has trained models."})
    copies = []
    for old in originals:
        new = Version(project=project, kind=old.kind, lang=old.lang, examples=old.examples, settings=old.settings)
        with default_storage.open(old.file) as stream:
            new.file = _store(project, stream)
        new.origin = f"{source.slug} {old}"
        copies.append(_save_version(new, accepted=True))
    return copies


def versions_that_learned_from(project: Project, post_ids: Iterable[int]) -> list[Version]:
    """The project's versions that deleting these posts would withdraw, oldest first."""
    own = project.versions.filter(origin="").exclude(file="")
    return _with_successors(_that_learned_from(own, project, post_ids))


def copies_that_learned_from(project: Project, post_ids: Iterable[int]) -> list[Version]:
    """The same for the copies that other projects started from, and what those made of them."""
    copies = Version.objects.filter(origin__startswith=f"{project.slug} v").exclude(file="")
    found: list[Version] = []
    new = _with_successors(_that_learned_from(copies, project, post_ids))
    while new:
        found += new
        origins = [f"{version.project.slug} {version}" for version in new]
        new = _with_successors(list(Version.objects.filter(origin__in=origins).exclude(file="")))
    return found


def _that_learned_from(versions: QuerySet[Version], project: Project, post_ids: Iterable[int]) -> list[Version]:
    candidates = list(versions)
    if not candidates:
        return []
    external_ids = []
    decided_langs = set()
    for batch in slices(post_ids):
        posts = project.posts.filter(pk__in=batch, sample=Sample.POOL)
        rows = posts.values_list("external_id", "lang", "decided_at", "revision")
        for external_id, lang, decided_at, revision in rows:
            external_ids.append(external_id)
            if decided_at or revision:
                decided_langs.add(lang)
    return [version for version in candidates if may_have_learned(version, external_ids, decided_langs)]


def _with_successors(versions: list[Version]) -> list[Version]:
    """Adds the transformers that continued from any of them, even through one whose file is gone."""
    found = {(version.project_id, str(version)): version for version in versions}
    projects = {version.project_id for version in versions}
    transformers = Version.objects.filter(project__in=projects, kind=ModelKind.TRANSFORMER, origin="")
    for version in transformers.order_by("number"):
        if (version.project_id, version.settings.get("continued_from")) in found:
            found[version.project_id, str(version)] = version
    return sorted((version for version in found.values() if version.file), key=lambda version: version.number)


@transaction.atomic
def withdraw(project: Project, versions: Collection[Version]) -> None:
    """Delete their files. Where one was in use, the latest that is left of its kind takes over."""
    lock_project(project)
    withdrawn = project.versions.filter(pk__in=[version.pk for version in versions])
    withdrawn.exclude(state=State.REJECTED).update(state=State.WITHDRAWN, held=False)
    _drop_files(withdrawn)
    for kind, lang in {(version.kind, version.lang) for version in versions}:
        siblings = history(project, kind, lang)
        # Without this, the next training run could take its data for unchanged and be skipped.
        siblings.update(digest="")
        spare = siblings.filter(state=State.EARLIER).exclude(file="").first()
        if spare and not siblings.filter(state=State.CURRENT).exists():
            siblings.filter(pk=spare.pk).update(state=State.CURRENT)


@lru_cache(maxsize=32)
def read_files(file: str) -> dict[str, bytes]:
    """For the small models. A file never changes, so each process reads it once."""
    with default_storage.open(file) as stream, zipfile.ZipFile(stream) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@contextlib.contextmanager
def unpacked(file: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        with default_storage.open(file) as stream, zipfile.ZipFile(stream) as archive:
            archive.extractall(folder)
        yield Path(folder)


def as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def _store(project: Project, file: File) -> str:
    return default_storage.save(f"models/{project.pk}/{uuid.uuid4().hex}.zip", file)


@transaction.atomic
def _save_version(version: Version, accepted: bool) -> Version:
    lock_project(version.project)
    last_number = version.project.versions.aggregate(last=Max("number"))["last"] or 0
    version.number = last_number + 1
    version.state = State.CURRENT if accepted else State.REJECTED
    siblings = history(version.project, version.kind, version.lang)
    if accepted and not version.origin and siblings.filter(held=True).exists():
        # Someone rolled back while this one was being trained.
        version.state = State.EARLIER
    elif accepted:
        _retire_current(version)
    version.save()
    earlier = siblings.filter(state=State.EARLIER).exclude(file="")
    too_old = list(earlier.values_list("pk", flat=True))[FILES_KEPT[version.kind] :]
    _drop_files(siblings.filter(pk__in=too_old))
    return version


def _retire_current(successor: Version) -> None:
    siblings = history(successor.project, successor.kind, successor.lang)
    siblings.filter(state=State.CURRENT).update(state=State.EARLIER, held=False)


def _drop_files(versions: QuerySet[Version]) -> None:
    for file in versions.exclude(file="").values_list("file", flat=True):
        delete_file(file)
    versions.update(file="")


def delete_file(file: str) -> None:
    transaction.on_commit(lambda: default_storage.delete(file))
