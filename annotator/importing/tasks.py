from typing import Any

from annotator.importing.running import import_files
from annotator.importing.uploads import after_cancel, forget_files
from annotator.jobs import queueing
from annotator.jobs.models import Job, Stopped
from annotator.posts.models import Import
from annotator.projects.errors import Conflict


def run_import(job: Job) -> dict[str, Any]:
    batch = Import.objects.select_related("project").get(pk=job.args["import"])
    if "undo" in batch.counts:
        raise Conflict("This import was undone. Import its files again.")
    Import.objects.filter(pk=batch.pk).update(job=job)
    try:
        if not batch.finished_at:
            import_files(batch, job)
    except Stopped:
        after_cancel(job)
        raise
    except Exception:
        # The files are kept for another try, but the posts so far need their suggestions now.
        queueing.start("suggest", batch.project)
        raise
    forget_files(batch)
    return {"import": batch.number, **batch.counts}
