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

from annotator.gazetteer.models import LoadedFile
from annotator.gazetteer.offline import offline_index
from annotator.jobs.models import Job
from annotator.projects.models import Project
from modelserver.gazetteer.errors import BadGazetteerFile
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.index_writer import write_index
from modelserver.progress import Progress


def loaded_indexes(project: Project) -> list[Index]:
    indexes = []
    for stored in LoadedFile.objects.filter(project=project.pk, removed=False).values_list("stored", flat=True):
        # A missing file must not stop the others from being searched. The admin's page reports it.
        if default_storage.exists(stored):
            indexes.append(Index(Path(default_storage.path(stored))))
    return indexes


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
        index_path = Path(scratch) / "index.sqlite3"
        counts = _index_file(path, kind, index_path, job.report)
        if not counts:
            raise ValidationError(f"{name} holds no named place.")
        with index_path.open("rb") as file:
            stored = default_storage.save(f"gazetteers/{job.project_id}/{job.pk}-{job.attempt}.sqlite3", File(file))
    try:
        with transaction.atomic():
            # This raises if the job has been cancelled meanwhile.
            job.report(1, 1)
            for earlier in job.project.gazetteers.filter(name=name):
                delete_loaded_file(earlier)
            job.project.gazetteers.create(name=name, kind=kind, stored=stored, counts=counts)
    except Exception:
        default_storage.delete(stored)
        raise
    return {"name": name, "places": sum(counts.values()), "levels": counts}


def _index_file(path: Path, kind: str, index_path: Path, progress: Progress) -> dict[str, int]:
    """Returns how many places there are at each level. Temporary files go beside the index."""
    # The readers' libraries are slow to import, and the web process needs neither.
    if kind == LoadedFile.Kind.OSM:
        from modelserver.gazetteer.osm_extracts import read_extract

        entries = read_extract(path, index_path.parent, offline_index(), progress)
    else:
        from modelserver.gazetteer.geonames_dumps import read_dump

        entries = read_dump(path, offline_index(), progress)
    try:
        return write_index(index_path, entries)
    except BadGazetteerFile as error:
        raise ValidationError(str(error)) from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ValidationError(f"The archive is damaged ({error}). Nothing was loaded.") from error


def delete_loaded_file(file: LoadedFile) -> None:
    file.delete()
    transaction.on_commit(lambda: default_storage.delete(file.stored))
