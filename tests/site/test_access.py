"""Walks every URL as each role, as a crowd worker, as a member of another project and as a stranger."""

import copy

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from tests.site.everything import AUDIENCES, PLACEHOLDER, Everything

TEAM = {"annotator", "meta", "expert", "admin", "holder"}
ALLOWED = {
    "anyone": TEAM | {"outsider", "stranger", "worker"},
    "account": TEAM | {"outsider"},
    "creator": {"admin", "outsider"},
    "member": TEAM,
    "annotator": {"annotator", "holder"},
    "overseer": {"meta", "admin", "holder"},
    "admin": {"admin"},
    "holder": {"holder"},
    "worker": {"worker"},
}
# A worker who has only consented is kept even from these.
NOT_FOR_WORKERS = ("healthz", "sign-out/", "invitation/<link>/", "api/schema/", "api/docs/")
# The things that belong to one project, and are named by a number that all projects share.
NUMBERED = {"post", "event", "type", "member", "import", "job", "check", "pilot", "study", "gazetteer"}


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def statuses(everything, client, pattern, **others):
    """Of every method, each tried on the same data. Being sent to sign in, or back to one's study, counts as 401."""
    found = {}
    for method in ("get", "post", "put", "delete"):
        cookies = copy.deepcopy(client.cookies)
        with transaction.atomic():
            if "<gazetteer>" in pattern:
                everything.add_gazetteer()
            body = {"data": {}, "format": "json"} if pattern.startswith("api/") and method != "get" else {}
            response = getattr(client, method)(everything.url(pattern, **others), **body)
            transaction.set_rollback(True)
        client.cookies = cookies
        place = response.get("Location", "")
        sent_away = place.startswith("/sign-in/?next=") or (place.startswith("/study/") and "study/" not in pattern)
        found[method] = 401 if sent_away else response.status_code
    return found


def test_every_url_is_in_the_table():
    served = {PLACEHOLDER.sub("*", route) for route in routes(get_resolver().url_patterns)}
    assert served == {PLACEHOLDER.sub("*", pattern) for pattern in AUDIENCES}


@pytest.mark.parametrize("visitor", sorted(ALLOWED["anyone"]))
def test_each_visitor_reaches_what_is_theirs_and_nothing_else(db, visitor):
    everything, wrong = Everything(), {}
    clients = {name: person.client for name, person in everything.people.items()}
    client = (clients | {"stranger": APIClient(), "worker": everything.worker})[visitor]
    for pattern, audience in AUDIENCES.items():
        found = statuses(everything, client, pattern)
        allowed = visitor in ALLOWED[audience] and not (visitor == "worker" and pattern in NOT_FOR_WORKERS)
        if bool(set(found.values()) - {401, 403, 404, 405}) != allowed or max(found.values()) >= 500:
            wrong[pattern] = found
    assert wrong == {}


def test_an_admin_cannot_reach_another_projects_things_through_their_own(db):
    everything = Everything()
    client = everything.people["outsider"].client
    patterns = [pattern for pattern in AUDIENCES if NUMBERED & set(PLACEHOLDER.findall(pattern))]
    found = {pattern: set(statuses(everything, client, pattern, slug="other").values()) for pattern in patterns}
    assert len(found) > 15
    assert {pattern: seen for pattern, seen in found.items() if not seen <= {404, 405}} == {}
