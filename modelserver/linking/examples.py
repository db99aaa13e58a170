"""Building what a ranker sees of a mention. Prediction, training and the experiments all build it here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from modelserver.gazetteer.index import Index
from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.candidates import (
    COUNTRY_OR_LARGER,
    LinkExample,
    Precedent,
    merge_candidates,
    query_for,
    similar_names,
)
from modelserver.linking.places import Places
from modelserver.tagging.gazetteer_matches import best_place
from modelserver.tagging.type_priors import PlaceType, levels_of
from modelserver.text.names import mention_key, name_key
from modelserver.text.spans import Span

MAX_NEIGHBOURS = 10
MAX_FREQUENT_PLACES = 15
CACHED_SEARCHES = 2000


class ExampleBuilder:
    """For the mentions of one event. `more_names` are mentions of it that `places` lacks: they say where it is."""

    def __init__(
        self, places: Places, place_types: Iterable[PlaceType], event: str, more_names: Iterable[str] = ()
    ) -> None:
        self.places = places
        self.event = event
        self.area = places.area(event)
        self.countries = tuple(self.area.countries)
        self.levels = {place_type.code: levels_of(place_type) for place_type in place_types}
        self.more_keys = Counter(name_key(name) for name in more_names)
        self._search = lru_cache(CACHED_SEARCHES)(places.search)

    def example(self, text: str, span: Span, other_spans: Sequence[Span]) -> LinkExample:
        """`other_spans` are the post's other mentions."""
        precedents = self._precedents(mention_key(text[span.start : span.end]))
        hits = self._search(query_for(text, span.start, span.end), self.event)
        candidates = merge_candidates(hits, filter(self._is_usable, precedents))
        neighbours = [self._likely_place(name_key(text[start:end])) for start, end, _ in other_spans[:MAX_NEIGHBOURS]]
        return LinkExample(
            text,
            span.start,
            span.end,
            candidates=[candidate._replace(in_area=self.area.holds(candidate.toponym)) for candidate in candidates],
            levels=self.levels.get(span.type, ()),
            countries=self.countries,
            neighbours=[place for place in neighbours if place],
            frequent_places=self._frequent_places,
            unresolved=sum(precedent.here for precedent in precedents if not precedent.place),
        )

    def _precedents(self, key: str) -> list[Precedent]:
        """The event's own links for the name. Only if it has none do similar names and other events count."""
        own_links = self.places.links(key, self.event, here=True)
        if own_links:
            return [Precedent(place, here=count) for place, count in own_links]
        precedents = []
        for other_key, similarity in similar_names(key, self.places.names(self.event)).items():
            for place, _ in self.places.links(other_key, self.event, here=True)[:1]:
                precedents.append(Precedent(place, similarity=similarity))
        for place, count in self.places.links(key, self.event, here=False):
            precedents.append(Precedent(place, elsewhere=count))
        return precedents

    def _is_usable(self, precedent: Precedent) -> bool:
        """Tripoli in a Libyan event says nothing about Tripoli in a Lebanese one."""
        place = precedent.place
        if not place:
            return False
        if not precedent.elsewhere:
            return True
        return place["country_code"] in self.countries or place["level"] in COUNTRY_OR_LARGER

    @cached_property
    def _frequent_places(self) -> list[tuple[Toponym, float]]:
        keys = self.more_keys + Counter(self.places.recent_names(self.event))
        counted = []
        for key, count in keys.most_common(MAX_FREQUENT_PLACES):
            if place := self._likely_place(key):
                counted.append((place, count))
        total = sum(count for _, count in counted)
        return [(place, count / total) for place, count in counted]

    def _likely_place(self, key: str) -> Toponym | None:
        return _most_prominent(self.places.world(), key, self.countries)


@lru_cache(maxsize=20_000)
def _most_prominent(world: Index, key: str, countries: tuple[str, ...]) -> Toponym | None:
    """The offline gazetteer never changes, so its answers are kept for the life of the process."""
    namesakes = world.named([key]).get(key)
    if not namesakes:
        return None
    return world.get(best_place(namesakes, countries).id)
