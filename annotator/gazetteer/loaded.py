"""The GeoNames dumps and OSM extracts that a project has loaded, each as an index file in storage."""

import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_delete
from django.dispatch import receiver

from annotator.gazetteer.index import Index
from annotator.gazetteer.models import LoadedFile
from annotator.gazetteer.writing import write_index
from annotator.jobs.models import Job
from annotator.prepared import prepared
from annotator.projects.models import Project


def loaded_indexes(project: Project) -> list[Index]:
    """A file that has gone from storage must not stop the others from being searched. The admin's page tells of it."""
    return [Index(Path(default_storage.path(file.stored))) for file in _files(project=project.pk) if file.is_stored]


@prepared
def _files(*, project: int) -> QuerySet[LoadedFile]:
    return LoadedFile.objects.filter(project=project, removed=False)


def kind_of(name: str) -> str:
    if name.lower().endswith(".pbf"):
        return LoadedFile.Kind.OSM
    if name.lower().endswith((".txt", ".tsv", ".zip")):
        return LoadedFile.Kind.GEONAMES
    raise ValidationError("Give a GeoNames dump (.zip or .txt) or an OpenStreetMap extract (.osm.pbf).")


def load(job: Job, path: Path, name: str) -> dict[str, Any]:
    """Index the file for the job's project, in place of any earlier file of this name."""
    kind = kind_of(name)
    settings.CACHE_DIR.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="loading-", dir=settings.CACHE_DIR) as scratch:
        built = Path(scratch) / "index.sqlite3"
        # Their libraries are slow to import, and the web process needs neither.
        if kind == LoadedFile.Kind.OSM:
            from annotator.gazetteer.extracts import read_extract

            entries = read_extract(path, Path(scratch), job.report)
        else:
            from annotator.gazetteer.dumps import read_dump

            entries = read_dump(path, job.report)
        try:
            counts = write_index(built, entries)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise ValidationError(f"The archive is damaged ({error}). Nothing was loaded.") from error
        if not counts:
            raise ValidationError(f"{name} holds no named place.")
        with built.open("rb") as file:
            stored = default_storage.save(f"gazetteers/{job.project_id}/{job.pk}-{job.attempt}.sqlite3", File(file))
    try:
        with transaction.atomic():
            job.report(1, 1)
            job.project.gazetteers.filter(name=name).delete()
            job.project.gazetteers.create(name=name, kind=kind, stored=stored, counts=counts)
    except Exception:
        default_storage.delete(stored)
        raise
    return {"name": name, "places": sum(counts.values()), "levels": counts}


@receiver(post_delete, sender=LoadedFile)
def _delete_index(instance: LoadedFile, **_: Any) -> None:
    transaction.on_commit(lambda: default_storage.delete(instance.stored))
