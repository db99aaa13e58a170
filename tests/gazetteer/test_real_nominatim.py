"""Against the Nominatim of central Helsinki that `.ci/nominatim start` runs."""

import os

import pytest

from annotator.gazetteer.search import lookup
from modelserver.gazetteer.same_place import same_place
from tests.gazetteer.made_up import ask

URL = os.environ.get("TEST_NOMINATIM_URL")
pytestmark = pytest.mark.skipif(not URL, reason="Set TEST_NOMINATIM_URL to what `.ci/nominatim start` prints.")


@pytest.fixture(autouse=True)
def real(settings):
    settings.NOMINATIM_URL = URL


def test_a_street_is_found_and_its_pieces_are_one_place(team, admin):
    reply = ask(admin, q="Aleksanterinkatu", online=1)
    [street] = [it for it in reply["results"] if it["level"] == "street"]
    assert (street["name"], street["country_code"], reply["notices"]) == ("Aleksanterinkatu", "FI", [])
    west, south, east, north = street["bbox"]
    assert 24.9 < west <= street["lon"] <= east < 25 and 60.1 < south <= street["lat"] <= north < 60.2
    assert lookup(team.project, street["id"])["osm_json"]["category"] == "highway"


def test_a_click_and_a_pasted_link_give_the_same_object(admin):
    clicked = ask(admin, "reverse/", lat=60.1700, lon=24.9441)["results"][0]
    kind = {"N": "node", "W": "way", "R": "relation"}[clicked["id"][4]]
    [pasted] = ask(admin, q=f"https://www.openstreetmap.org/{kind}/{clicked['id'][5:]}", online=1)["results"]
    assert pasted["id"] == clicked["id"]
    assert pasted["level"] in ("poi", "street")


def test_its_helsinki_and_the_offline_one_are_merged(team, admin):
    offline = lookup(team.project, "geonames:658225")
    [town] = [it for it in ask(admin, q="Helsinki", online=1)["results"] if same_place(it, offline)]
    assert town["id"].startswith("osm:")


def test_finding_nothing_is_no_fault(admin):
    assert ask(admin, q="qqzzxxqq", online=1) == {"results": [], "notices": []}
    assert ask(admin, "reverse/", lat=-50, lon=-130) == {"results": [], "notices": []}
    assert "pin the place" in ask(admin, q="osm.org/node/1", online=1)["notices"][0]
