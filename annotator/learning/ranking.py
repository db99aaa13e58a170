"""Ordering a mention's candidates. The web process calls this for every linking item, so it stays light."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache

from annotator.gazetteer.entries import Area
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.search import search
from annotator.learning import registry
from annotator.learning.models import Version
from annotator.linking.candidates import Ranking
from annotator.linking.models import Link
from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Event, Project
from modelserver.candidates import LinkExample, Precedent, gathered, like_names, query_for
from modelserver.matching import best_place
from modelserver.names import name_key
from modelserver.places import LEVELS, Toponym
from modelserver.ranking import LinearRanker
from modelserver.spans import Span

SEARCHED, USUAL, RECENT = 12, 15, 200
MOST_NAMES = 5000  # of an event, among which a like one is looked for


def rank_mention(mention: Mention) -> Ranking:
    post = mention.post
    others = [other.span for other in post.mentions.current() if other.pk != mention.pk]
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
        posts = Post.objects.filter(project=self.project, decided_at__isnull=False).order_by("-decided_at")
        recent = posts.filter(event=self.event, sample=Sample.POOL).values("pk")[:RECENT]
        known = Mention.objects.current().filter(post__in=recent).values_list("key", flat=True) if self.event else ()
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
        neighbours = (_likely_place(name_key(text[start:end]), self.countries) for start, end, _ in others[:10])
        return LinkExample(
            text, span.start, span.end, [it._replace(in_area=self.area.holds(it.toponym)) for it in candidates],
            levels=kind.levels if kind else (), countries=self.countries, usual=self.usual,
            neighbours=[place for place in neighbours if place],
            unresolved=sum(it.here for it in precedents if not it.place),
        )  # fmt: skip

    def _travels(self, place: Toponym) -> bool:
        """Tripoli in a Libyan event says nothing about Tripoli in a Lebanese one."""
        return place["country_code"] in self.countries or place["level"] in LEVELS[:3]

    def _search(self, name: str) -> list[Toponym]:
        return search(self.project, name, event=self.event, limit=SEARCHED).toponyms

    def precedents(self, key: str) -> list[Precedent]:
        found = [Precedent(place, here=count) for place, count in self.linked(key, True)]
        if not found:
            for other, likeness in like_names(key, self.event_names).items():
                found += (Precedent(place, likeness=likeness) for place, _ in self.linked(other, True)[:1])
        return found + [Precedent(place, elsewhere=count) for place, count in self.linked(key, False)]

    @cached_property
    def event_names(self) -> Collection[str]:
        return list(self.event.mentions.values_list("key", flat=True).distinct()[:MOST_NAMES]) if self.event else []

    def _linked(self, key: str, here: bool) -> list[tuple[Toponym | None, int]]:
        """What this event's links, or the others', gave a name, and how often. Control and dev posts teach nothing."""
        own = self.event.pk if self.event else 0
        events = self.project.events.filter(pk=own) if here else self.project.events.exclude(pk=own)
        links = Link.objects.decided().filter(mention__key=key, mention__post__sample=Sample.POOL)
        rows = list(links.filter(mention__event__in=events).values_list("toponym_id", "pk")[:RECENT])
        places = dict(Link.objects.filter(pk__in=dict(rows).values()).values_list("toponym_id", "toponym"))
        return [(places.get(place), count) for place, count in Counter(place for place, _ in rows).most_common()]


@lru_cache(maxsize=20_000)
def _likely_place(key: str, countries: tuple[str, ...]) -> Toponym | None:
    """By the offline gazetteer alone, which never changes."""
    places = offline_index().named([key]).get(key)
    return offline_index().get(best_place(places, countries).id) if places else None
