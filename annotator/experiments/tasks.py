import tempfile
from pathlib import Path
from typing import Any

from django.db import transaction

from annotator.experiments.arguments import throttled
from annotator.experiments.models import Experiment
from annotator.experiments.services import SPLIT_FILES, Plan, run_plan
from annotator.jobs.models import Job
from annotator.releases import files
from annotator.releases.models import FULL, Release


def experiment(job: Job) -> dict[str, Any]:
    releases = job.project.releases
    release = releases.get(pk=job.args["release"])
    job.report(0, 0, "Reading the release and loading the model…")
    with tempfile.TemporaryDirectory() as root:
        target_folder = _download(release, Path(root, "target"))
        source_folder = None
        if job.args["source"]:
            source_folder = _download(releases.get(pk=job.args["source"]), Path(root, "source"))
        progress = throttled(lambda done, total: job.report(done, total, f"Step {done:,} of at most {total:,}"), 1)
        result = run_plan(Plan(**job.args["plan"]), target_folder, source_folder, progress)
    with transaction.atomic():
        # This raises if the job was cancelled, so that nothing is stored.
        job.report(1, 1)
        kept, _ = Experiment.objects.update_or_create(job=job, defaults={"release": release, "result": result})
    return {"experiment": kept.pk}


def _download(release: Release, folder: Path) -> Path:
    folder.mkdir()
    for name in ("manifest.json", *SPLIT_FILES):
        with (folder / name).open("wb") as copy:
            copy.writelines(files.read(release, FULL, name))
    return folder
