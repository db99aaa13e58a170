from typing import Any

from annotator.jobs.models import Job
from annotator.releases.options import Options
from annotator.releases.services import already_released


def release(job: Job) -> dict[str, Any]:
    # Importing numpy at the top would slow every start-up.
    from annotator.releases.writing import write_release

    version = job.args["version"]
    given = job.args.get("options", {})
    stored = already_released(job.project, version, given)
    if not stored:
        write_release(job, version, Options(**given))
    return {"version": version, "created": not stored}
