from typing import Any

from annotator.jobs.models import Job, Stopped
from annotator.jobs.services import handler
from annotator.posts.importing import import_files
from annotator.posts.models import Import
from annotator.posts.removal import undo
from annotator.posts.signals import import_finished
from annotator.posts.uploads import after_cancel, forget_files
from annotator.projects.errors import Conflict


@handler("import")
def run_import(job: Job) -> dict[str, Any]:
    """Undoing is the same kind of job, so that a project never runs the two at once."""
    batch = Import.objects.select_related("project").get(pk=job.args["import"])
    if "undo" in batch.counts and not job.args.get("undo"):
        raise Conflict("This import was undone. Import its files again.")
    Import.objects.filter(pk=batch.pk).update(job=job)
    if job.args.get("undo"):
        forget_files(batch)
        return undo(batch, job.args["force"], lambda done, total: job.report(done, total, "Undoing the import"))
    try:
        if not batch.finished_at:
            import_files(batch, job)
    except Stopped:
        after_cancel(job)
        raise
    except Exception:
        # The files are kept for another try, but the posts so far need their suggestions now.
        import_finished.send(Import, project=batch.project)
        raise
    forget_files(batch)
    return {"import": batch.number, **batch.counts}
