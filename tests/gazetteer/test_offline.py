from annotator.gazetteer.offline import offline_index
from modelserver.gazetteer.entries import Area, NameKind
from modelserver.gazetteer.extents import place_among
from modelserver.gazetteer.regions import NICKNAMES, REGIONS
from modelserver.gazetteer.toponyms import distance_km


def test_a_town_has_its_whole_address():
    assert offline_index().get("geonames:4699066")["address"] == {
        "country": "United States", "state": "Texas", "state_code": "US-TX", "county": "Harris County",
        "city": "Houston",
    }  # fmt: skip


def test_areas_lie_where_they_should_and_hold_their_towns():
    centres = {"iso:LB": (33.9, 35.9, 50), "iso:US-TX": (31.4, -99.3, 150), "geonames:4696376": (29.85, -95.4, 25)}
    for toponym_id, (lat, lon, km) in centres.items():
        area, centre = offline_index().get(toponym_id), {"lat": lat, "lon": lon}
        assert distance_km(area, centre) < km
        assert Area(bbox=area["bbox"]).holds(centre)


def test_an_extent_crosses_the_antimeridian_the_short_way():
    west, _, east, _ = offline_index().get("iso:FJ")["bbox"]
    assert west > 170 and east < -170


def test_a_position_far_from_an_areas_towns_is_not_believed():
    towns, area = [{"lat": 10 + n, "lon": 20.0} for n in range(3)], {}
    assert place_among(area, towns, {"lat": -40.0, "lon": 20.0})
    assert (area["lat"], area["lon"]) == (11, 20)
    assert not place_among({}, [], None)


def test_a_territory_is_one_place_under_both_its_codes():
    assert offline_index().get("iso:US-PR") == offline_index().get("iso:PR")


def test_every_code_in_our_own_tables_names_a_place():
    codes = {*NICKNAMES, *" ".join(REGIONS.values()).split()}
    assert [code for code in codes if not offline_index().get(f"{'m49' if code.isdigit() else 'iso'}:{code}")] == []


def test_taggers_get_exact_names_only_most_prominent_first():
    named = offline_index().named(["texas", "tx", "بيروت", "port arthur", "portarthur", "hous ton", ""])
    assert named.keys() == {"texas", "tx", "بيروت", "port arthur"}
    assert (named["texas"][0].level, named["texas"][0].country_code) == ("state", "US")
    assert (named["texas"][0].kind, named["tx"][0].kind) == (NameKind.OWN, NameKind.CODE)


def test_a_native_name_is_shown_only_if_geonames_knows_it_too():
    beirut, akkar, amman = (offline_index().get(f"iso:{code}")["names"] for code in ("LB-BA", "LB-AK", "JO-AM"))
    assert (beirut[0], akkar[0]) == ("محافظة بيروت", "محافظة عكار")
    assert "بير" not in beirut and "الحبار" not in akkar and "عمان" in amman
