"""Records of one place that were linked at different times are one place on the map and in a release."""

from hypothesis import given
from hypothesis import strategies as st

from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.search import adopt
from annotator.reports.places import _places
from annotator.workflow.reopening import reopen_link
from modelserver.gazetteer.osm import from_nominatim
from modelserver.gazetteer.same_place import group_places, same_place
from tests.gazetteer.made_up import pin, post, record
from tests.gazetteer.test_pins import link_to_pins
from tests.gazetteer.test_same_place import place
from tests.releases.made import linked_post, release


def on_the_map(team):
    return [(place["id"], place["count"]) for place in _places(team.project, None, "", "", "")["places"]]


def exported(admin):
    return [feature["id"] for feature in admin.get("gazetteers/pins.geojson").json()["features"]]


def test_a_town_that_is_linked_before_and_after_an_extract_is_loaded(team, tmp_path):
    built_in = offline_index().get("geonames:658225")
    fields = {"lat": "60.1675", "lon": "24.9427", "category": "place", "type": "city"}
    from_extract = from_nominatim(record(7, "Helsinki", address={"country_code": "fi"}, **fields))
    for toponym in (built_in, from_extract):
        linked_post(team, "Snow in Helsinki", "Helsinki", toponym)
    assert on_the_map(team) == [("osm:N7,geonames:658225", 2)]
    assert [(row["toponym_id"], row["lat"]) for row in release(team, tmp_path).rows()] == [("osm:N7", "60.1675")] * 2


def test_two_pins_of_one_place_are_one_and_their_neighbour_is_another(team, admin, own, tmp_path):
    pins = [pin(admin, "Heron Camp").json(), pin(admin, "heron camp", lat=28.0303).json(), pin(admin, "Bakery").json()]
    adopt(team.project, pins)
    for toponym in pins:
        linked_post(team, "Tents at the camp", "camp", toponym)
    camp, bakery = min(pins[0]["id"], pins[1]["id"]), pins[2]["id"]
    assert [count for _, count in on_the_map(team)] == [2, 1]
    assert exported(admin) == [camp, bakery]
    assert {row["toponym_id"] for row in release(team, tmp_path).rows()} == {camp, bakery}
    assert "Links changed: 2" in post(admin, "replace-pin", pin=camp, osm_link="osm:N1", confirmed="").text
    assert "Links changed: 2" in post(admin, "restore-pin", pin=camp).text
    assert exported(admin) == [camp, bakery]


def test_a_pin_that_no_link_uses_any_more_is_not_exported(team, admin):
    link = link_to_pins(team)
    assert exported(admin) == [link.toponym_id]
    reopen_link(link.mention)
    assert exported(admin) == []


RECORDS = st.builds(
    place,
    st.sampled_from([f"{source}{n}" for source in ("osm:N", "osm:W", "geonames:", "pin:") for n in range(3)]),
    st.sampled_from(["Heron Camp", "Herron Camp", "Bakery"]),
    st.sampled_from(["poi", "city"]),
    st.floats(28, 28.01),
)


@given(st.lists(RECORDS, max_size=8, unique_by=lambda record: record["id"]))
def test_grouping_follows_the_rule_in_any_order(records):
    groups = group_places(records)
    assert groups == group_places(reversed(records))
    assert sum(map(len, groups)) == len(records)
    for number, (first, *others) in enumerate(groups):
        assert all(same_place(first, other) for other in others)
        assert not any(same_place(first, later[0]) for later in groups[number + 1 :])
