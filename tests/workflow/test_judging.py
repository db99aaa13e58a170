import pytest

from annotator.workflow.models import Assignment, Link
from annotator.workflow.reopening import reopen_link
from tests.team import span

TEXT = "Flooding in Tripoli tonight"
MENTION = span(TEXT, "Tripoli")


def links():
    return list(Link.objects.current().values_list("toponym_id", "phase"))


def test_two_annotators_who_agree_make_a_link_with_a_copy_of_the_place(team, tripoli):
    team.post(TEXT, MENTION, countries=["LB"])
    a, b = team.annotators(2)
    item = a.link(tripoli["LB"], keyword="Trablous", features={"event": "no", "urls": "absent", "replies": None})
    assert (item["phase"], item["mention"], item["candidates"][0]["id"]) == (1, MENTION, tripoli["LB"])
    assert b.next("linking")["judgements"] == []
    assert links() == []
    b.link(tripoli["LB"], confidence=2, features={"event": "yes"})
    link = Link.objects.get()
    assert (link.toponym["country_code"], link.phase, link.confidence, link.keyword) == ("LB", 1, 2, "Trablous")
    assert link.features == {"event": "yes", "urls": "absent"}


def test_a_mention_goes_through_all_three_phases(team, tripoli):
    team.post(TEXT, MENTION, countries=["LB"])
    (a, b), meta = team.annotators(2), team.person("meta")
    stranger, expert = team.person("expert", countries=["MZ"]), team.person("expert", countries=["LB"])
    a.link(tripoli["LB"])
    assert meta.next("linking") is None
    b.link(tripoli["LY"], comment="The capital")

    item = meta.link(tripoli["LB"], confidence=1)
    assert item["phase"] == 2
    assert [j["toponym"]["id"] for j in item["judgements"]] == [tripoli["LB"], tripoli["LY"]]
    assert 2000 < item["distance_km"] < 2200
    assert stranger.next("linking") is None

    item = expert.link(None)
    assert (item["phase"], [j["phase"] for j in item["judgements"]]) == (3, [1, 1, 2])
    assert links() == [("", 3)]


def test_nobody_judges_a_mention_in_two_phases(team, tripoli):
    team.post(TEXT, MENTION)
    everything, b = team.person("annotator", "meta", "expert", "admin"), team.person()
    everything.link(None), b.link(None)
    assert everything.next("linking") is None
    team.person("meta").link(None)
    assert everything.next("linking") is None


def test_a_mention_with_one_annotator_for_its_country_goes_on_to_phase_two(team, tripoli):
    team.post(TEXT, MENTION, countries=["LB"])
    local, meta = team.person(countries=["LB"]), team.person("meta")
    team.person(countries=["US"])
    local.link(tripoli["LB"])
    item = meta.link(tripoli["LB"])
    assert (item["phase"], len(item["judgements"])) == (2, 1)
    assert links() == [(tripoli["LB"], 2)]


def test_a_changed_judgement_replaces_the_link_until_phase_two_has_it(team, tripoli):
    team.post(TEXT, MENTION)
    (a, b), meta = team.annotators(2), team.person("meta")
    a.link(tripoli["LB"])
    item = b.link(tripoli["LB"])
    assert b.put("linking", item, toponym=tripoli["LY"], confidence=3).status_code == 200
    assert (links(), Link.objects.count()) == ([], 1)
    assert meta.next("linking")["phase"] == 2
    assert b.put("linking", item, toponym=tripoli["LB"], confidence=3).status_code == 409


def test_a_label_cannot_be_changed_once_its_mention_is_being_linked(team):
    team.post(TEXT)
    a, b, c = team.annotators()
    item = a.label(MENTION)
    b.label(MENTION), c.label()
    assert c.next("linking")
    assert a.put("labeling", item, spans=[]).status_code == 409


def test_a_reopened_link_goes_to_phase_two_with_nothing_preselected(team, tripoli):
    post = team.post(TEXT, MENTION)
    (a, b), meta = team.annotators(2), team.person("meta")
    first = a.link(tripoli["LB"])
    b.link(tripoli["LB"])
    reopen_link(post.mentions.get())
    assert links() == []
    assert a.put("linking", first, toponym=None, confidence=3).status_code == 409
    assert meta.link(tripoli["LY"])["preselect"] is False
    assert links() == [(tripoli["LY"], 2)]


def test_pins_are_blind_and_two_close_together_are_one_place(team):
    team.post("Shelter at Green Tent Camp", span("Shelter at Green Tent Camp", "Green Tent Camp", "lan"))
    a, b = team.annotators(2)

    def pin(person, lat):
        body = {"name": "Green Tent Camp", "level": "poi", "lat": lat, "lon": 35.5}
        return person.client.post("/api/projects/flood/pins/", body, format="json").json()["id"]

    first = pin(a, 33.9)
    a.link(first)
    item = b.next("linking")
    assert first not in [toponym["id"] for toponym in item["candidates"]]
    assert b.put("linking", item, toponym=first, confidence=3).status_code == 400
    b.link(pin(b, 33.9005))
    assert links() == [(first, 1)]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"confidence": 3}, "toponym"),
        ({"toponym": None}, "confidence"),
        ({"toponym": None, "confidence": 4}, "confidence"),
        ({"toponym": "osm:R0", "confidence": 3}, "toponym"),
        ({"toponym": "", "confidence": 3}, "toponym"),
        ({"toponym": None, "confidence": 3, "features": {"weather": "yes"}}, "features"),
        ({"toponym": None, "confidence": 3, "features": {"event": "maybe"}}, "features"),
        ({"toponym": None, "confidence": 3, "comment": "a\x00b"}, "comment"),
        ({"correction": {"spans": []}}, "correction"),
        ({"correction": {"spans": [MENTION]}}, "correction"),
        ({"correction": {"spans": [{**MENTION, "end": 99}]}}, "correction"),
    ],
)
def test_a_bad_judgement_is_refused_by_field(team, body, field):
    team.post(TEXT, MENTION)
    person = team.person()
    response = person.put("linking", person.next("linking"), **body)
    assert (response.status_code, list(response.json())) == (400, [field])
    assert not Assignment.objects.votes().exists()


def test_a_posts_link_is_masked_on_the_page_and_still_opens(team):
    text = f"{TEXT} https://twitter.com/someuser/status/12345678901 #flood"
    team.post(text, MENTION)
    (
        team.post("More #Flood news"),
        team.post("Not #floods"),
        team.post("A reply", thread=team.project.posts.first().external_id),
    )
    person = team.person()
    item = person.next("linking")
    [link] = item["reading"]["links"]
    assert "someuser" not in str(item)
    assert person.client.get(link["url"])["Location"] == "https://twitter.com/someuser/status/12345678901"
    assert team.person().client.get(link["url"]).status_code == 404

    related = f"/api/linking/{item['id']}/related/"
    assert [post["text"] for post in person.client.get(related, {"hashtag": "#flood"}).json()] == ["More #Flood news"]
    assert [post["text"] for post in person.client.get(related).json()] == ["A reply"]
    assert person.client.get(related, {"hashtag": "#floods"}).status_code == 400
