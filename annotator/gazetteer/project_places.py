"""The project's own gazetteer: pins, and the toponyms that its links use."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotator.gazetteer.models import Place, PlaceName
from annotator.projects.models import Member, Project
from modelserver.gazetteer.entries import Area, Entry, Hit, NameKind, forms, prominence
from modelserver.gazetteer.query_matching import likely_forms, query_key
from modelserver.gazetteer.toponyms import KM_PER_DEGREE, Toponym, all_ids, source
from modelserver.slicing import slices
from modelserver.text.names import spelled_out

ADOPT_BATCH = 500
MAX_ROWS = 200
MAX_NAME_LENGTH = 200
# A place is also filed under each word of a longer name, and under its other ids. These prefixes
# keep such forms apart from whole names, which never hold either character.
WORD_PREFIX = "+"
ID_PREFIX = "="


class NameRow(NamedTuple):
    form: str
    key: str
    kind: int
    place_id: int
    toponym: Toponym

    def as_hit(self) -> Hit:
        return Hit(self.toponym, prominence(self.toponym), [(self.key, NameKind(self.kind))])


class ProjectPlaces:
    """The places that one member may see, as a source for one search."""

    def __init__(self, project: Project, member: Member | None) -> None:
        self.project_id = project.pk
        self.member_id = member.pk if member else None
        self._prefetched_forms: set[str] = set()
        self._prefetched_rows: list[NameRow] = []

    def prefetch(self, query: str) -> None:
        """Read in one database query the names that a search would otherwise ask for in several."""
        key = query_key(query)
        if not key:
            return
        wanted = likely_forms(key)
        words = spelled_out(key)
        if len(words) == 1:
            wanted.add(WORD_PREFIX + words[0])
        rows = self._filed_under(wanted)
        # At the limit some rows may be missing, so the search has to ask for itself.
        if len(rows) < MAX_ROWS:
            self._prefetched_forms = wanted
            self._prefetched_rows = rows

    def get(self, toponym_id: str) -> Toponym | None:
        return self._places().filter(toponym_id=toponym_id).values_list("toponym", flat=True).first()

    def with_forms(self, forms: Collection[str], area: Area, limit: int) -> list[Hit]:
        return [row.as_hit() for row in self._filed_under(forms)]

    def with_prefix(self, form: str, area: Area, limit: int) -> list[Hit]:
        # Unlike LIKE, a comparison uses the index in both SQLite and PostgreSQL.
        following = _read_rows(self._names(form__gt=form).order_by("form"), limit)
        return [row.as_hit() for row in following if row.form.startswith(form)]

    def with_words(self, words: list[str], area: Area, limit: int) -> list[Hit]:
        word_forms = {WORD_PREFIX + word for word in words}
        toponyms: Iterable[Toponym]
        # Only a query of one word is prefetched, so each of these rows has all of its words.
        if word_forms <= self._prefetched_forms:
            toponyms = {row.place_id: row.toponym for row in self._filed_under(word_forms)}.values()
        else:
            names = self._names(form__in=word_forms).values("place", "key").annotate(words_found=Count("id"))
            with_all_words = names.filter(words_found=len(word_forms)).values("place")
            toponyms = _read_toponyms(Place.objects.filter(pk__in=with_all_words))
        return [Hit(toponym, prominence(toponym), []) for toponym in toponyms]

    def near(self, lat: float, lon: float, km: float, limit: int) -> list[Toponym]:
        degrees = km / KM_PER_DEGREE
        # Degrees of longitude are shorter. Twice as many are enough up to 60° north or south.
        places = self._places().filter(
            lat__range=(lat - degrees, lat + degrees),
            lon__range=(lon - 2 * degrees, lon + 2 * degrees),
        )
        return _read_toponyms(places)

    def osm_records_of(self, toponyms: list[Toponym]) -> list[Toponym]:
        """The project's OSM records that share an id with one of these, whatever their names."""
        id_forms = set()
        for toponym in toponyms:
            for toponym_id in all_ids(toponym):
                id_forms.add(ID_PREFIX + toponym_id)
        return [row.toponym for row in self._filed_under(id_forms)]

    def _filed_under(self, forms: Collection[str]) -> list[NameRow]:
        if self._prefetched_forms.issuperset(forms):
            return [row for row in self._prefetched_rows if row.form in forms]
        return _read_rows(self._names(form__in=list(forms)), MAX_ROWS)

    def _places(self) -> QuerySet[Place]:
        visible = Q(shared=True)
        if self.member_id:
            visible |= Q(maker=self.member_id)
        return Place.objects.filter(visible, project=self.project_id)

    def _names(self, **filters: Any) -> QuerySet[PlaceName]:
        visible = Q(place__shared=True)
        if self.member_id:
            visible |= Q(place__maker=self.member_id)
        return PlaceName.objects.filter(visible, project=self.project_id, **filters)


def _read_rows(names: QuerySet[PlaceName], limit: int) -> list[NameRow]:
    rows = names.values_list("form", "key", "kind", "place_id", "place__toponym")
    return [NameRow(*row) for row in rows[:limit]]


def _read_toponyms(places: QuerySet[Place]) -> list[Toponym]:
    return list(places.order_by("id").values_list("toponym", flat=True)[:MAX_ROWS])


def adopt(project: Project, toponyms: Iterable[Toponym]) -> None:
    """Links now use these, so everyone in the project can find them, wherever they came from."""
    by_id = {toponym["id"]: toponym for toponym in toponyms}
    # Rows are always written in one order, so that two transactions cannot deadlock.
    for ids in slices(sorted(by_id), ADOPT_BATCH):
        stored = Place.objects.filter(project=project.pk, toponym_id__in=ids)
        is_shared = dict(stored.values_list("toponym_id", "shared"))
        if not all(is_shared.values()):
            stored.filter(shared=False).update(shared=True)
        new = [by_id[toponym_id] for toponym_id in ids if toponym_id not in is_shared]
        if new:
            add_places(project, new)


@transaction.atomic(savepoint=False)
def add_places(project: Project, toponyms: list[Toponym], shared: bool = True, maker: Member | None = None) -> None:
    """Add places, with their names. A place that is there already keeps its record."""
    places = [
        Place(
            project=project,
            toponym_id=toponym["id"],
            toponym=toponym,
            lat=toponym["lat"],
            lon=toponym["lon"],
            shared=shared,
            maker=maker,
        )
        for toponym in toponyms
    ]
    # This update changes nothing. Unlike ignoring conflicts, it gives every row's primary key.
    Place.objects.bulk_create(
        places, update_conflicts=True, unique_fields=["project", "toponym_id"], update_fields=["toponym_id"]
    )
    names = []
    for place in places:
        for form, key, kind in sorted(_searchable_forms(place.toponym)):
            form = form[:MAX_NAME_LENGTH]
            key = key[:MAX_NAME_LENGTH]
            names.append(PlaceName(project=project, place=place, form=form, key=key, kind=kind))
    PlaceName.objects.bulk_create(names, ignore_conflicts=True)


def _searchable_forms(toponym: Toponym) -> Iterator[tuple[str, str, NameKind]]:
    """Each form that finds the toponym, with the key and the kind of the name that it is from."""
    for key, kind in Entry(toponym).name_keys().items():
        for form in forms(key):
            yield form, key, kind
        words = spelled_out(key)
        if len(words) > 1:
            for word in set(words):
                yield WORD_PREFIX + word, key, kind
    # Only an OSM record replaces another record of its place in the results.
    if source(toponym) == "osm":
        for other_id in toponym.get("ids", ()):
            yield ID_PREFIX + other_id, "", NameKind.CODE
