"""A project's gazetteers and decided links, as the geoparser asks for them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from annotator.gazetteer.loaded_files import loaded_indexes
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.search import search
from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Event, Project
from annotator.workflow.models import Link
from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.places import RECENT_POSTS, SEARCH_HITS, LinkCounts

ENOUGH_LINKS = 40  # of a name, to tell what it usually means
MAX_NAMES = 5000  # of an event, among which a similar one is looked for
CACHED_NAMES = 2000


class ProjectPlaces:
    """Implements `Places`. Only pool posts count: control and dev posts must never influence a model.

    It caches what it reads, so make one for each request or job. Giving the `events` that are needed saves a query.
    """

    def __init__(self, project: Project, events: Iterable[Event] | None = None) -> None:
        self.project = project
        if events is None:
            events = project.events.all()
        self.events = {event.name: event for event in events}
        self._names: dict[str, list[str]] = {}
        self._cached_links = lru_cache(CACHED_NAMES)(self._read_links)

    def world(self) -> Index:
        return offline_index()

    def indexes(self) -> Sequence[Index]:
        return [offline_index(), *loaded_indexes(self.project)]

    def area(self, event: str) -> Area:
        if event not in self.events:
            return Area()
        return Area(tuple(self.events[event].countries), self.events[event].bbox)

    def search(self, name: str, event: str) -> Sequence[Toponym]:
        return search(self.project, name, event=self.events.get(event), limit=SEARCH_HITS).toponyms

    def links(self, key: str, event: str, here: bool) -> LinkCounts:
        return self._cached_links(key, event, here)

    def names(self, event: str) -> Collection[str]:
        if event not in self.events:
            return []
        if event not in self._names:
            keys = Mention.objects.filter(event=self.events[event].pk).values_list("key", flat=True)
            self._names[event] = list(keys.distinct()[:MAX_NAMES])
        return self._names[event]

    def recent_names(self, event: str) -> Iterable[str]:
        if event not in self.events:
            return []
        posts = Post.objects.filter(event=self.events[event].pk, sample=Sample.POOL, decided_at__isnull=False)
        recent = posts.order_by("-decided_at").values("pk")[:RECENT_POSTS]
        return Mention.objects.current().filter(post__in=recent).values_list("key", flat=True)

    def _read_links(self, key: str, event: str, here: bool) -> LinkCounts:
        event_ids = [self.events[event].pk] if event in self.events else []
        links = Link.objects.decided().filter(mention__key=key, mention__post__sample=Sample.POOL)
        if here:
            links = links.filter(mention__event__in=event_ids)
        else:
            other_events = Event.objects.filter(project=self.project.pk).exclude(pk__in=event_ids)
            links = links.filter(mention__event__in=other_events)
        rows = list(links.values_list("toponym_id", "pk")[:ENOUGH_LINKS])
        # A toponym's record can be large, so it is read from only one of its links.
        link_of_toponym = dict(rows)
        records = Link.objects.filter(pk__in=list(link_of_toponym.values())).values_list("toponym_id", "toponym")
        toponyms = dict(records) if rows else {}
        counts = Counter(toponym_id for toponym_id, _ in rows)
        return [(toponyms.get(toponym_id), count) for toponym_id, count in counts.most_common()]
