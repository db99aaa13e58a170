"""The index files that a project has loaded."""

from functools import lru_cache
from pathlib import Path

from django.core.files.storage import default_storage

from annotator.gazetteer.index import Index
from annotator.projects.models import Project


def loaded_indexes(project: Project) -> list[Index]:
    return [_opened(default_storage.path(stored)) for stored in project.gazetteers.values_list("stored", flat=True)]


@lru_cache(maxsize=32)
def _opened(path: str) -> Index:
    return Index(Path(path))
