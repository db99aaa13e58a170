"""The project's own gazetteer: pins, and the toponyms that its links use."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotator.gazetteer.models import Place, PlaceName
from annotator.projects.models import Member, Project
from modelserver.gazetteer.entries import Area, Entry, Hit, Kind, forms, prominence
from modelserver.gazetteer.toponyms import Toponym, source
from modelserver.text.names import spelled_out

BATCH, MOST = 500, 200
# These mark a form that is one word of a longer name, or an id. No key holds either.
WORD, ID = "+", "="
Named = tuple[str, Toponym, str, int]  # a form, its place, and the key and kind of the name that it is from


class Kept:
    """What one member may see of it, with the methods of an index."""

    def __init__(self, project: Project, member: Member | None) -> None:
        self.own: dict[str, Any] = {"project": project.pk, "maker": member.pk if member else 0}

    def get(self, toponym_id: str) -> Toponym | None:
        return _with_id(toponym_id=toponym_id, **self.own).first()

    def spelled(self, forms: Collection[str], area: Area, most: int) -> list[Hit]:
        return _hits(_spelled(forms=list(forms), **self.own))

    def starting(self, form: str, area: Area, most: int) -> list[Hit]:
        return _hits(row for row in _following(most, form=form, **self.own) if row[0].startswith(form))

    def holding(self, words: list[str], area: Area, most: int) -> list[Hit]:
        marked = list({WORD + word for word in words})
        return [Hit(it, prominence(it), []) for it in _holding(forms=marked, count=len(marked), **self.own)]

    def known_as(self, toponyms: list[Toponym]) -> list[Toponym]:
        """Its records of these places, whatever it calls them."""
        ids = {ID + one for it in toponyms for one in (it["id"], *it.get("ids", ()))}
        return [toponym for _, toponym, _, _ in _spelled(forms=list(ids), **self.own)]

    def near(self, lat: float, lon: float, km: float, most: int) -> list[Toponym]:
        reach = km / 111
        near = {"lat__range": (lat - reach, lat + reach), "lon__range": (lon - 2 * reach, lon + 2 * reach)}
        return list(_places(**self.own).filter(**near).order_by("id").values_list("toponym", flat=True)[:MOST])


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


def _places(project: int, maker: int) -> QuerySet[Place]:
    return Place.objects.filter(Q(shared=True) | Q(maker=maker), project=project)


def _names(project: int, maker: int) -> QuerySet[PlaceName]:
    return PlaceName.objects.filter(Q(place__shared=True) | Q(place__maker=maker), project=project)


def _with_id(*, toponym_id: str, **own: int) -> QuerySet[Place, Toponym]:
    return _places(**own).filter(toponym_id=toponym_id).values_list("toponym", flat=True)


def _spelled(*, forms: list[str], **own: int) -> QuerySet[PlaceName, Named]:
    return _names(**own).filter(form__in=forms).values_list("form", "place__toponym", "key", "kind")[:MOST]


def _following(most: int, *, form: str, **own: int) -> QuerySet[PlaceName, Named]:
    """Unlike LIKE, this uses the index in either database."""
    following = _names(**own).filter(form__gt=form).order_by("form")
    return following.values_list("form", "place__toponym", "key", "kind")[:most]


def _holding(*, forms: list[str], count: int, **own: int) -> QuerySet[Place, Toponym]:
    names = _names(**own).filter(form__in=forms).values("place", "key").annotate(found=Count("id"))
    whole = names.filter(found=count).values("place")
    return Place.objects.filter(pk__in=whole).order_by("id").values_list("toponym", flat=True)[:MOST]


def _hits(rows: Iterable[Named]) -> list[Hit]:
    return [Hit(toponym, prominence(toponym), [(key, Kind(kind))]) for _, toponym, key, kind in rows]
