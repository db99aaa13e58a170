"""Keeping suggestions current: first for the posts that are about to be served, then for the rest."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.learning import ordering
from annotator.learning.geoparsing import ProjectModels
from annotator.learning.models import LANGUAGES, Loop, ModelKind, Version
from annotator.learning.training_data import examples_of
from annotator.posts.locks import lock_posts
from annotator.posts.models import Post, Sample, Suggestion
from annotator.projects.models import Project
from annotator.workflow.models import OPEN, Task, TaskState
from annotator.workflow.stages import Stage
from modelserver.slicing import slices
from modelserver.text.spans import Span, dump_spans

FRONT_OF_QUEUE = 60  # posts, of each queue
POSTS_PER_STEP = 128  # about a second's work for a transformer


class Suggester:
    """One round of the work, with the models that are current as it starts."""

    def __init__(self, project: Project, loop: Loop, download: Collection[str] = ()) -> None:
        self.project = project
        self.loop = loop
        self.models = ProjectModels(project, download=download, broken=loop.broken)

    def refresh_front(self) -> None:
        """Give the posts that are served next the new model's suggestions, and then let it reorder the queue."""
        self._suggest_at_once(self._front_of_queues())
        taggers = self.project.versions.filter(state=Version.State.CURRENT).exclude(kind=ModelKind.RANKER)
        self.loop.ordering = self.project.order == Project.Order.ACTIVE and taggers.exists()
        if self.loop.ordering:
            self._suggest_at_once(ordering.put_informative_first(self.project, self._predict_cheaply))

    def sweep(self) -> bool:
        """Do one more step of the rest, new posts first. False if there was none left."""
        loop = self.loop
        new_ids = self._ids_after(loop.seen_to)
        if new_ids:
            self._suggest(self._wanting_suggestions(new_ids))
            loop.seen_to = new_ids[-1]
            loop.stamp = loop.stamp or self._stamp()
            return True
        if loop.swept_to is None:
            if loop.stamp == self._stamp():
                return False
            loop.swept_to = 0
            loop.stamp = self._stamp()
        ids = self._ids_after(loop.swept_to)
        self._suggest(self._wanting_suggestions(ids))
        loop.swept_to = ids[-1] if ids else None
        return True

    def _suggest(self, posts: Sequence[Post]) -> None:
        for lang, own_posts in _by_language(posts):
            models = self.models.for_language(lang)
            run_transformer = partial(models.transformer.predict_with_cache, own_posts)
            spans = self.models.geoparser().tag(examples_of(self.project, own_posts), lang, run_transformer)
            _store(self.project, own_posts, spans, models.source)
            self.loop.sources[lang] = models.source

    def _suggest_at_once(self, ids: Sequence[int]) -> None:
        posts = self._wanting_suggestions(ids)
        # A transformer takes seconds to load, and until then a suggestion without it is better than none.
        without_any = set(Post.objects.filter(pk__in=ids, suggestion=None).values_list("pk", flat=True))
        quick_models = ProjectModels(self.project, use_transformers=False)
        for lang, own_posts in _by_language([post for post in posts if post.pk in without_any]):
            if self.models.for_language(lang).transformer.name:
                spans = quick_models.geoparser().tag(examples_of(self.project, own_posts), lang)
                _store(self.project, own_posts, spans, quick_models.for_language(lang).source)
        for step in slices(posts, POSTS_PER_STEP):
            self._suggest(step)

    def _predict_cheaply(self, posts: Sequence[Post]) -> Iterator[ordering.Predicted]:
        """With the transformer's help only where it has read the post already."""
        for lang, own_posts in _by_language(posts):
            examples = examples_of(self.project, own_posts)
            transformer = self.models.for_language(lang).transformer
            read_cache = partial(transformer.predict_with_cache, own_posts, only_cached=True)
            predictions = self.models.geoparser().predict(examples, lang, read_cache)
            yield from map(ordering.Predicted, own_posts, examples, predictions)

    def _front_of_queues(self) -> list[int]:
        tasks = Task.objects.filter(project=self.project, stage=Stage.LABEL).order_by("rank")
        queues = [
            tasks.filter(state=TaskState.STARTED),
            tasks.filter(state=TaskState.NEW, sample=Sample.POOL),
            tasks.filter(state=TaskState.NEW, sample=Sample.DEV),
        ]
        post_ids: list[int] = []
        for queue in queues:
            if len(self.loop.sources) > 1:
                for lang in self.loop.sources:
                    post_ids += queue.filter(lang=lang).values_list("post", flat=True)[:FRONT_OF_QUEUE]
            else:
                post_ids += queue.values_list("post", flat=True)[:FRONT_OF_QUEUE]
        return post_ids

    def _ids_after(self, pk: int) -> list[int]:
        later = self.project.posts.filter(pk__gt=pk).order_by("pk")
        return list(later.values_list("pk", flat=True)[:POSTS_PER_STEP])

    def _wanting_suggestions(self, ids: Sequence[int]) -> list[Post]:
        posts = _may_suggest(Post.objects.filter(pk__in=ids)).in_bulk()
        return [posts[pk] for pk in ids if pk in posts]

    def _stamp(self) -> str:
        """Changes when the rest are worth doing again: a new transformer, twice the labels, a rollback, other types."""
        stamp: list[object] = [sorted(self.project.types.values_list("code", flat=True))]
        for lang in sorted(self.loop.sources):
            models = self.models.for_language(lang)
            stamp.append(models.transformer.name)
            quick = models.quick_version
            if quick and (quick.held or quick.origin):
                stamp.append(str(quick))
            elif quick:
                stamp.append(quick.examples.bit_length())
        return repr(stamp)


def _by_language(posts: Sequence[Post]) -> Iterator[tuple[str, list[Post]]]:
    for lang in LANGUAGES:
        own_posts = [post for post in posts if post.lang == lang]
        if own_posts:
            yield lang, own_posts


def _may_suggest(posts: QuerySet[Post]) -> QuerySet[Post]:
    first_round = Task.objects.filter(post=OuterRef("pk"), mention=None, stage=Stage.LABEL, state__in=OPEN, round=1)
    waiting = posts.filter(Exists(first_round))
    return waiting.exclude(sample=Sample.CONTROL).exclude(suggestion__source=Suggestion.IMPORTED)


@transaction.atomic
def _store(project: Project, posts: Sequence[Post], found: Sequence[list[Span]], source: str) -> None:
    """The posts and the types may have changed while the model ran, so both are checked again."""
    ids = [post.pk for post in posts]
    lock_posts(ids)
    still_waiting = set(_may_suggest(Post.objects.filter(pk__in=ids)).values_list("pk", flat=True))
    codes = set(project.types.values_list("code", flat=True))
    rows = []
    for pk, spans in zip(ids, found, strict=True):
        if pk in still_waiting:
            valid_spans = [span for span in spans if span.type in codes]
            rows.append(Suggestion(post_id=pk, spans=dump_spans(valid_spans), source=source))
    Suggestion.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["post"], update_fields=["spans", "source"]
    )
