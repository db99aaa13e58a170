"""The learning loop: what is trained when, and what others may ask of it."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.jobs.running import MAX_CRASHES
from annotator.learning import registry
from annotator.learning.data import Corpus
from annotator.learning.models import LANGUAGES, Loop, Version
from annotator.learning.ranker_training import teach_ranker
from annotator.learning.suggesting import Suggester
from annotator.learning.tagger_training import can_tune, teach_quick, teach_transformer
from annotator.learning.taggers import ProjectTagger, base_names
from annotator.learning.triggers import ranker_is_due
from annotator.projects.models import Member, Project
from modelserver.tagging.base_models import NoWeights, find_base, is_here

GROWTH = 1.5  # of the decided posts, from one transformer to the next
DOWNLOAD_AGAIN = timedelta(hours=1)
# A job that only goes on through the rest of the queue lets another such have its turn after this long.
THE_REST, TURN = {"rest": True}, timedelta(minutes=1)


def suggest(job: Job) -> dict[str, Any]:
    """Learn what is new, and pre-annotate. It takes over its own project's wake-ups, and gives way to others'."""
    project = job.project
    project.jobs.filter(kind=job.kind, state=Job.State.DONE).delete()
    waiting = Job.objects.filter(queue="predict", state=Job.State.QUEUED)
    turn_ends = timezone.now() + TURN
    while True:
        suggester = _learn(job)
        while unfinished := suggester.sweep():
            suggester.loop.save()
            job.report(0, 0, "Pre-annotating the posts further back in the queue")
            if (waiting if timezone.now() > turn_ends else waiting.exclude(args=THE_REST)).exists():
                break
        _fetch_weights(suggester)
        if waiting.exclude(project=project, kind=job.kind).exists() or not waiting.filter(project=project).delete()[0]:
            break
    if unfinished:
        start("suggest", project, THE_REST)
    return {"sources": suggester.loop.sources}


def _learn(job: Job) -> Suggester:
    project = job.project
    project.refresh_from_db()
    loop, _ = Loop.objects.get_or_create(project=project)
    fetched = [lang for lang in LANGUAGES if _fetched_elsewhere(project, lang)]
    before, loop.learned_at, learned = Suggester(project, loop, fetched), timezone.now(), 0
    if job.crashes >= MAX_CRASHES - 1:
        networks = filter(None, (before.tagger(lang).network for lang in LANGUAGES))
        loop.broken |= dict.fromkeys(networks, "Its process was killed twice, perhaps for want of memory.")
    loop.save()
    job.report(0, 0, "Learning from the latest posts")
    for lang in LANGUAGES:
        corpus = Corpus(project, lang)
        if corpus.pool:
            teach_quick(corpus, before.tagger(lang))
            _tune_if_due(corpus, before.tagger(lang))
            learned += len(corpus.pool)
    loop.step = max(3, learned // 40)
    suggester = Suggester(project, loop, fetched)
    suggester.serve_head()
    loop.save()
    _fetch_weights(suggester)
    if ranker_is_due(project):
        teach_ranker(project)
    return suggester


def _jobs(project: Project, kind: str, lang: str) -> QuerySet[Job]:
    return project.jobs.filter(kind=kind, args__lang=lang).order_by("-pk")


def _fetched_elsewhere(project: Project, lang: str) -> bool:
    """Another machine may have been the one to download the base model."""
    job = _jobs(project, "weights", lang).filter(state=Job.State.DONE).first()
    name = job.result.get("base") if job and job.result else None
    return name in base_names(lang) and not is_here(str(name))


def _tune_if_due(corpus: Corpus, tagger: ProjectTagger) -> None:
    """A run that failed or was cancelled counts too, or it would start again with every post."""
    project, posts = corpus.project, len(corpus.pool)
    last = registry.history(project, Version.Kind.TRANSFORMER, corpus.lang).exclude(digest="").first()
    job = _jobs(project, "train", corpus.lang).first()
    before = max(last.examples if last else 0, job.args["posts"] if job else 0)
    if posts < max(settings.TUNE_AFTER, GROWTH * before) or not can_tune(corpus):
        return
    busy = project.jobs.filter(kind="train", state__in=[Job.State.QUEUED, Job.State.RUNNING])
    if not any(it.args.get("lang") in (None, corpus.lang) for it in busy) and (tagger.tuned or tagger.base):
        start("train", project, {"lang": corpus.lang, "posts": posts})


def _fetch_weights(suggester: Suggester) -> None:
    for lang, tagger in suggester.taggers.items():
        recent = _jobs(suggester.project, "weights", lang).filter(beat_at__gt=timezone.now() - DOWNLOAD_AGAIN)
        if tagger.wants_weights and not recent.exists():
            start("weights", suggester.project, {"lang": lang})


def download(job: Job) -> dict[str, Any]:
    lang = job.args["lang"]
    job.report(0, 0, f"Downloading the base model for {LANGUAGES[lang]}")
    try:
        base = find_base(base_names(lang))
    except NoWeights as error:
        raise ValidationError(str(error)) from error
    start("suggest", job.project)
    return {"base": base.name}


def train(job: Job) -> dict[str, Any]:
    """One language's transformer, when the loop asks for it; with no language, everything, and now."""
    project, only, quick = job.project, job.args.get("lang"), job.args.get("quick", False)
    versions, notes = [], []
    if not only:
        project.versions.update(held=False)
        Loop.objects.filter(project=project).update(broken={})
        job.report(0, 0, "Training the link ranker")
        versions.append(teach_ranker(project))
    for lang in [only] if only else LANGUAGES:
        corpus, name = Corpus(project, lang), LANGUAGES[lang]
        tagger = ProjectTagger(project, lang, download=not quick)
        if not only:
            job.report(0, 0, f"Training the quick learner for {name}")
            versions.append(teach_quick(corpus, tagger))
        if quick or not corpus.pool:
            continue
        if not can_tune(corpus):
            notes.append(f"No transformer for {name}: too few posts are decided yet.")
        elif not tagger.tuned and not tagger.base:
            notes.append(f"No transformer for {name}: {tagger.no_weights or 'it is switched off.'}")
        else:
            from modelserver.tagging import devices  # which takes seconds

            where = "GPU" if devices.on_gpu() else "CPU"
            progress = partial(job.report, message=f"Fine-tuning the transformer for {name}, on the {where}")
            progress(0, 0)
            versions.append(teach_transformer(corpus, tagger, progress))
            if (problem := devices.gpu_problem()) and problem not in notes:
                notes.append(problem)
    if not only:  # There may be no worker to do it.
        Suggester(project, Loop.objects.filter(project=project).first() or Loop()).serve_head()
    start("suggest", project)
    return {"versions": [described(version) for version in versions if version], "notes": notes}


def described(version: Version) -> dict[str, Any]:
    fields = ("kind", "lang", "state", "examples", "settings", "scores")
    return {"version": str(version), **{name: getattr(version, name) for name in fields}}


def roll_back(version: Version, by: Member | None = None) -> None:
    registry.restore(version)
    start("suggest", version.project, by=by)


def start_from(source: Project, project: Project) -> list[Version]:
    versions = registry.copy_models(source, project)
    start("suggest", project)
    return versions
