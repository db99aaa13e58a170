"""The tagger that a project has now, for one language."""

import logging
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from django.conf import settings
from django.db import transaction

from annotator.learning import registry
from annotator.learning.examples import CHUNK, examples_of, kinds_of
from annotator.learning.models import Reading, Version
from annotator.posts.locks import lock_posts
from annotator.posts.models import Post
from annotator.projects.models import Project
from modelserver.tagging.base_models import DEFAULT_BASES, Base, NoWeights, find_base
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import blend
from modelserver.tagging.tagger import Example, Guess, Tagger, choose
from modelserver.text.spans import Span

logger = logging.getLogger(__name__)
Readings = list[list[Guess] | None]
GAZETTEER, PRETRAINED = "gazetteer", "pretrained"


def base_names(lang: str) -> list[str]:
    chosen = settings.BASE_MODELS[lang]
    return [] if chosen == "off" else [chosen] if chosen else DEFAULT_BASES[lang]


class ProjectTagger:
    """Without `network` it needs no torch. `broken` names the transformers to do without, and gains any that fail."""

    def __init__(
        self,
        project: Project,
        lang: str,
        network: bool = True,
        download: bool = False,
        broken: dict[str, str] | None = None,
    ) -> None:
        self.project, self.lang, self.download = project, lang, download
        self.broken = {} if broken is None else broken
        self.uses_network, self.no_weights = network and bool(base_names(lang)), ""
        self.kinds = kinds_of(project)
        self.version = registry.current(project, Version.Kind.QUICK, lang)
        self.tuned = registry.current(project, Version.Kind.TRANSFORMER, lang) if self.uses_network else None
        self.quick = CrfTagger(self.kinds, registry.parts_of(self.version.file) if self.version else None)

    @cached_property
    def base(self) -> Base | None:
        try:
            return find_base(base_names(self.lang), self.download) if self.uses_network else None
        except NoWeights as error:
            self.no_weights = str(error)
            return None

    @property
    def wants_weights(self) -> bool:
        """It has no base model, or only a second choice, and has not gone on to a tuned one."""
        if self.tuned or not self.uses_network:
            return False
        return self.base is None or self.base.name != base_names(self.lang)[0]

    @cached_property
    def _network(self) -> str:
        return self.tuned.file if self.tuned else self.base.name if self.base and self.base.finds_places else ""

    @property
    def network(self) -> str:
        """Which transformer reads the posts, if any does."""
        return "" if self._network in self.broken else self._network

    @property
    def source(self) -> str:
        """Such as `gazetteer`, `gazetteer+pretrained`, `v7+pretrained` or `v7+v5`."""
        return "+".join(map(str, [self.version or GAZETTEER, *([self.tuned or PRETRAINED] if self.network else [])]))

    def guess(self, examples: Sequence[Example], readings: Readings | None = None) -> list[list[Guess]]:
        readings = self.read(examples) if readings is None else readings
        return blend(self.quick, examples, readings, tuned=bool(self.tuned))

    def tag(self, examples: Sequence[Example], readings: Readings | None = None) -> list[list[Span]]:
        return [choose(guesses) for guesses in self.guess(examples, readings)]

    def read(self, examples: Sequence[Example]) -> Readings:
        if examples and self.network:
            try:
                tagger = _tuned(self.tuned.file) if self.tuned else _pretrained(self.base and self.base.folder)
                return list(tagger.guess(examples))
            except Exception as error:  # Out of memory, or a damaged file: the quick learner carries on alone.
                logger.exception("The transformer for %s would not run", self.lang)
                self.broken[self.network] = f"{type(error).__name__}: {error}"[:300]
        return [None] * len(examples)

    def kept_readings(self, posts: Sequence[Post]) -> Readings:
        kept: dict[int, list[Guess]] = {}
        for start in range(0, len(posts) if self.network else 0, CHUNK):
            rows = Reading.objects.filter(post__in=posts[start : start + CHUNK], network=self.network)
            kept |= {post: [Guess(*guess) for guess in found] for post, found in rows.values_list("post", "guesses")}
        return [kept.get(post.pk) for post in posts]

    def readings(self, posts: Sequence[Post], examples: Sequence[Example]) -> Readings:
        """A transformer reads each post once."""
        readings = self.kept_readings(posts)
        missing = [index for index, reading in enumerate(readings) if reading is None]
        new = []
        for index, guesses in zip(missing, self.read([examples[index] for index in missing]), strict=True):
            if guesses is not None:
                readings[index] = rounded = [_rounded(guess) for guess in guesses]
                new.append(Reading(post_id=posts[index].pk, network=self.network, guesses=rounded))
        if new:
            with transaction.atomic():
                there = {post.pk for post in lock_posts([reading.pk for reading in new])}
                again = {"unique_fields": ["post"], "update_fields": ["network", "guesses"]}
                Reading.objects.bulk_create((it for it in new if it.pk in there), update_conflicts=True, **again)  # type: ignore[arg-type]
        return readings


def cold_spans(project: Project, posts: Sequence[Post]) -> list[list[Span]]:
    """What the gazetteer alone would suggest, with nothing learned from the project."""
    guesses = blend(CrfTagger(kinds_of(project)), examples_of(project, posts), [None] * len(posts), tuned=False)
    return [choose(found) for found in guesses]


def _rounded(guess: Guess) -> Guess:
    return guess._replace(chance=round(guess.chance, 3), types={code: round(p, 2) for code, p in guess.types.items()})


@lru_cache(maxsize=2)
def _pretrained(folder: Path) -> Tagger:
    from modelserver.tagging.transformer import TransformerTagger

    return TransformerTagger(folder)


@lru_cache(maxsize=2)
def _tuned(file: str) -> Tagger:
    from modelserver.tagging.transformer import TransformerTagger

    with registry.unpacked(file) as folder:
        return TransformerTagger.fitted(folder)
