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
GAP, LONGEST_WAIT, REST = timedelta(seconds=1.1), timedelta(seconds=3), timedelta(minutes=1)
KEPT_FOR = timedelta(days=30)
# English, like the other gazetteers' addresses. Its names in other languages come with `namedetails`.
_DETAILS: dict[str, Any] = {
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
    contact: str = ""  # Only the public server has one, and only it is rationed.


def own_server() -> Server | None:
    """Naming the public server as one's own is no way round its policy."""
    url = settings.NOMINATIM_URL.rstrip("/")
    return Server(url) if url and urlsplit(url).hostname != "nominatim.openstreetmap.org" else None


def server_for(project: Project) -> Server | None:
    if own := own_server():
        return own
    choice = PublicNominatim.objects.filter(project=project).first()
    return Server(PUBLIC_URL, choice.contact) if choice else None


def ask(project: Project, path: str, **params: Any) -> list[Toponym]:
    """Nothing where the project has no server. What it gives can be looked up by id from then on."""
    if not (server := server_for(project)):
        return []
    digest = hashlib.sha256(json.dumps([server.url, path, params | _DETAILS], sort_keys=True).encode()).hexdigest()
    cached = NominatimReply.objects.filter(digest=digest, at__gt=timezone.now() - KEPT_FOR).first()
    records = cached.records if cached else _fetch(server, path, params)
    toponyms = _by_id(records)
    with transaction.atomic():
        # Finding nothing is not kept: the person may be about to add the place to OSM.
        if toponyms and not cached:
            NominatimReply.objects.filter(at__lte=timezone.now() - KEPT_FOR).delete()
            reply = NominatimReply(digest=digest, records=records, at=timezone.now())
            NominatimReply.objects.bulk_create([reply], ignore_conflicts=True)
        NominatimPlace.objects.bulk_create(
            [NominatimPlace(project=project, toponym_id=it, toponym=toponyms[it]) for it in sorted(toponyms)],
            update_conflicts=True,
            unique_fields=["project", "toponym_id"],
            update_fields=["toponym"],
        )
    return list(toponyms.values())


def earlier_result(project: Project, toponym_id: str) -> Toponym | None:
    places = NominatimPlace.objects.filter(project=project, toponym_id=toponym_id)
    return places.values_list("toponym", flat=True).first()


def search(server: Server, words: str, limit: int) -> list[Toponym]:
    """For no project, and with nothing kept."""
    return list(_by_id(_fetch(server, "search", {"q": words, "limit": limit})).values())


def _by_id(records: list[Any]) -> dict[str, Toponym]:
    toponyms: dict[str, Toponym] = {}
    for record in records:
        with contextlib.suppress(ValueError):  # A postcode, for one, is no OSM object.
            toponym = from_nominatim(record)
            toponyms.setdefault(toponym["id"], toponym)
    return toponyms


def _fetch(server: Server, path: str, params: dict[str, Any]) -> list[Any]:
    import httpx  # It takes a tenth of a second, which most commands can do without.

    params = params | _DETAILS
    if server.contact:
        _wait_for_turn(server)
        params["email"] = server.contact
    try:
        reply = httpx.get(
            f"{server.url}/{path}", params=params, headers={"User-Agent": "Toponymist"}, timeout=TIMEOUT_SECONDS
        )
        if reply.status_code in (403, 429):
            NominatimTurn.objects.filter(server=server.url).update(free_at=timezone.now() + REST)
            raise Unavailable(_("Nominatim is refusing our requests, so these results are from local gazetteers."))
        records = reply.raise_for_status().json()
    except httpx.TimeoutException:
        raise Unavailable(_("Nominatim is too slow just now, so these results are from local gazetteers.")) from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        raise Unavailable(_("Nominatim is not working just now, so these results are from local gazetteers.")) from None
    return records if isinstance(records, list) else [records]


def _wait_for_turn(server: Server) -> None:
    with transaction.atomic():
        turns = NominatimTurn.objects.select_for_update()
        turn = turns.get_or_create(server=server.url, defaults={"free_at": timezone.now()})[0]
        mine = max(turn.free_at, timezone.now())
        if mine - timezone.now() > LONGEST_WAIT:
            raise Unavailable(_("Nominatim is busy, so these results are from local gazetteers. Try again shortly."))
        turns.filter(pk=turn.pk).update(free_at=mine + GAP)
    time.sleep(max(0, (mine - timezone.now()).total_seconds()))
