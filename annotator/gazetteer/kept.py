"""The project's own gazetteer: pins, and the toponyms that its links use."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotator.gazetteer.entries import Area, Entry, Hit, Kind, forms, prominence
from annotator.gazetteer.models import Place, PlaceName
from annotator.projects.models import Member, Project
from modelserver.names import spelled_out
from modelserver.places import Toponym, source

BATCH, MOST = 500, 200
# These mark a form that is one word of a longer name, or an id. No key holds either.
WORD, ID = "+", "="


class Kept:
    """What one member may see of it, with the methods of an index."""

    def __init__(self, project: Project, member: Member | None) -> None:
        self.places = project.places.filter(Q(shared=True) | Q(maker=member) if member else Q(shared=True))
        seen = Q(place__shared=True) | Q(place__maker=member) if member else Q(place__shared=True)
        self.names = PlaceName.objects.filter(seen, project=project)

    def get(self, toponym_id: str) -> Toponym | None:
        return self.places.filter(toponym_id=toponym_id).values_list("toponym", flat=True).first()

    def spelled(self, forms: Collection[str], area: Area, most: int) -> list[Hit]:
        return _hits(self.names.filter(form__in=forms))

    def starting(self, form: str, area: Area, most: int) -> list[Hit]:
        # Unlike LIKE, this uses the index in either database.
        following = self.names.filter(form__gt=form).order_by("form").values("pk")[:most]
        return _hits(PlaceName.objects.filter(pk__in=following, form__startswith=form))

    def holding(self, words: list[str], area: Area, most: int) -> list[Hit]:
        marked = {WORD + word for word in words}
        names = self.names.filter(form__in=marked).values("place", "key").annotate(found=Count("id"))
        whole = names.filter(found=len(marked)).values("place")
        toponyms = Place.objects.filter(pk__in=whole).order_by("id").values_list("toponym", flat=True)
        return [Hit(toponym, prominence(toponym), []) for toponym in toponyms[:MOST]]

    def known_as(self, toponyms: list[Toponym]) -> list[Toponym]:
        """Its records of these places, whatever it calls them."""
        ids = {ID + one for it in toponyms for one in (it["id"], *it.get("ids", ()))}
        return [hit.toponym for hit in _hits(self.names.filter(form__in=ids))]

    def near(self, lat: float, lon: float, km: float, most: int) -> list[Toponym]:
        reach = km / 111
        near = self.places.filter(lat__range=(lat - reach, lat + reach), lon__range=(lon - 2 * reach, lon + 2 * reach))
        return list(near.order_by("id").values_list("toponym", flat=True)[:MOST])


def adopt(project: Project, toponyms: Iterable[Toponym]) -> None:
    """Links now use these, so everyone in the project can find them: pins, imported and online toponyms alike."""
    by_id = {toponym["id"]: toponym for toponym in toponyms}
    ids = sorted(by_id)  # One order, so that two transactions cannot wait for each other.
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        shared = dict(project.places.filter(toponym_id__in=batch).values_list("toponym_id", "shared"))
        if private := [toponym_id for toponym_id in shared if not shared[toponym_id]]:
            project.places.filter(toponym_id__in=private).update(shared=True)
        if new := [by_id[toponym_id] for toponym_id in batch if toponym_id not in shared]:
            keep(project, new)


@transaction.atomic(savepoint=False)
def keep(project: Project, toponyms: list[Toponym], **fields: Any) -> None:
    places = [
        Place(project=project, toponym_id=it["id"], toponym=it, lat=it["lat"], lon=it["lon"], **fields)
        for it in toponyms
    ]
    Place.objects.bulk_create(places, ignore_conflicts=True)
    numbers = dict(project.places.filter(toponym_id__in=[it["id"] for it in toponyms]).values_list("toponym_id", "id"))
    names = [
        PlaceName(project=project, place_id=numbers[it["id"]], form=form[:200], key=key[:200], kind=kind)
        for it in toponyms
        for form, key, kind in sorted(_filed_under(it))
    ]
    PlaceName.objects.bulk_create(names, ignore_conflicts=True)


def _filed_under(toponym: Toponym) -> Iterator[tuple[str, str, Kind]]:
    for key, kind in Entry(toponym).kinds().items():
        words = spelled_out(key)
        for form in forms(key) | {WORD + word for word in words if len(words) > 1}:
            yield form, key, kind
    if source(toponym) == "osm":  # Only an OSM record stands for another.
        yield from ((ID + other, "", Kind.CODE) for other in toponym.get("ids", ()))


def _hits(names: QuerySet[PlaceName]) -> list[Hit]:
    rows = names.values_list("place__toponym", "key", "kind")[:MOST]
    return [Hit(toponym, prominence(toponym), [(key, Kind(kind))]) for toponym, key, kind in rows]
