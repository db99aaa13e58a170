from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotator.gazetteer import nominatim
from annotator.gazetteer.models import NominatimTurn
from annotator.gazetteer.search import lookup, search
from annotator.projects.services import event_named
from tests.gazetteer.made_up import ask, found, pin, post, record
from tests.installation import free_port
from tests.team import Team

HOUSTON = "geonames:4699066"


def turn_on(admin):
    post(admin, "nominatim", contact="team@example.org", accepted="on")


def test_it_is_asked_only_when_a_person_presses_search_and_only_once(team, admin, own):
    event_named(team.project, "Storm", ["LB"])
    found(admin, "Heron Shelter"), found(admin, "osm.org/node/1"), pin(admin, "Camp"), lookup(team.project, "osm:N1")
    assert own.asked == []
    assert [found(admin, "#Heron_Shelter", online=1, event="Storm")[0] for _ in range(2)] == ["osm:N1"] * 2
    [asked] = own.asked
    assert (
        asked.items() >= {"q": "Heron Shelter", "format": "jsonv2", "namedetails": "1", "agent": "Toponymist"}.items()
    )
    assert "viewbox" in asked and "countrycodes" not in asked


def test_what_one_person_found_online_can_be_chosen_but_shows_in_nobodys_search(team, admin, own):
    found(admin, "Heron Shelter", online=1)
    assert lookup(team.project, "osm:N1")["osm_json"] == record()
    peer = team.person()
    assert "osm:N1" not in found(peer, "Heron Shelter") + found(peer, "osm:N1")
    assert lookup(Team("other").project, "osm:N1") is None


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (429, b"<html>Slow down</html>", "refusing"),
        (403, b"Blocked", "refusing"),
        (503, b"", "not working"),
        (400, b'{"error": {"code": 400', "not working"),
        (200, b"<html>Sign in to the Wi-Fi</html>", "not working"),
    ],
)
def test_a_fault_is_told_and_not_cached_and_local_results_still_come(admin, own, status, body, said):
    own.status, own.body = status, body
    reply = ask(admin, q="Houston", online=1)
    assert reply["results"][0]["id"] == HOUSTON
    assert said in reply["notices"][0]
    own.status, own.body = 200, [record()]
    assert "osm:N1" in found(admin, "Houston", online=1)


def test_a_slow_server_and_a_dead_one_are_told(admin, own, settings, monkeypatch):
    monkeypatch.setattr(nominatim, "TIMEOUT_SECONDS", 0.2)
    own.awake.clear()
    assert "too slow" in ask(admin, q="Houston", online=1)["notices"][0]
    settings.NOMINATIM_URL = f"http://127.0.0.1:{free_port()}"
    reply = ask(admin, "reverse/", lat=28.02, lon=-97.05)
    assert reply["results"] and "not working" in reply["notices"][0]


def test_a_search_for_no_project_touches_no_table(own):
    assert [it["id"] for it in nominatim.search(nominatim.own_server(), "Heron Shelter", 3)] == ["osm:N1"]
    assert own.asked[0].items() >= {"limit": "3", "format": "jsonv2"}.items()


def test_records_that_are_no_osm_object_are_passed_over(admin, own):
    own.body = [{"lat": "1", "lon": "2", "name": "78382"}, None, record(), record()]
    assert found(admin, "Heron Shelter", online=1).count("osm:N1") == 1
    own.body = {"error": "Unable to geocode"}
    assert ask(admin, "reverse/", lat=-50, lon=-130) == {"results": [], "notices": []}


def test_the_public_server_is_off_until_an_admin_accepts_its_policy(team, admin, stub):
    post(admin, "nominatim", contact="team@example.org")
    post(admin, "nominatim", accepted="on")
    turn_on(team.person("annotator", "meta", "expert"))
    found(admin, "Heron Shelter", online=1)
    assert stub.asked == []
    turn_on(admin)
    found(admin, "Heron Shelter", online=1), found(Team("other").person(), "Egg", online=1)
    post(admin, "nominatim", off="")
    found(admin, "Nest", online=1)
    assert [(asked["q"], asked["email"]) for asked in stub.asked] == [("Heron Shelter", "team@example.org")]


def test_naming_the_public_server_as_ones_own_does_not_turn_it_on(team, settings):
    settings.NOMINATIM_URL = "https://Nominatim.OpenStreetMap.org/"
    assert nominatim.server_for(team.project) is None


@pytest.mark.django_db(transaction=True)
def test_people_searching_at_once_take_turns_at_the_public_server(stub, monkeypatch):
    monkeypatch.setattr(nominatim, "REQUEST_GAP", timedelta(seconds=0.3))
    teams = [Team("one"), Team("two")]
    for team in teams:
        turn_on(team.person("admin"))

    def press_search(number):
        try:
            return search(teams[number % 2].project, f"Shelter {number}", online=True).notices
        finally:
            connection.close()

    began = timezone.now().timestamp()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(press_search, range(4))) == [[]] * 4
    assert [at >= began + 0.3 * n for n, at in enumerate(sorted(it["at"] for it in stub.asked))] == [True] * 4


def test_the_public_server_is_left_alone_for_a_while_after_it_refuses(admin, stub):
    turn_on(admin)
    stub.status = 429
    ask(admin, q="Egg", online=1)
    assert "busy" in ask(admin, q="Nest", online=1)["notices"][0]
    assert len(stub.asked) == 1
    NominatimTurn.objects.update(free_at=timezone.now())
    stub.status = 200
    assert ask(admin, q="Nest", online=1)["notices"] == []
