import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.gazetteer.search import adopt, lookup, search
from annotator.projects.models import Event
from modelserver.gazetteer.osm import from_nominatim
from tests.gazetteer.made_up import ask, found, record
from tests.team import Team


def places(team, query, *countries, bbox=None):
    toponyms = search(team.project, query, event=Event(countries=countries, bbox=bbox)).toponyms
    return [(it["name"], it["level"], it["address"].get("state_code", it["country_code"])) for it in toponyms]


def test_each_way_of_typing_a_name_finds_the_place_first(team):
    expected = {
        ("Port Arthur", "city", "US-TX"): ["PORT ARTHUR", "#PortArthur", "#portarthur", "Pt. Arthur", "Port Arthor"],
        ("São Paulo", "city", "BR-SP"): ["sao paulo city"],
        ("Jeddah", "city", "SA-02"): ["جدة", "جده", "#سيول_جدة", "بجدة", "وبجدة", "مدينة جدة", "#JeddahFloods"],
        ("Alexandria", "city", "EG-ALX"): ["الإسكندرية", "اسكندريه", "للإسكندرية", "بالاسكندرية"],
        ("Alexandria", "state", "EG-ALX"): ["محافظة الإسكندرية"],
        ("Houston", "city", "US-TX"): ["Houston", "Huoston", "Houstn", "Housston", "Hoiston", "Houston TX", "Housto"],
        ("Corpus Christi", "city", "US-TX"): ["Corpus Chr"],
        ("Paris", "city", "US-TX"): ["Paris, Texas", "Paris TX", "Paris, Lamar County", "Paris, TX, USA"],
        ("Tripoli", "city", "LB-AS"): ["طرابلس، لبنان"],
        ("St. Louis", "city", "US-MO"): ["Saint Louis, MO", "st louis city"],
        ("Harris County", "county", "US-TX"): ["Harris County", "harris co."],
        ("Rieti", "county", "IT-62"): ["province of Rieti"],
        ("Texas", "state", "US-TX"): ["Texas", "TX", "تكساس", "southeast Texas"],
        ("United States", "country", "US"): ["USA", "U.S.", "أمريكا"],
        ("United Kingdom", "country", "GB"): ["UK"],
        ("Kuwait", "country", "KW"): ["الكويت", "دولة الكويت"],
        ("Kuwait City", "city", "KW-KU"): ["مدينة الكويت"],
        ("Mexico City", "city", "MX-CMX"): ["Mexico City"],
        ("Africa", "continent", ""): ["Africa", "أفريقيا"],
        ("Middle East", "region", ""): ["الشرق الأوسط"],
    }
    wanted = {query: [place] for place, queries in expected.items() for query in queries}
    assert {query: places(team, query)[:1] for query in wanted} == wanted


def test_an_exact_name_beats_a_longer_one_however_large(team):
    names = [name for name, _, _ in places(team, "Kansas", "US")]
    assert names[:2] == ["Kansas", "Kansas"]
    assert "Kansas" not in names[names.index("Kansas City") :]


def test_the_event_favours_its_own_places_and_rules_none_out(team):
    assert places(team, "Tripoli", "LB")[0] == ("Tripoli", "city", "LB-AS")
    assert places(team, "Tripoli", "LY")[0] == ("Tripoli", "city", "LY-TB")
    assert ("Tripoli", "city", "LB-AS") in places(team, "Tripoli", "LY")
    assert places(team, "Springfield", "US", bbox=[-124, 43, -122, 45])[0][2] == "US-OR"


def test_countries_and_states_do_not_lose_to_towns_of_the_events_country(team):
    assert places(team, "Lebanon", "US")[0] == ("Lebanon", "country", "LB")
    assert places(team, "Texas", "MX")[0] == ("Texas", "state", "US-TX")
    assert [level for _, level, _ in places(team, "Georgia", "US")[:2]] == ["state", "country"]


def test_the_osm_record_stands_for_a_place_once_a_link_uses_it(team):
    country = record(5, "Ελλάς", category="boundary", place_rank=4, address={"country_code": "gr"})
    adopt(team.project, [from_nominatim(country)] * 2)
    for query in ("Ελλάς", "Greece"):
        [greece] = [it for it in search(team.project, query).toponyms if it["level"] == "country"]
        assert greece["id"] == "osm:N5"
    assert greece["names"][0] == "Greece"
    assert lookup(Team("other").project, "osm:N5") is None


def test_an_adopted_toponym_is_found_like_any_other_and_replies_leave_its_record_out(team, admin):
    adopt(team.project, [from_nominatim(record(name="Blue Heron Shelter"))])
    for query in [
        "blue heron shelter",
        "Heron Shelter",
        "Blue Herom Shelter",
        "Blue Heron Shelter, Rockport",
        "Blue Hero",
    ]:
        assert "osm:N1" in found(admin, query), query
    assert "osm_json" not in ask(admin, q="https://www.openstreetmap.org/node/1#map=9")["results"][0]
    assert lookup(team.project, "osm:N1")["osm_json"]["type"] == "shelter"


def test_adopting_many_takes_few_queries(team, django_assert_max_num_queries):
    with django_assert_max_num_queries(30):
        adopt(team.project, [from_nominatim(record(number, f"Shelter{number}")) for number in range(1000)])
    assert team.project.places.count() == 1000


def test_a_map_click_finds_the_nearest_places(admin):
    assert ask(admin, "reverse/", lat=28.02, lon=-97.05)["results"][0]["name"] == "Rockport"
    assert ask(admin, "reverse/", lat=-50, lon=-130) == {"results": [], "notices": []}


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("", "q"),
        ("?q=a%00", "q"),
        ("?q=a&event=none", "event"),
        ("reverse/?lat=nan&lon=1", "lat"),
        ("reverse/?lat=1&lon=181", "lon"),
    ],
)
def test_bad_input_is_refused_by_field(admin, path, field):
    response = admin.client.get(f"/api/projects/flood/gazetteer/{path}")
    assert (response.status_code, list(response.json())) == (400, [field])


def test_an_outsider_cannot_search(team):
    assert Team("other").person().client.get("/api/projects/flood/gazetteer/?q=Rome").status_code == 404


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text(max_size=6) | st.sampled_from(['"', "*", "OR", ",", "San", "la", "ب", "TX", "city"]), max_size=14)
)
def test_whatever_any_query_finds_can_be_looked_up(team, words):
    toponyms = search(team.project, " ".join(words), limit=5).toponyms
    assert len({it["id"] for it in toponyms}) == len(toponyms) <= 5
    assert [lookup(team.project, it["id"])["name"] for it in toponyms] == [it["name"] for it in toponyms]
