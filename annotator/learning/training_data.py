"""What a model may learn from, what chooses between versions, and what measures them."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet

from annotator.learning.project_places import ProjectPlaces
from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Project
from modelserver.geoparser import BATCH_SIZE, match_names
from modelserver.slicing import slices
from modelserver.tagging.tagger import Example
from modelserver.text.spans import Span

# Only the latest posts of each sample are read.
MAX_TRAINING_POSTS = 20_000
MAX_SCORED_POSTS = 1000
# On fewer dev posts, luck too often outweighs a real gain. Until there are enough, some pool posts are held out.
ENOUGH_DEV = 100
HOLD_OUT_ONE_IN = 6
MAX_HELD_OUT = 200


def decided_posts(project: Project, sample: str) -> QuerySet[Post]:
    """A pool post is left out if it has a copy among the control or dev posts."""
    posts = Post.objects.filter(project=project, sample=sample, decided_at__isnull=False)
    if sample != Sample.POOL:
        return posts
    copies = Post.objects.filter(project=project, copy_key=OuterRef("copy_key")).exclude(sample=Sample.POOL)
    return posts.filter(~Exists(copies))


def may_be_held_out(post: Post) -> bool:
    return post.copy_key % HOLD_OUT_ONE_IN == 0


def digest_of(data: object) -> str:
    return hashlib.sha256(repr(data).encode()).hexdigest()


def examples_of(project: Project, posts: Sequence[Post]) -> list[Example]:
    """The posts as the geoparser takes them: masked, and with their events' names."""
    event_names = dict(project.events.values_list("pk", "name"))
    return [Example(post.masked, event=event_names[post.event_id]) for post in posts]


class Corpus:
    """One language's decided posts, one of each group of copies, the latest first."""

    def __init__(self, project: Project, lang: str) -> None:
        self.project = project
        self.lang = lang
        self.spans: dict[int, list[Span]] = defaultdict(list)
        self._examples: dict[int, Example] = {}
        self.pool = self._read(Sample.POOL, MAX_TRAINING_POSTS)
        dev = self._read(Sample.DEV, MAX_SCORED_POSTS)
        self.held_out: list[Post] = []
        if len(dev) < ENOUGH_DEV:
            # The earliest, so that a post which was once held out stays so.
            self.held_out = [post for post in self.pool if may_be_held_out(post)][-MAX_HELD_OUT:]
        self.dev = dev + self.held_out

    @cached_property
    def control(self) -> list[Post]:
        return self._read(Sample.CONTROL, MAX_SCORED_POSTS)

    @property
    def without_held_out(self) -> list[Post]:
        held_out = set(self.held_out)
        return [post for post in self.pool if post not in held_out]

    def has_mentions(self, posts: list[Post]) -> bool:
        return any(self.spans[post.pk] for post in posts)

    def digest(self, posts: list[Post]) -> str:
        return digest_of(sorted((post.pk, self.spans[post.pk]) for post in posts))

    def examples(self, posts: list[Post]) -> list[Example]:
        """With their decided spans and the gazetteer's names."""
        new_posts = [post for post in posts if post.pk not in self._examples]
        if new_posts:
            matched = match_names(examples_of(self.project, new_posts), ProjectPlaces(self.project))
            for post, example in zip(new_posts, matched, strict=True):
                self._examples[post.pk] = example._replace(spans=self.spans[post.pk])
        return [self._examples[post.pk] for post in posts]

    def _read(self, sample: str, limit: int) -> list[Post]:
        latest = decided_posts(self.project, sample).filter(lang=self.lang).order_by("-decided_at", "-pk")[:limit]
        one_of_each = {(post.copy_key, post.event_id): post for post in latest}
        posts = list(one_of_each.values())
        codes = set(self.project.types.values_list("code", flat=True))
        for batch in slices(posts, BATCH_SIZE):
            mentions = Mention.objects.current().filter(post__in=batch, type__in=codes).order_by("start")
            for post_id, start, end, code in mentions.values_list("post", "start", "end", "type"):
                self.spans[post_id].append(Span(start, end, code))
        return posts
