"""The learning app's kinds of job."""

from typing import Any

from django.core.exceptions import ValidationError

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.learning import loop, ordering, training
from annotator.learning.models import LANGUAGES, Version
from annotator.learning.project_transformer import base_names
from annotator.projects.models import Project
from modelserver.tagging.base_models import WeightsUnavailable, find_base


def suggest(job: Job) -> dict[str, Any]:
    return loop.run_loop(job)


def train(job: Job) -> dict[str, Any]:
    """With a language, which the loop gives, only its transformer. With none, everything."""
    run = training.TrainingRun(job.project, job.report)
    if lang := job.args.get("lang"):
        run.tune_transformer(lang)
    else:
        run.train_everything(with_transformers=not job.args.get("quick"))
    start("suggest", job.project)
    return {"versions": [_as_json(version) for version in run.versions], "notes": run.notes}


def download(job: Job) -> dict[str, Any]:
    lang = job.args["lang"]
    job.report(0, 0, f"Downloading the base model for {LANGUAGES[lang]}")
    try:
        base = find_base(base_names(lang))
    except WeightsUnavailable as error:
        raise ValidationError(str(error)) from error
    start("suggest", job.project)
    return {"base": base.name}


def reorder(job: Job) -> dict[str, Any]:
    ordering.reorder(job.project, job.report)
    start("suggest", job.project)
    return {}


def start_from(job: Job) -> dict[str, Any]:
    source = Project.objects.get(pk=job.args["source"])
    versions = training.start_from(source, job.project)
    return {"versions": [_as_json(version) for version in versions]}


def _as_json(version: Version) -> dict[str, Any]:
    return {
        "version": str(version),
        "kind": version.kind,
        "lang": version.lang,
        "state": version.state,
        "examples": version.examples,
        "settings": version.settings,
        "scores": version.scores,
    }
