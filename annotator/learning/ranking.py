"""Ordering a mention's candidates. The web process calls this for every linking item, so it stays light."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.db.models import Q, QuerySet

from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.search import search
from annotator.learning import registry
from annotator.learning.models import Version
from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Event, Project
from annotator.workflow.models import Link
from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.toponyms import LEVELS, Toponym
from modelserver.linking.candidates import LinkExample, Precedent, gathered, like_names, query_for
from modelserver.linking.ranker import LinearRanker
from modelserver.tagging.gazetteer_matches import best_place
from modelserver.tagging.type_priors import Kind, levels_of
from modelserver.text.names import name_key
from modelserver.text.spans import Span

SEARCHED, USUAL, RECENT = 12, 15, 200
ENOUGH_LINKS = 40  # of a name, to tell what it usually means
MOST_NAMES = 5000  # of an event, among which a like one is looked for


class Ranking(NamedTuple):
    toponyms: list[Toponym]
    preselect: bool  # whether the first is likelier than "none of these"
    source: str  # what ordered them


def rank_mention(mention: Mention) -> Ranking:
    post = mention.post
    others = [other.span for other in post.mentions.current().order_by("start") if other.pk != mention.pk]
    linker = Linker(post.project, post.event)
    ranked = linker.rank(post.masked, mention.span, others)
    return Ranking(
        [toponym for toponym, _ in ranked], preselect=bool(ranked) and ranked[0][1] > 0, source=linker.source
    )


def ranker_of(version: Version | None) -> LinearRanker:
    return LinearRanker(version.settings["weights"]) if version else LinearRanker()


class Linker:
    """Ranks mentions of one event. `names` are more of its mentions, which say where it is."""

    def __init__(self, project: Project, event: Event | None, names: Iterable[str] = ()) -> None:
        self.project, self.event, self.names = project, event, Counter(name_key(name) for name in names)
        self.countries = tuple(event.countries) if event else ()
        self.area = Area(self.countries, event.bbox if event else None)
        self.searched = lru_cache(2000)(self._search)
        self.linked: Callable[[str, bool], list[tuple[Toponym | None, int]]] = lru_cache(2000)(self._linked)

    @cached_property
    def version(self) -> Version | None:
        return registry.current(self.project, Version.Kind.RANKER)

    @property
    def source(self) -> str:
        return str(self.version or "prior")

    @cached_property
    def usual(self) -> list[tuple[Toponym, float]]:
        known = _recent_names(event=self.event.pk) if self.event else ()
        names = (self.names + Counter(known)).most_common(USUAL)
        found = [(place, count) for key, count in names if (place := _likely_place(key, self.countries))]
        return [(place, count / sum(count for _, count in found)) for place, count in found]

    def rank(self, text: str, span: Span, others: Sequence[Span]) -> list[tuple[Toponym, float]]:
        return ranker_of(self.version).rank(self.example(text, span, others))

    def example(self, text: str, span: Span, others: Sequence[Span]) -> LinkExample:
        precedents = self.precedents(name_key(text[span.start : span.end])[:200])
        usable = (it for it in precedents if it.place and (not it.elsewhere or self._travels(it.place)))
        candidates = gathered(self.searched(query_for(text, span.start, span.end)), usable)
        kind = self.project.types_by_code.get(span.type)
        levels = levels_of(Kind(kind.code, kind.name, levels=tuple(kind.levels))) if kind else ()
        neighbours = (_likely_place(name_key(text[start:end]), self.countries) for start, end, _ in others[:10])
        return LinkExample(
            text, span.start, span.end, [it._replace(in_area=self.area.holds(it.toponym)) for it in candidates],
            levels=levels, countries=self.countries, usual=self.usual,
            neighbours=[place for place in neighbours if place],
            unresolved=sum(it.here for it in precedents if not it.place),
        )  # fmt: skip

    def _travels(self, place: Toponym) -> bool:
        """Tripoli in a Libyan event says nothing about Tripoli in a Lebanese one."""
        return place["country_code"] in self.countries or place["level"] in LEVELS[:3]

    def _search(self, name: str) -> list[Toponym]:
        return search(self.project, name, event=self.event, limit=SEARCHED).toponyms

    def precedents(self, key: str) -> list[Precedent]:
        if found := [Precedent(place, here=count) for place, count in self.linked(key, True)]:
            return found
        for other, likeness in like_names(key, self.event_names).items():
            found += (Precedent(place, likeness=likeness) for place, _ in self.linked(other, True)[:1])
        return found + [Precedent(place, elsewhere=count) for place, count in self.linked(key, False)]

    @cached_property
    def event_names(self) -> Collection[str]:
        return list(_names(event=self.event.pk)) if self.event else []

    def _linked(self, key: str, here: bool) -> list[tuple[Toponym | None, int]]:
        """What this event's links, or the others', gave a name, and how often. Control and dev posts teach nothing."""
        rows = list(_links(here, key=key, project=self.project.pk, event=self.event.pk if self.event else 0))
        places = dict(_places(links=list(dict(rows).values())))
        return [(places.get(place), count) for place, count in Counter(place for place, _ in rows).most_common()]


def _recent_names(*, event: int) -> QuerySet[Mention, str]:
    posts = Post.objects.filter(event=event, sample=Sample.POOL, decided_at__isnull=False).order_by("-decided_at")
    return Mention.objects.current().filter(post__in=posts.values("pk")[:RECENT]).values_list("key", flat=True)


def _names(*, event: int) -> QuerySet[Mention, str]:
    return Mention.objects.filter(event=event).values_list("key", flat=True).distinct()[:MOST_NAMES]


def _links(here: bool, *, key: str, project: int, event: int) -> QuerySet[Link, tuple[str, int]]:
    events = Event.objects.filter(Q(pk=event) if here else ~Q(pk=event), project=project)
    links = Link.objects.decided().filter(mention__key=key, mention__post__sample=Sample.POOL)
    return links.filter(mention__event__in=events).values_list("toponym_id", "pk")[:ENOUGH_LINKS]


def _places(*, links: list[int]) -> QuerySet[Link, tuple[str, Toponym | None]]:
    return Link.objects.filter(pk__in=links).values_list("toponym_id", "toponym")


@lru_cache(maxsize=20_000)
def _likely_place(key: str, countries: tuple[str, ...]) -> Toponym | None:
    """By the offline gazetteer alone, which never changes."""
    places = offline_index().named([key]).get(key)
    return offline_index().get(best_place(places, countries).id) if places else None
