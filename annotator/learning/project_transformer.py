"""The transformer that a project has now for one language, and the cache of its predictions."""

import logging
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from django.conf import settings
from django.db import transaction

from annotator.learning import registry
from annotator.learning.models import CachedPrediction, ModelKind
from annotator.posts.locks import lock_posts
from annotator.posts.models import Post
from annotator.projects.models import Project
from modelserver.geoparser import BATCH_SIZE
from modelserver.slicing import slices
from modelserver.tagging.base_models import DEFAULT_BASES, Base, WeightsUnavailable, find_base
from modelserver.tagging.tagger import Example, Prediction, Tagger

logger = logging.getLogger(__name__)
MAX_ERROR_LENGTH = 300
Output = list[list[Prediction] | None]


def base_names(lang: str) -> list[str]:
    """The base models to try, in order of preference."""
    chosen = settings.BASE_MODELS[lang]
    if chosen == "off":
        return []
    return [chosen] if chosen else DEFAULT_BASES[lang]


class ProjectTransformer:
    """The fine-tuned version, or else the base model if that knows places, or else nothing. It loads on first use.

    `broken` holds, by name, why a transformer would not run. Those are left out, and new failures are added.
    """

    def __init__(
        self, project: Project, lang: str, enabled: bool, download: bool, broken: dict[str, str] | None
    ) -> None:
        self.lang = lang
        self.enabled = enabled and bool(base_names(lang))
        self.download = download
        self.broken = {} if broken is None else broken
        self.why_no_base = ""
        self.version = registry.current(project, ModelKind.TRANSFORMER, lang) if self.enabled else None

    @cached_property
    def base(self) -> Base | None:
        if not self.enabled:
            return None
        try:
            return find_base(base_names(self.lang), self.download)
        except WeightsUnavailable as error:
            self.why_no_base = str(error)
            return None

    @property
    def needs_download(self) -> bool:
        """Whether it has no base model, or only a second choice, and no fine-tuned version either."""
        if self.version or not self.enabled:
            return False
        return self.base is None or self.base.name != base_names(self.lang)[0]

    @property
    def name(self) -> str:
        """Which model reads the posts. Empty if none does."""
        return "" if self._chosen_name in self.broken else self._chosen_name

    @cached_property
    def _chosen_name(self) -> str:
        if self.version:
            return self.version.file
        if self.base and self.base.finds_places:
            return self.base.name
        return ""

    def predict(self, examples: Sequence[Example]) -> Output:
        if examples and self.name:
            try:
                return list(self._load().predict(examples))
            except Exception as error:  # Out of memory, or a damaged file: the quick learner carries on alone.
                logger.exception("The transformer for %s would not run", self.lang)
                self.broken[self.name] = f"{type(error).__name__}: {error}"[:MAX_ERROR_LENGTH]
        return [None] * len(examples)

    def _read_cache(self, posts: Sequence[Post]) -> Output:
        """Its predictions for those of the posts that it has read before."""
        if not self.name:
            return [None] * len(posts)
        cached = {}
        for batch in slices(posts, BATCH_SIZE):
            rows = CachedPrediction.objects.filter(post__in=batch, network=self.name)
            for post_id, predictions in rows.values_list("post", "guesses"):
                cached[post_id] = [Prediction(*fields) for fields in predictions]
        return [cached.get(post.pk) for post in posts]

    def predict_with_cache(
        self, posts: Sequence[Post], examples: Sequence[Example], only_cached: bool = False
    ) -> Output:
        """Run the model only on the posts that it has not read, and keep what it says."""
        output = self._read_cache(posts)
        if only_cached:
            return output
        missing = [index for index, predictions in enumerate(output) if predictions is None]
        predicted = self.predict([examples[index] for index in missing])
        new_rows = []
        for index, predictions in zip(missing, predicted, strict=True):
            if predictions is not None:
                rounded = [_rounded(prediction) for prediction in predictions]
                output[index] = rounded
                new_rows.append(CachedPrediction(post_id=posts[index].pk, network=self.name, guesses=rounded))
        if new_rows:
            _write_cache(new_rows)
        return output

    def _load(self) -> Tagger:
        if self.version:
            return _load_tuned(self.version.file)
        return _load_pretrained(self.base and self.base.folder)


@transaction.atomic
def _write_cache(rows: list[CachedPrediction]) -> None:
    # A post may have been deleted while the model ran.
    existing = {post.pk for post in lock_posts([row.pk for row in rows])}
    CachedPrediction.objects.bulk_create(
        [row for row in rows if row.pk in existing],
        update_conflicts=True,
        unique_fields=["post"],
        update_fields=["network", "guesses"],
    )


def _rounded(prediction: Prediction) -> Prediction:
    types = {code: round(probability, 2) for code, probability in prediction.types.items()}
    return prediction._replace(probability=round(prediction.probability, 3), types=types)


@lru_cache(maxsize=2)
def _load_pretrained(folder: Path) -> Tagger:
    # Imported here, as the web process must not import torch.
    from modelserver.tagging.transformer import TransformerTagger

    return TransformerTagger(folder)


@lru_cache(maxsize=2)
def _load_tuned(file: str) -> Tagger:
    from modelserver.tagging.transformer import TransformerTagger

    with registry.unpacked(file) as folder:
        return TransformerTagger.load_tuned(folder)
