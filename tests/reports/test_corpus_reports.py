from datetime import UTC, datetime

import pytest

from annotator.workflow.linked_places import linked_places
from annotator.workflow.reopening import reopen_post
from tests.reports.work import found, judge, linked, place
from tests.team import span

KOCHI, IN_JAPAN = place("Kochi"), place("Kochi", 2, lat=33.5, lon=133.5)


@pytest.fixture
def people(team):
    return team.annotators(2)


@pytest.fixture
def report(team):
    meta = team.person("meta")
    return lambda page: meta.get(page).context["figures"]


def test_mentions_are_counted_by_type_name_and_length(team, report):
    for name, code in [("Port Arthur", "ctc"), ("#PortArthur", "ctc"), ("Texas", "sta"), ("Texas", "ctc")]:
        team.post(name, span(name, name, code))
    reopen_post(team.post("Peru", span("Peru", "Peru", "con")))
    quake = team.post("Nepal", span("Nepal", "Nepal", "con"), event="Quake").event_id

    figures = report("statistics/")

    assert figures["types"][3] == {"type": "ctc", "mentions": 3, "distinct": 2, "by_length": [1, 2, 0, 0]}
    assert figures["total"] == {"mentions": 5, "distinct": 3, "by_length": [3, 2, 0, 0]}
    assert report(f"statistics/?event={quake}")["total"]["mentions"] == 1


def test_a_context_is_useful_as_a_share_of_where_it_is_present(team, people, report):
    for code, helped in [("ctc", "yes"), ("ctc", "no"), ("ctc", "absent"), ("ctc", "absent"), ("lan", "yes")]:
        linked(team, people, "Kochi", KOCHI, code, features={"hashtags": helped})

    contexts = {row["context"]: row["grains"] for row in report("statistics/")["contexts"]}

    assert [(grain["present"], grain["useful"]) for grain in contexts["hashtags"]] == [(0.6, 2 / 3), (0.5, 0.5), (1, 1)]
    assert contexts["urls"][0] == {"judged": 0, "present": None, "useful": None}


def test_corrections_and_pins_are_counted(team, people, report):
    text = "Fort Kochi, Kerala"
    own, other = span(text, "Fort Kochi"), span(text, "Kerala", "sta")
    for spans in ([], [span(text, "Fort"), span(text, "Kochi")], [{**own, "type": "lan"}], [own, other]):
        mention = team.post(text, own).mentions.get()
        for person in people:
            judge(person, mention, None, confidence=None, correction={"spans": spans, "reason": "-", "revision": 1})
    for _ in range(2):
        linked(team, people, "Shelter", {**KOCHI, "id": "pin:1"})

    figures = report("statistics/")

    assert figures["corrections"] == {"modified": 2, "dropped": 1, "added": 1}
    assert figures["pins"] == {"places": 1, "mentions": 2}


def test_names_with_two_types_or_places_in_one_event_are_listed(team, people, report):
    odd = linked(team, people, "KOCHI", IN_JAPAN, "sta")
    usual = [linked(team, people, "Kochi", toponym).post for toponym in (KOCHI, {**KOCHI, "id": "geonames:7"})]
    linked(team, people, "Tripoli", place("Tripoli", 3), event="Libya")
    linked(team, people, "Tripoli", place("Tripoli", 4), "sta", event="Lebanon")
    for source in ("osm:N5", "geonames:5"):
        linked(team, people, "Beira", {**place("Beira"), "id": source})

    figures = report("inconsistencies/")

    (typed,), (placed,) = figures["typed"]["names"], figures["linked"]["names"]
    assert (typed["name"], [(v["value"], v["count"]) for v in typed["variants"]]) == ("Kochi", [("ctc", 2), ("sta", 1)])
    meta = team.person("meta")
    assert [found(meta, f"name=kochi&toponym={v['value']}") for v in placed["variants"]] == [usual, [odd.post]]


def test_the_map_sums_mentions_by_place_and_filters_them(team, people, report):
    linked(team, people, "Kochi", KOCHI, posted_at=datetime(2024, 5, 1, 12, tzinfo=UTC))
    linked(team, people, "Cochin", KOCHI, posted_at=datetime(2024, 5, 3, tzinfo=UTC))
    quake = linked(team, people, "Kochi", IN_JAPAN, "sta", event="Quake").event_id
    reopen_post(linked(team, people, "Kochi", KOCHI).post)

    def drawn(query):
        return [(place["id"], place["count"]) for place in report(f"map/?{query}")["places"]]

    assert drawn("") == [("osm:N1", 2), ("osm:N2", 1)]
    assert drawn("type=sta") == drawn(f"event={quake}") == [("osm:N2", 1)]
    assert drawn("until=2024-05-01") == drawn("since=2024-05-02") == [("osm:N1", 1)]


def test_two_pins_of_one_place_count_once(team, people, report):
    for number, name, lat in [(1, "Heron Camp", 10.0), (2, "Heron Camp", 10.0001), (3, "Bakery", 12.0)]:
        linked(team, people, name, place(name, level="poi", lat=lat) | {"id": f"pin:{number}"})

    assert report("statistics/")["pins"] == {"places": 2, "mentions": 3}


def test_the_maps_places_are_read_in_two_queries(team, people, django_assert_num_queries):
    for toponym in (KOCHI, KOCHI | {"name": "Cochin"}, IN_JAPAN):
        linked(team, people, "Kochi", toponym)

    with django_assert_num_queries(2):
        places = linked_places(team.project)

    assert [[record["name"] for record in records] for records in places] == [["Cochin"], ["Kochi"]]
