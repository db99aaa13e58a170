"""What a `train` job does, and the other ways in which a project's models are replaced."""

from functools import partial

from annotator.jobs.queueing import start
from annotator.learning import registry
from annotator.learning.geoparsing import TaggerModels
from annotator.learning.models import LANGUAGES, Loop, Version
from annotator.learning.ranker_training import train_ranker
from annotator.learning.suggesting import Suggester
from annotator.learning.tagger_training import can_tune, train_quick, train_transformer
from annotator.learning.training_data import Corpus
from annotator.projects.models import Member, Project
from modelserver.progress import Progress


class TrainingRun:
    """Collects the new versions, and notes for the person who asked."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self.project = project
        self.progress = progress
        self.versions: list[Version] = []
        self.notes: list[str] = []

    def train_everything(self, with_transformers: bool) -> None:
        """Someone asked for this, so it also ends a rollback and retries transformers that would not run."""
        project = self.project
        project.versions.update(held=False)
        Loop.objects.filter(project=project).update(broken={})
        self.progress(0, 0, "Training the link ranker")
        self._keep(train_ranker(project))
        for lang, language in LANGUAGES.items():
            corpus = Corpus(project, lang)
            models = TaggerModels(project, lang, download=with_transformers)
            self.progress(0, 0, f"Training the quick learner for {language}")
            self._keep(train_quick(corpus, models))
            if with_transformers:
                self._tune(corpus, models)
        # There may be no worker to do this.
        loop = Loop.objects.filter(project=project).first() or Loop()
        Suggester(project, loop).refresh_front()

    def tune_transformer(self, lang: str) -> None:
        self._tune(Corpus(self.project, lang), TaggerModels(self.project, lang, download=True))

    def _tune(self, corpus: Corpus, models: TaggerModels) -> None:
        language = LANGUAGES[corpus.lang]
        if not corpus.pool:
            return
        if not can_tune(corpus):
            self.notes.append(f"No transformer for {language}: too few posts are decided yet.")
            return
        if not models.transformer.version and not models.transformer.base:
            reason = models.transformer.why_no_base or "it is switched off."
            self.notes.append(f"No transformer for {language}: {reason}")
            return
        # Imported here, as torch takes seconds to import.
        from modelserver.tagging import devices

        device = "GPU" if devices.on_gpu() else "CPU"
        progress = partial(self.progress, message=f"Fine-tuning the transformer for {language}, on the {device}")
        progress(0, 0)
        self._keep(train_transformer(corpus, models, progress))
        problem = devices.gpu_problem()
        if problem and problem not in self.notes:
            self.notes.append(problem)

    def _keep(self, version: Version | None) -> None:
        if version:
            self.versions.append(version)


def roll_back(version: Version, by: Member | None = None) -> None:
    registry.restore(version)
    start("suggest", version.project, by=by)


def start_from(source: Project, project: Project) -> list[Version]:
    versions = registry.copy_models(source, project)
    start("suggest", project)
    return versions
