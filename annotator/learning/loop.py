"""The learning loop: retrain on what is new, refresh the suggestions, and queue the slow jobs that are due."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.jobs.running import MAX_CRASHES
from annotator.learning import registry
from annotator.learning.geoparsing import ProjectModels
from annotator.learning.models import LANGUAGES, Loop, ModelKind
from annotator.learning.project_transformer import ProjectTransformer, base_names
from annotator.learning.ranker_training import train_ranker
from annotator.learning.suggesting import Suggester
from annotator.learning.tagger_training import can_tune, train_quick
from annotator.learning.training_data import Corpus
from annotator.learning.triggers import ranker_is_due
from annotator.projects.models import Project
from modelserver.tagging.base_models import is_downloaded

# The quick learner is retrained once the decided posts have grown by a fortieth, and by three at least.
QUICK_GROWTH_DIVISOR = 40
MIN_NEW_POSTS = 3
TRANSFORMER_GROWTH = 1.5  # of the decided posts, from one transformer to the next
RETRY_DOWNLOAD_AFTER = timedelta(hours=1)
# The arguments of a job that only sweeps the rest of the queue. Such jobs take turns.
SWEEP_ONLY = {"rest": True}
TURN = timedelta(minutes=1)


def run_loop(job: Job) -> dict[str, Any]:
    """It takes over its own project's queued runs, and gives way to any other job."""
    project = job.project
    project.jobs.filter(kind=job.kind, state=Job.State.DONE).delete()
    waiting = Job.objects.filter(queue="predict", state=Job.State.QUEUED)
    turn_ends = timezone.now() + TURN
    while True:
        suggester = _learn(job)
        while unfinished := suggester.sweep():
            suggester.loop.save()
            job.report(0, 0, "Pre-annotating the posts further back in the queue")
            give_way_to = waiting if timezone.now() > turn_ends else waiting.exclude(args=SWEEP_ONLY)
            if give_way_to.exists():
                break
        _queue_downloads(suggester.models)
        if waiting.exclude(project=project, kind=job.kind).exists():
            break
        taken_over, _ = waiting.filter(project=project).delete()
        if not taken_over:
            break
    if unfinished:
        start("suggest", project, SWEEP_ONLY)
    return {"sources": suggester.loop.sources}


def _learn(job: Job) -> Suggester:
    project = job.project
    project.refresh_from_db()
    loop, _ = Loop.objects.get_or_create(project=project)
    loop.learned_at = timezone.now()
    download = [lang for lang in LANGUAGES if _downloaded_elsewhere(project, lang)]
    old_models = ProjectModels(project, download=download, broken=loop.broken)
    if job.crashes >= MAX_CRASHES - 1:
        for lang in LANGUAGES:
            if name := old_models.for_language(lang).transformer.name:
                loop.broken[name] = "Its process was killed twice, perhaps for want of memory."
    loop.save()

    job.report(0, 0, "Learning from the latest posts")
    training_posts = 0
    for lang in LANGUAGES:
        corpus = Corpus(project, lang)
        if corpus.pool:
            models = old_models.for_language(lang)
            train_quick(corpus, models)
            _queue_tuning_if_due(corpus, models.transformer)
            training_posts += len(corpus.pool)
    loop.step = max(MIN_NEW_POSTS, training_posts // QUICK_GROWTH_DIVISOR)

    suggester = Suggester(project, loop, download)
    suggester.refresh_front()
    loop.save()
    _queue_downloads(suggester.models)
    if ranker_is_due(project):
        train_ranker(project)
    return suggester


def _latest_jobs(project: Project, kind: str, lang: str) -> QuerySet[Job]:
    return project.jobs.filter(kind=kind, args__lang=lang).order_by("-pk")


def _downloaded_elsewhere(project: Project, lang: str) -> bool:
    """Whether another machine has downloaded the base model, and this one has not."""
    job = _latest_jobs(project, "weights", lang).filter(state=Job.State.DONE).first()
    name = job.result.get("base") if job and job.result else None
    return name in base_names(lang) and not is_downloaded(str(name))


def _queue_tuning_if_due(corpus: Corpus, transformer: ProjectTransformer) -> None:
    project = corpus.project
    last_version = registry.history(project, ModelKind.TRANSFORMER, corpus.lang).exclude(digest="").first()
    # A run that failed or was cancelled counts too, or it would start again with every post.
    last_job = _latest_jobs(project, "train", corpus.lang).first()
    posts_last_time = max(last_version.examples if last_version else 0, last_job.args["posts"] if last_job else 0)
    posts = len(corpus.pool)
    if posts < max(settings.TUNE_AFTER, TRANSFORMER_GROWTH * posts_last_time) or not can_tune(corpus):
        return
    active_jobs = project.jobs.filter(kind="train", state__in=[Job.State.QUEUED, Job.State.RUNNING])
    if any(job.args.get("lang") in (None, corpus.lang) for job in active_jobs):
        return
    if transformer.version or transformer.base:
        start("train", project, {"lang": corpus.lang, "posts": posts})


def _queue_downloads(models: ProjectModels) -> None:
    since = timezone.now() - RETRY_DOWNLOAD_AFTER
    for lang, tagger_models in models.loaded.items():
        recent_tries = _latest_jobs(models.project, "weights", lang).filter(beat_at__gt=since)
        if tagger_models.transformer.needs_download and not recent_tries.exists():
            start("weights", models.project, {"lang": lang})
