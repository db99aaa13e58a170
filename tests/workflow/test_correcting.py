import pytest

from tests.team import span

TEXT = "Port Arthur Texas and Beaumont flooded"
WHOLE = span(TEXT, "Port Arthur Texas")
TOWN, STATE, MISSED = span(TEXT, "Port Arthur"), span(TEXT, "Texas", "sta"), span(TEXT, "Beaumont")


def mentions(post):
    return [mention.span._asdict() for mention in post.mentions.current().order_by("start")]


def correct(person, *spans):
    return person.answer("linking", correction={"spans": spans, "reason": "See the guidelines"})


@pytest.mark.parametrize("spans", [[TOWN], [{**WHOLE, "type": "lan"}], [TOWN, STATE], [], [WHOLE, MISSED]])
def test_a_correction_that_both_make_is_applied_and_linked_afresh(team, spans):
    post = team.post(TEXT, WHOLE)
    a, b = team.annotators(2)
    correct(a, *spans)
    assert mentions(post) == [WHOLE]
    correct(b, *spans)
    assert mentions(post) == spans
    offered = [a.link(None)["mention"] for _ in spans]
    assert sorted(offered, key=lambda mention: mention["start"]) == spans
    assert a.next("linking") is None
    assert post.mentions.filter(**WHOLE).exists()


def test_any_other_correction_goes_to_the_meta_annotator_whose_own_is_final(team):
    post = team.post(TEXT, WHOLE)
    (a, b), meta = team.annotators(2), team.person("meta")
    correct(a, TOWN), b.link(None)
    item = correct(meta, TOWN, STATE)
    assert item["judgements"][0]["correction"]["spans"] == [TOWN]
    assert mentions(post) == [TOWN, STATE]


def test_a_correction_may_not_overlap_another_mention(team):
    team.post(TEXT, TOWN, STATE)
    person = team.person()
    response = person.put("linking", person.next("linking"), correction={"spans": [WHOLE]})
    assert (response.status_code, list(response.json())) == (400, ["correction"])


def test_a_correction_applies_only_to_the_post_as_its_maker_saw_it(team):
    post = team.post(TEXT, TOWN, MISSED)
    a, b, c = team.annotators()
    town_a, missed_a = a.next("linking"), a.next("linking", "?ahead=1")
    town_b, missed_c = b.next("linking"), c.next("linking")
    widened = {"spans": [span(TEXT, "Texas and Beaumont")]}
    assert a.put("linking", missed_a, correction=widened).status_code == 200
    for person, item in ((a, town_a), (b, town_b)):
        assert person.put("linking", item, correction={"spans": [WHOLE]}).status_code == 200

    assert c.put("linking", missed_c, correction=widened).status_code == 409
    assert c.next("linking")["other_mentions"] == [{**WHOLE, "toponym": None}]
    assert c.put("linking", missed_c, correction=widened).status_code == 400
    assert mentions(post) == [WHOLE, MISSED]


def test_repeating_an_applied_correction_stores_nothing_and_changing_it_is_refused(team):
    post = team.post(TEXT, WHOLE)
    a, b = team.annotators(2)
    correct(a, TOWN)
    item = correct(b, TOWN)
    assert b.put("linking", item, correction={"spans": [TOWN], "reason": "See the guidelines"}).status_code == 200
    assert b.put("linking", item, toponym=None, confidence=3).status_code == 409
    assert mentions(post) == [TOWN]
