from typing import Any

from annotator.importing.running import import_files
from annotator.importing.uploads import after_cancel, delete_files
from annotator.jobs import queueing
from annotator.jobs.models import Job, Stopped
from annotator.posts.models import Import
from annotator.projects.errors import Conflict


def run_import(job: Job) -> dict[str, Any]:
    import_ = Import.objects.select_related("project").get(pk=job.args["import"])
    if "undo" in import_.counts:
        raise Conflict("This import was undone. Import its files again.")
    Import.objects.filter(pk=import_.pk).update(job=job)
    try:
        if not import_.finished_at:
            import_files(import_, job.report)
    except Stopped:
        after_cancel(job)
        raise
    except Exception:
        # The files are kept for another try, but the posts so far need their suggestions now.
        queueing.start("suggest", import_.project)
        raise
    delete_files(import_)
    return {"import": import_.number, **import_.counts}
