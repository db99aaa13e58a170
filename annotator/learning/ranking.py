"""Ordering a mention's candidates. The web process calls this for every linking item, so it stays light."""

from collections import Counter
from collections.abc import Iterable, Sequence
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
from modelserver.matching import best_place
from modelserver.names import name_key
from modelserver.places import LEVELS, Toponym, representative, same_place
from modelserver.ranking import Candidate, LinearRanker, LinkExample
from modelserver.spans import Span

SEARCHED, USUAL, RECENT = 12, 15, 200
# A toponym, or none for "unresolvable"; how many links gave a name that; and whether they are this event's.
Precedent = tuple[Toponym | None, int, bool]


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
        self.searched, self.precedents = lru_cache(2000)(self._search), lru_cache(2000)(self._precedents)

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
        precedents = self.precedents(name_key(text[span.start : span.end])[:200])
        return ranker_of(self.version).rank(self.example(text, span, others, precedents))

    def example(self, text: str, span: Span, others: Sequence[Span], precedents: Sequence[Precedent]) -> LinkExample:
        candidates = [
            Candidate(place, position) for position, place in enumerate(self.searched(text[span.start : span.end]))
        ]
        for place, count, here in precedents:
            if place and (here or self._travels(place)):
                at = next((n for n, it in enumerate(candidates) if same_place(place, it.toponym)), len(candidates))
                old = candidates[at] if at < len(candidates) else Candidate(place)
                candidates[at : at + 1] = [
                    old._replace(
                        # The precedents come commonest first, and that record is the one to repeat.
                        toponym=old.toponym if old.links else representative(place, old.toponym),
                        links=old.links + count * here,
                        links_elsewhere=old.links_elsewhere + count * (not here),
                    )
                ]
        kind = self.project.types_by_code.get(span.type)
        neighbours = (_likely_place(name_key(text[start:end]), self.countries) for start, end, _ in others[:10])
        return LinkExample(
            text, span.start, span.end, [it._replace(in_area=self.area.holds(it.toponym)) for it in candidates],
            levels=kind.levels if kind else (), countries=self.countries, usual=self.usual,
            neighbours=[place for place in neighbours if place],
            unresolved=sum(count for place, count, here in precedents if here and not place),
        )  # fmt: skip

    def _travels(self, place: Toponym) -> bool:
        """Tripoli in a Libyan event says nothing about Tripoli in a Lebanese one."""
        return place["country_code"] in self.countries or place["level"] in LEVELS[:3]

    def _search(self, name: str) -> list[Toponym]:
        return search(self.project, name, event=self.event, limit=SEARCHED).toponyms

    def _precedents(self, key: str) -> list[Precedent]:
        """Links on control and dev posts teach nothing."""
        links = Link.objects.decided().filter(mention__key=key, mention__post__sample=Sample.POOL)
        own, counts, records = self.event.pk if self.event else 0, Counter[tuple[str, bool]](), {}
        for here, events in ((True, [own]), (False, self.project.events.exclude(pk=own).values("pk"))):
            for pk, place in links.filter(mention__event__in=events).values_list("pk", "toponym_id")[:RECENT]:
                counts[place, here] += 1
                records[place] = pk
        places = dict(Link.objects.filter(pk__in=records.values()).values_list("toponym_id", "toponym"))
        return [(places.get(place), count, here) for (place, here), count in counts.most_common()]


@lru_cache(maxsize=20_000)
def _likely_place(key: str, countries: tuple[str, ...]) -> Toponym | None:
    """By the offline gazetteer alone, which never changes."""
    places = offline_index().named([key]).get(key)
    return offline_index().get(best_place(places, countries).id) if places else None
