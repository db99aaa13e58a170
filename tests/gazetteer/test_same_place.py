import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.gazetteer.offline import offline_index
from modelserver.gazetteer.osm import from_nominatim, id_in_link
from modelserver.gazetteer.same_place import same_place
from modelserver.text.names import name_key, stem
from tests.gazetteer.made_up import record


def place(toponym_id, name="Heron", level="city", lat=28.0, country="US", **address):
    return {
        "id": toponym_id,
        "name": name,
        "level": level,
        "lat": lat,
        "lon": 0,
        "country_code": country,
        "address": address,
    }


def poi(toponym_id, kind, lat=28.0, **more):
    return place(toponym_id, level="poi", lat=lat) | {"kind": kind, **more}


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (place("osm:N1"), place("geonames:1", lat=28.1), True),
        (place("osm:N1"), place("geonames:1", lat=29), False),
        (place("osm:N1"), place("osm:N2"), False),
        (place("osm:N1"), place("geonames:1", level="county"), False),
        (place("osm:N1"), place("geonames:1", country="CA"), False),
        (place("osm:N1"), place("geonames:1", country="PR"), True),
        (place("osm:N1"), place("geonames:1", "Heron City"), True),
        (place("osm:N1"), place("geonames:1", "North Heron"), False),
        (place("osm:N1", "City Hall", "poi"), place("geonames:1", "Town Hall", "poi"), False),
        (place("osm:W1", "Egg St", "street", city="A"), place("osm:W2", "Egg Street", "street", 28.1, city="A"), True),
        (place("osm:W1", "Egg St", "street", city="A"), place("osm:W2", "Egg St", "street", city="B"), False),
        (place("osm:W1", "Egg St", "street", city="A"), place("osm:W2", "Egg Rd", "street", city="A"), False),
        (place("pin:1", "Camp"), place("pin:2", "Tents", lat=28.001), False),
        (place("pin:1", "Heron Camp"), place("pin:2", "herron camp", lat=28.001), True),
        (place("pin:1", "Heron Camp"), place("pin:2", "Heron Relief Camp"), True),
        (place("pin:1", "Heron Camp 1"), place("pin:2", "Heron Camp 2"), False),
        (place("pin:1", "Heron Camp East"), place("pin:2", "Heron Camp West"), False),
        (poi("osm:N1", "hospital"), poi("osm:W1", "building", 28.001), True),
        (poi("osm:N1", "hospital"), poi("osm:W1", "hospital", 28.005, bbox=[-1, 27.99, 1, 28.02]), True),
        (poi("osm:N1", "hospital"), poi("osm:W1", "hospital", 28.005), False),
        (poi("osm:N1", "bus stop"), poi("osm:W1", "building"), False),
        (poi("osm:N1", "pharmacy"), poi("osm:W1", "hospital"), False),
        (poi("osm:N1", "cafe"), poi("osm:N2", "cafe", 28.001), False),
        (place("pin:1"), place("pin:2", lat=28.01), False),
    ],
)
def test_the_rule_holds_either_way_round(a, b, same):
    assert same_place(a, b) == same_place(b, a) == same


def test_an_area_from_nominatim_is_known_by_its_own_code_and_not_its_states():
    address = {"state_district": "கண்டி", "ISO3166-2-lvl5": "LK-21", "state": "மத்திய", "ISO3166-2-lvl4": "LK-2"}
    district = from_nominatim(record(name="கண்டி", category="boundary", place_rank=10, address=address))
    assert (district["level"], district["address"]["state_code"]) == ("county", "LK-2")
    assert same_place(district, offline_index().get("iso:LK-21"))
    assert not same_place(district, offline_index().get("iso:LK-2"))


def test_a_city_that_is_a_state_too_is_both():
    address = {"city": "Berlin", "ISO3166-2-lvl4": "DE-BE", "country_code": "de"}
    fields = {"lat": "52.52", "lon": "13.39", "category": "boundary", "place_rank": 8, "address": address}
    berlin = from_nominatim(record(name="Berlin", **fields))
    assert berlin["level"] == "city"
    assert all(same_place(berlin, offline_index().get(other)) for other in ("iso:DE-BE", "geonames:2950159"))


@pytest.mark.parametrize(
    ("fields", "level"),
    [
        ({"address": {"suburb": "Eggville", "city": "Eggville"}}, "city"),
        ({"address": {"suburb": "Eggville"}, "extratags": {"border_type": "city"}}, "city"),
        ({"address": {"suburb": "Eggville", "city": "Rockport"}}, "neighborhood"),
        ({"type": "ceremonial"}, "county"),
        ({"type": "disputed"}, "region"),
        ({"type": "disputed", "extratags": {"ISO3166-1:alpha2": "PS"}}, "country"),
        ({"category": "natural", "type": "peninsula"}, "region"),
    ],
)
def test_an_areas_level_is_read_from_its_address_and_tags(fields, level):
    area = record(name="Eggville", category="boundary", type="administrative", place_rank=16)
    assert from_nominatim(area | fields)["level"] == level


def test_a_capital_that_is_tagged_with_its_countrys_code_is_not_the_country():
    capital = from_nominatim(record(category="place", type="city", extratags={"ISO3166-1:alpha2": "BE"}))
    assert not same_place(capital, offline_index().get("iso:BE"))


def test_a_record_becomes_a_toponym():
    toponym = from_nominatim(record(name="", display_name="12, Egg Street", namedetails={"name:ar": "مأوى"}))
    assert toponym | {"osm_json": None} == {
        "id": "osm:N1", "name": "12", "level": "poi", "lat": 28.03, "lon": -97.05, "country_code": "US",
        "address": {"state": "Texas", "state_code": "US-TX", "city": "Rockport", "poi": "12"},
        "names": ["مأوى"], "bbox": [-97.06, 28.02, -97.04, 28.04], "kind": "shelter", "osm_json": None,
    }  # fmt: skip
    assert "bbox" not in from_nominatim(record(boundingbox=["-20", "-12", "-180", "180"]))


@given(st.sampled_from(sorted(record())), st.none() | st.text() | st.floats() | st.lists(st.integers()))
def test_a_damaged_record_is_read_or_refused_and_never_crashes(field, value):
    try:
        toponym = from_nominatim(record(**{field: value}))
    except ValueError:
        return
    assert abs(toponym["lat"]) <= 90 and abs(toponym["lon"]) <= 180 and toponym["name"]


def test_links_to_osm_objects_are_recognised():
    assert id_in_link(" https://www.openstreetmap.org/relation/12#map=9/1/2") == "osm:R12"
    assert id_in_link("https://nominatim.example/ui/details.html?osmtype=W&osmid=5&class=highway") == "osm:W5"
    assert id_in_link("https://example.org/way/5") is None


@given(st.text(st.sampled_from("AbÉçİı _-.'#أإآاةهىيءؤـَ١")))
def test_a_key_is_its_own_key(name):
    key = name_key(name)
    assert name_key(key) == key
    assert bool(stem(key)) == bool(key)
