import pytest

from annotator.gazetteer.search import lookup
from annotator.workflow.models import Link
from tests.gazetteer.made_up import ask, found, pin, post, record
from tests.team import run_jobs, span

TEXT = "Tents are up at Heron Camp"


def mention(team):
    return team.post(TEXT, span(TEXT, "Heron Camp", "lan")).mentions.get()


def link_to_pins(team, name="Heron Camp"):
    linked = mention(team)
    for person in team.annotators(2):
        person.link(pin(person, name).json()["id"])
    return linked.links.current().get()


def test_a_pin_takes_its_address_from_the_nearest_town(admin):
    response = pin(admin)
    assert (response.status_code, response.json()["country_code"]) == (201, "US")
    assert response.json()["address"] == {
        "country": "United States", "state": "Texas", "state_code": "US-TX", "county": "Aransas County",
        "city": "Rockport", "poi": "Heron Camp",
    }  # fmt: skip
    assert pin(admin, lat=60.172, lon=24.945).json()["address"]["city"] == "Helsinki"  # not Kluuvi, its quarter
    assert pin(admin, lat=-50, lon=-130).json()["address"] == {"poi": "Heron Camp"}


@pytest.mark.parametrize("bad", [{"name": " "}, {"name": "a\0"}, {"level": "planet"}, {"lat": 91}, {"lon": "nan"}])
def test_a_bad_pin_is_refused_by_field(team, admin, bad):
    response = pin(admin, **bad)
    assert (response.status_code, list(response.json()), team.project.places.count()) == (400, list(bad), 0)


def test_a_pin_is_its_makers_alone_until_a_link_uses_it(team, admin):
    mention(team)
    maker, peer = team.annotators(2)
    made = pin(maker).json()["id"]
    maker.link(made)

    def sees(person):
        near = [it["id"] for it in ask(person, "reverse/", lat=28.03, lon=-97.05)["results"]]
        searches = [found(person, query) for query in ("Heron Camp", "Heron Cam", "camp heron")]
        return {made in ids for ids in (near, *searches)} | {bool(lookup(team.project, made, person.member))}

    assert (sees(maker), sees(peer), sees(admin)) == ({True}, {False}, {False})
    assert "Heron Camp" not in admin.get("gazetteers/").text + admin.get("gazetteers/pins.geojson").text
    peer.link(pin(peer).json()["id"])
    assert Link.objects.get().toponym_id == made
    assert sees(admin) == {True}


def test_pins_export_as_geojson_with_osm_tags(team, admin):
    link_to_pins(team)
    [feature] = admin.get("gazetteers/pins.geojson").json()["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [-97.05, 28.03]}
    assert feature["properties"] == {"name": "Heron Camp", "addr:city": "Rockport"}


def test_a_pin_is_replaced_everywhere_and_history_is_kept(team, admin, own):
    old, later = link_to_pins(team), mention(team)
    first, second = team.annotators(2)
    first.link(old.toponym_id)
    second.next("linking")
    response = post(
        admin, "replace-pin", pin=old.toponym_id, osm_link="https://www.openstreetmap.org/node/1", confirmed=""
    )
    assert "Links changed: 1" in response.text
    assert [(it.toponym_id, it.phase, it.retired_at is None) for it in old.mention.links.order_by("id")] == [
        (old.toponym_id, 1, False),
        ("osm:N1", 1, True),
    ]
    assert found(admin, "Heron Camp")[0] == "osm:N1"
    assert admin.get("gazetteers/pins.geojson").json()["features"] == []
    second.link(old.toponym_id)
    assert later.links.current().get().toponym_id == "osm:N1"


def test_a_pin_that_is_chosen_after_its_replacement_gives_the_osm_object(team, admin, own):
    pin_id, later = link_to_pins(team).toponym_id, mention(team)
    for person in team.annotators(2):
        person.link(pin_id, confidence=1)
    post(admin, "replace-pin", pin=pin_id, osm_link="osm.org/node/1", confirmed="")
    team.person("meta").link(pin_id)
    assert later.links.current().get().toponym_id == "osm:N1"


def test_a_replacement_is_shown_first_and_can_be_undone(team, admin, own):
    link, own.body = link_to_pins(team), [record(name="Rizk Hospital", lat="33.885", lon="35.515")]
    pin_id = link.toponym_id
    shown = post(admin, "replace-pin", pin=pin_id, osm_link="osm.org/node/1").text
    assert "Rizk Hospital" in shown and "<strong>11," in shown and "too far for one place" in shown
    assert list(Link.objects.current()) == [link]

    post(admin, "replace-pin", pin=pin_id, osm_link="osm:N1", confirmed="")
    chosen, half_judged = mention(team), mention(team)
    first, second = team.annotators(2)
    items = [(person, person.next("linking")) for person in (first, second)]
    for person, item in items:
        person.put("linking", item, toponym="osm:N1", confidence=3)
    if half_judged.links.exists():
        chosen, half_judged = half_judged, chosen
    for person in (first, second):
        person.link(pin_id, confidence=1)

    assert "Links changed: 1" in post(admin, "restore-pin", pin=pin_id).text
    assert "undone already" in post(admin, "restore-pin", pin=pin_id).text
    team.person("meta").link("osm:N1")  # as the two who had asked for the pin are shown to have judged
    assert link.mention.links.current().get().toponym == link.toponym == lookup(team.project, pin_id)
    assert [it.links.current().get().toponym_id for it in (chosen, half_judged)] == ["osm:N1", pin_id]


def test_a_pin_stays_when_its_replacement_cannot_be_had(team, admin, own):
    link, own.status = link_to_pins(team), 503
    for osm_link, said in [("Heron Shelter", "Give the object’s link"), ("osm.org/node/1", "could not be fetched")]:
        assert said in post(admin, "replace-pin", pin=link.toponym_id, osm_link=osm_link).text
    assert list(Link.objects.current()) == [link]


def test_unresolvable_mentions_go_round_again_and_linked_ones_stay(team, admin):
    linked, lost = link_to_pins(team), mention(team)
    for person in [*team.annotators(2), team.person("meta"), team.person("expert")]:
        person.link(None)
    assert "No place was found for 1 mention." in admin.get("gazetteers/").text
    post(admin, "resend")
    run_jobs()
    assert list(Link.objects.current()) == [linked]
    assert lost.links.get().retired_at
    assert team.person().next("linking")["phase"] == 1
