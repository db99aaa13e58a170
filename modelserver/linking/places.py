"""What the geoparser needs to know of places and of earlier links, and an implementation with no database."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Protocol

from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.search import search
from modelserver.gazetteer.toponyms import Toponym

# The places that links gave a name, each with its count, the commonest first. None stands for "unresolvable".
LinkCounts = list[tuple[Toponym | None, int]]
Search = Callable[[str, Area], Sequence[Toponym]]

SEARCH_HITS = 12
RECENT_POSTS = 200


class Places(Protocol):
    """Events are given by name. An unknown event has no area and no links of its own."""

    def world(self) -> Index:
        """The offline gazetteer."""

    def indexes(self) -> Sequence[Index]:
        """The gazetteers whose names the tagger looks for, starting with `world`."""

    def area(self, event: str) -> Area: ...

    def search(self, name: str, event: str) -> Sequence[Toponym]:
        """About SEARCH_HITS places that the name may mean, best first."""

    def links(self, key: str, event: str, here: bool) -> LinkCounts:
        """What this event's links gave a name key or, if not `here`, what those of the other events gave it."""

    def names(self, event: str) -> Collection[str]:
        """The event's name keys that may have links."""

    def recent_names(self, event: str) -> Iterable[str]:
        """The name key of each mention in the event's latest RECENT_POSTS labelled posts."""


class InMemoryPlaces:
    """Knows only the links that it is given, so a ranker can be shown each link as it was before it was made."""

    def __init__(
        self,
        indexes: Sequence[Index],
        search: Search,
        areas: Mapping[str, Area],
        recent_names: Callable[[str], Iterable[str]] = lambda event: (),
    ) -> None:
        self._indexes = indexes
        self._search = search
        self._areas = areas
        self._recent_names = recent_names
        self._toponyms: dict[str, Toponym | None] = {}
        # By event and then by name key, the number of links to each toponym id.
        self._links: dict[str, dict[str, Counter[str]]] = defaultdict(dict, {event: {} for event in areas})

    def add_link(self, event: str, key: str, toponym: Toponym | None) -> None:
        toponym_id = toponym["id"] if toponym else ""
        self._toponyms[toponym_id] = toponym
        self._links[event].setdefault(key, Counter())[toponym_id] += 1

    def world(self) -> Index:
        return self._indexes[0]

    def indexes(self) -> Sequence[Index]:
        return self._indexes

    def area(self, event: str) -> Area:
        return self._areas.get(event, Area())

    def search(self, name: str, event: str) -> Sequence[Toponym]:
        return self._search(name, self.area(event))

    def links(self, key: str, event: str, here: bool) -> LinkCounts:
        counts = Counter[str]()
        for other_event, by_key in self._links.items():
            if (other_event == event) == here:
                counts.update(by_key.get(key))
        return [(self._toponyms[toponym_id], count) for toponym_id, count in counts.most_common()]

    def names(self, event: str) -> Collection[str]:
        return self._links[event].keys()

    def recent_names(self, event: str) -> Iterable[str]:
        return self._recent_names(event)


def search_indexes(indexes: Sequence[Index], name: str, area: Area) -> list[Toponym]:
    """A search without the places that a project has adopted from its links, which would give the answers away."""
    return search(indexes, name, area, SEARCH_HITS)
