"""Keeping suggestions current: first for the posts that are about to be served, then for the rest."""

from collections.abc import Iterable, Iterator, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.learning import ordering
from annotator.learning.examples import examples_of
from annotator.learning.models import LANGUAGES, Loop, Version
from annotator.learning.taggers import ProjectTagger
from annotator.posts.locks import lock_posts
from annotator.posts.models import Post, Sample, Suggestion
from annotator.projects.models import Project
from annotator.workflow.models import OPEN, Task, TaskState
from annotator.workflow.stages import Stage
from modelserver.tagging.tagger import Example, Guess
from modelserver.text.spans import Span, dump_spans

HEAD = 60  # of each queue
PIECE = 128  # posts, about a second's work for a transformer


class Suggester:
    """One round of the work, with the models that are current as it starts."""

    def __init__(self, project: Project, loop: Loop, downloadable: Iterable[str] = ()) -> None:
        self.project, self.loop, self.downloadable = project, loop, set(downloadable)
        self.taggers: dict[str, ProjectTagger] = {}

    def tagger(self, lang: str) -> ProjectTagger:
        if lang not in self.taggers:
            download = lang in self.downloadable
            self.taggers[lang] = ProjectTagger(self.project, lang, download=download, broken=self.loop.broken)
        return self.taggers[lang]

    def serve_head(self) -> None:
        """Those who are waiting get the new model's suggestions, and then its order."""
        self._suggest_soon(self._head())
        trained = self.project.versions.filter(state=Version.State.CURRENT).exclude(kind=Version.Kind.RANKER)
        self.loop.ordering = self.project.order == Project.Order.ACTIVE and trained.exists()
        if self.loop.ordering:
            self._suggest_soon(ordering.put_first(self.project, self._rough_guesses))

    def sweep(self) -> bool:
        """Do one more piece of the rest, new posts first. False if there was none left."""
        loop = self.loop
        if posts := self._after(loop.seen_to):
            self.suggest(self._waiting(posts))
            loop.seen_to, loop.stamp = posts[-1], loop.stamp or self._stamp()
            return True
        if loop.swept_to is None:
            if loop.stamp == self._stamp():
                return False
            loop.swept_to, loop.stamp = 0, self._stamp()
        posts = self._after(loop.swept_to)
        self.suggest(self._waiting(posts))
        loop.swept_to = posts[-1] if posts else None
        return True

    def suggest(self, posts: Sequence[Post]) -> None:
        for tagger, own, examples in self._by_language(posts):
            _store(self.project, own, tagger.tag(examples, tagger.readings(own, examples)), tagger.source)
            self.loop.sources[tagger.lang] = tagger.source

    def _suggest_soon(self, ids: Sequence[int]) -> None:
        posts = self._waiting(ids)
        # A transformer takes seconds to load, and until then a suggestion without it is better than none.
        bare = set(Post.objects.filter(pk__in=ids, suggestion=None).values_list("pk", flat=True))
        for tagger, own, examples in self._by_language([post for post in posts if post.pk in bare]):
            if tagger.network:
                alone = ProjectTagger(self.project, tagger.lang, network=False)
                _store(self.project, own, alone.tag(examples), alone.source)
        for start in range(0, len(posts), PIECE):
            self.suggest(posts[start : start + PIECE])

    def _rough_guesses(self, posts: Sequence[Post]) -> Iterator[tuple[Post, Example, list[Guess]]]:
        """With the transformer's help only where it has read the post already."""
        for tagger, own, examples in self._by_language(posts):
            yield from zip(own, examples, tagger.guess(examples, tagger.kept_readings(own)), strict=True)

    def _by_language(self, posts: Sequence[Post]) -> Iterator[tuple[ProjectTagger, list[Post], list[Example]]]:
        for lang in LANGUAGES:
            if own := [post for post in posts if post.lang == lang]:
                yield self.tagger(lang), own, examples_of(self.project, own)

    def _head(self) -> list[int]:
        tasks = Task.objects.filter(project=self.project, stage=Stage.LABEL).order_by("rank")
        queues = [tasks.filter(state=TaskState.STARTED)]
        queues += [tasks.filter(state=TaskState.NEW, sample=sample) for sample in (Sample.POOL, Sample.DEV)]
        if len(self.loop.sources) > 1:
            queues = [queue.filter(lang=lang) for queue in queues for lang in self.loop.sources]
        return [post for queue in queues for post in queue.values_list("post", flat=True)[:HEAD]]

    def _after(self, pk: int) -> list[int]:
        return list(self.project.posts.filter(pk__gt=pk).order_by("pk").values_list("pk", flat=True)[:PIECE])

    def _waiting(self, ids: Sequence[int]) -> list[Post]:
        posts = _may_suggest(Post.objects.filter(pk__in=ids)).in_bulk()
        return [posts[pk] for pk in ids if pk in posts]

    def _stamp(self) -> str:
        """Changes when the rest are worth doing again: a new transformer, twice the labels, a rollback, other types."""
        stamp: list[object] = [sorted(self.project.types.values_list("code", flat=True))]
        for tagger in map(self.tagger, sorted(self.loop.sources)):
            stamp.append(tagger.network)
            if quick := tagger.version:
                stamp.append(str(quick) if quick.held or quick.origin else quick.examples.bit_length())
        return repr(stamp)


def _may_suggest(posts: QuerySet[Post]) -> QuerySet[Post]:
    first_time = Task.objects.filter(post=OuterRef("pk"), mention=None, stage=Stage.LABEL, state__in=OPEN, round=1)
    return (
        posts.filter(Exists(first_time)).exclude(sample=Sample.CONTROL).exclude(suggestion__source=Suggestion.IMPORTED)
    )


@transaction.atomic
def _store(project: Project, posts: Sequence[Post], found: Sequence[list[Span]], source: str) -> None:
    """Whatever was true of the posts and the types before the model ran may have changed since."""
    ids = [post.pk for post in posts]
    lock_posts(ids)
    still = set(_may_suggest(Post.objects.filter(pk__in=ids)).values_list("pk", flat=True))
    codes = set(project.types.values_list("code", flat=True))
    rows = [
        Suggestion(post_id=pk, spans=dump_spans(span for span in spans if span.type in codes), source=source)
        for pk, spans in zip(ids, found, strict=True)
        if pk in still
    ]
    Suggestion.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["post"], update_fields=["spans", "source"]
    )
