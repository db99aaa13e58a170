from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage

from annotator.gazetteer.loaded_files import load
from annotator.jobs.models import Job


def load_gazetteer(job: Job) -> dict[str, Any]:
    """Takes a command's `path` or a page's `upload`, which is deleted once it has been loaded or refused."""
    name = job.args["name"]
    upload = job.args.get("upload")
    if not upload:
        return load(job, Path(job.args["path"]), name)
    if not default_storage.exists(upload):
        raise ValidationError(f"{name} has been read already. Upload it again to load it again.")
    try:
        result = load(job, Path(default_storage.path(upload)), name)
    except ValidationError:
        default_storage.delete(upload)
        raise
    default_storage.delete(upload)
    return result
