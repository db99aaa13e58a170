"""Asking Nominatim: https://nominatim.org/release-docs/latest/api/Overview/

The public server's policy is at https://operations.osmfoundation.org/policies/nominatim/
"""

import contextlib
import hashlib
import json
import time
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.gazetteer.models import NominatimPlace, NominatimReply, NominatimTurn, PublicNominatim
from annotator.projects.models import Project
from modelserver.gazetteer.osm import from_nominatim
from modelserver.gazetteer.toponyms import Toponym

PUBLIC_URL = "https://nominatim.openstreetmap.org"
TIMEOUT_SECONDS = 5.0
CACHE_LIFETIME = timedelta(days=30)
# These three hold for the public server, which allows one request a second.
REQUEST_GAP = timedelta(seconds=1.1)
LONGEST_WAIT = timedelta(seconds=3)
PAUSE_AFTER_REFUSAL = timedelta(minutes=1)
# Addresses are asked for in English, like the other gazetteers'. Other names come with `namedetails`.
_COMMON_PARAMS: dict[str, Any] = {
    "format": "jsonv2",
    "addressdetails": 1,
    "extratags": 1,
    "namedetails": 1,
    "accept-language": "en",
}


class Unavailable(Exception):
    """Its text is for the person who searched."""


class Server(NamedTuple):
    url: str
    contact: str = ""  # Only the public server has one, and only it is rate-limited.


def own_server() -> Server | None:
    url = settings.NOMINATIM_URL.rstrip("/")
    # The public server does not count as one's own, or the setting would get round its policy.
    if not url or urlsplit(url).hostname == "nominatim.openstreetmap.org":
        return None
    return Server(url)


def server_for(project: Project) -> Server | None:
    if own := own_server():
        return own
    choice = PublicNominatim.objects.filter(project=project).first()
    return Server(PUBLIC_URL, choice.contact) if choice else None


def ask(project: Project, path: str, **params: Any) -> list[Toponym]:
    """Empty if the project has no server. From then on, `earlier_result` finds each result by its id."""
    server = server_for(project)
    if not server:
        return []
    request = json.dumps([server.url, path, params | _COMMON_PARAMS], sort_keys=True)
    digest = hashlib.sha256(request.encode()).hexdigest()
    cached = NominatimReply.objects.filter(digest=digest, at__gt=timezone.now() - CACHE_LIFETIME).first()
    records = cached.records if cached else _fetch(server, path, params)
    toponyms = _toponyms_by_id(records)
    with transaction.atomic():
        # An empty reply is not cached: the person may be about to add the place to OSM.
        if toponyms and not cached:
            _cache_reply(digest, records)
        _remember_results(project, toponyms)
    return list(toponyms.values())


def _cache_reply(digest: str, records: list[Any]) -> None:
    NominatimReply.objects.filter(at__lte=timezone.now() - CACHE_LIFETIME).delete()
    reply = NominatimReply(digest=digest, records=records, at=timezone.now())
    NominatimReply.objects.bulk_create([reply], ignore_conflicts=True)


def _remember_results(project: Project, toponyms: dict[str, Toponym]) -> None:
    places = [
        NominatimPlace(project=project, toponym_id=toponym_id, toponym=toponyms[toponym_id])
        for toponym_id in sorted(toponyms)
    ]
    NominatimPlace.objects.bulk_create(
        places, update_conflicts=True, unique_fields=["project", "toponym_id"], update_fields=["toponym"]
    )


def earlier_result(project: Project, toponym_id: str) -> Toponym | None:
    places = NominatimPlace.objects.filter(project=project, toponym_id=toponym_id)
    return places.values_list("toponym", flat=True).first()


def search(server: Server, words: str, limit: int) -> list[Toponym]:
    """A search outside any project. It is not cached."""
    return list(_toponyms_by_id(_fetch(server, "search", {"q": words, "limit": limit})).values())


def _toponyms_by_id(records: list[Any]) -> dict[str, Toponym]:
    toponyms: dict[str, Toponym] = {}
    for record in records:
        # Some records, such as postcodes, are not OSM objects.
        with contextlib.suppress(ValueError):
            toponym = from_nominatim(record)
            toponyms.setdefault(toponym["id"], toponym)
    return toponyms


def _fetch(server: Server, path: str, params: dict[str, Any]) -> list[Any]:
    # Importing it takes a tenth of a second, which most commands can do without.
    import httpx

    params = params | _COMMON_PARAMS
    if server.contact:
        _wait_for_turn(server)
        params["email"] = server.contact
    try:
        reply = httpx.get(
            f"{server.url}/{path}", params=params, headers={"User-Agent": "Toponymist"}, timeout=TIMEOUT_SECONDS
        )
        if reply.status_code in (403, 429):
            NominatimTurn.objects.filter(server=server.url).update(free_at=timezone.now() + PAUSE_AFTER_REFUSAL)
            raise Unavailable(_("Nominatim is refusing our requests, so these results are from local gazetteers."))
        records = reply.raise_for_status().json()
    except httpx.TimeoutException:
        raise Unavailable(_("Nominatim is too slow just now, so these results are from local gazetteers.")) from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        raise Unavailable(_("Nominatim is not working just now, so these results are from local gazetteers.")) from None
    return records if isinstance(records, list) else [records]


def _wait_for_turn(server: Server) -> None:
    """Book the next free moment in the database, which all processes share, and sleep until then."""
    with transaction.atomic():
        turns = NominatimTurn.objects.select_for_update()
        turn, _created = turns.get_or_create(server=server.url, defaults={"free_at": timezone.now()})
        starts_at = max(turn.free_at, timezone.now())
        if starts_at - timezone.now() > LONGEST_WAIT:
            raise Unavailable(_("Nominatim is busy, so these results are from local gazetteers. Try again shortly."))
        turns.filter(pk=turn.pk).update(free_at=starts_at + REQUEST_GAP)
    time.sleep(max(0, (starts_at - timezone.now()).total_seconds()))
