"""What a tagger may learn from, what chooses between taggers, and what measures them."""

import hashlib
from collections import defaultdict
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet

from annotator.learning.examples import CHUNK, examples_of
from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Project
from modelserver.slicing import slices
from modelserver.tagging.tagger import Example
from modelserver.text.spans import Span

MOST_LEARNED, MOST_JUDGING = 20_000, 1000  # the latest, of each sample
ENOUGH_DEV = 100  # On fewer, luck too often outweighs a real gain.
SLICE = 6  # while dev posts are fewer, one pool post in so many stands in for them
LARGEST_SLICE = 200


def decided(project: Project, sample: str) -> QuerySet[Post]:
    """A pool post with a copy among the control or dev posts is no pool post."""
    posts = Post.objects.filter(project=project, sample=sample, decided_at__isnull=False)
    twins = Post.objects.filter(project=project, copy_key=OuterRef("copy_key")).exclude(sample=Sample.POOL)
    return posts.filter(~Exists(twins)) if sample == Sample.POOL else posts


def in_slice(key: int) -> bool:
    return key % SLICE == 0


class Corpus:
    """One language's decided posts, one of each group of copies, the latest first."""

    def __init__(self, project: Project, lang: str) -> None:
        self.project, self.lang = project, lang
        self.spans: dict[int, list[Span]] = defaultdict(list)
        self._examples: dict[int, Example] = {}
        self.pool = self._read(Sample.POOL, MOST_LEARNED)
        dev = self._read(Sample.DEV, MOST_JUDGING)
        # The earliest, so that a post which was once held out stays so.
        held = [post for post in self.pool if in_slice(post.copy_key)][-LARGEST_SLICE:]
        self.slice = held if len(dev) < ENOUGH_DEV else []
        self.judging = dev + self.slice

    @cached_property
    def control(self) -> list[Post]:
        return self._read(Sample.CONTROL, MOST_JUDGING)

    @property
    def without_slice(self) -> list[Post]:
        held = set(self.slice)
        return [post for post in self.pool if post not in held]

    def has_mentions(self, posts: list[Post]) -> bool:
        return any(self.spans[post.pk] for post in posts)

    def digest(self, posts: list[Post]) -> str:
        return digest_of(sorted((post.pk, self.spans[post.pk]) for post in posts))

    def examples(self, posts: list[Post]) -> list[Example]:
        new = [post for post in posts if post.pk not in self._examples]
        self._examples |= zip((post.pk for post in new), examples_of(self.project, new, self.spans), strict=True)
        return [self._examples[post.pk] for post in posts]

    def _read(self, sample: str, most: int) -> list[Post]:
        latest = decided(self.project, sample).filter(lang=self.lang).order_by("-decided_at", "-pk")[:most]
        posts = list({(post.copy_key, post.event_id): post for post in latest}.values())
        codes = set(self.project.types.values_list("code", flat=True))
        for some in slices(posts, CHUNK):
            mentions = Mention.objects.current().filter(post__in=some, type__in=codes)
            for post, *span in mentions.order_by("start").values_list("post", "start", "end", "type"):
                self.spans[post].append(Span._make(span))
        return posts


def digest_of(data: object) -> str:
    return hashlib.sha256(repr(data).encode()).hexdigest()
