import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from annotator.crowd.making_checks import make_check
from annotator.gazetteer.search import search
from annotator.workflow.models import Assignment, Link, Task
from annotator.workflow.stages import Stage
from tests.team import Team, span


def posts(team, *texts, **fields):
    return [team.post(text, span(text, text.split()[0]), **fields) for text in texts]


def decide_all(person, toponym, **body):
    item = person.next("linking")
    also = [other["id"] for other in item["same_name"]]
    return item, person.put("linking", item, toponym=toponym, confidence=3, also=also, **body).json()


def test_the_events_other_open_mentions_of_the_name_are_listed_but_no_control_post(team):
    posts(team, "Tripoli first", "#TRIPOLI again", "Beirut too")
    posts(team, "Tripoli elsewhere", event="Another")
    posts(team, "Tripoli as a yardstick", sample="control")
    [other] = team.person().next("linking")["same_name"]
    assert (other["before"], other["text"], other["after"]) == ("", "#TRIPOLI", " again")


def test_a_control_post_is_linked_alone_with_nothing_preselected(team, tripoli):
    control, other = posts(team, "Tripoli one", "Tripoli two", sample="control")
    person = team.person()
    item = person.next("linking")
    assert (item["same_name"], item["preselect"]) == ([], False)
    also = [control.mentions.get().pk, other.mentions.get().pk]
    person.put("linking", item, toponym=tripoli["LB"], confidence=3, also=also)
    assert Assignment.objects.votes().count() == 1


def test_both_annotators_decide_once_and_every_mention_is_linked(team, tripoli):
    posts(team, "Tripoli one", "Tripoli two", "Tripoli three")
    a, b = team.annotators(2)
    first, reply = decide_all(a, tripoli["LB"], features={"event": "yes", "urls": "no"})
    assert reply["left_out"] == []
    assert not Link.objects.exists()
    assert a.next("linking") is None
    votes = a.member.assignments.votes().order_by("pk")
    assert [vote.group for vote in votes] == [first["id"]] * 3
    assert votes[1].answer["features"] == {"event": "yes"}
    decide_all(b, tripoli["LB"])
    assert Link.objects.current().count() == 3


def test_a_mention_whose_slots_were_taken_meanwhile_is_reported(team, tripoli):
    _, second = posts(team, "Tripoli one", "Tripoli two")
    slow, b, c = team.annotators()
    item = slow.next("linking")
    decide_all(b, tripoli["LB"]), decide_all(c, tripoli["LB"])
    taken = second.mentions.get().pk
    assert slow.put("linking", item, toponym=tripoli["LB"], confidence=3, also=[taken]).json()["left_out"] == [taken]
    assert Assignment.objects.votes().count() == 4


def test_changing_the_decision_changes_its_group_and_no_other_answer(team, tripoli):
    _, second, third = (post.mentions.get().pk for post in posts(team, "Tripoli one", "Tripoli two", "Tripoli three"))
    person = team.person()
    item = person.link(tripoli["LB"], also=[second])
    person.link(tripoli["LB"])
    assert person.put("linking", item, toponym=None, confidence=3, also=[second, third]).json()["left_out"] == [third]
    answers = person.member.assignments.order_by("task").values_list("answer", flat=True)
    assert [bool(answer["toponym"]) for answer in answers] == [False, False, True]


def test_the_meta_annotator_has_the_same_power(team, tripoli):
    posts(team, "Tripoli one", "Tripoli two")
    a, b = team.annotators(2)
    decide_all(a, tripoli["LB"]), decide_all(b, tripoli["LY"])
    decide_all(team.person("meta"), tripoli["LB"])
    assert list(Link.objects.current().values_list("phase", flat=True)) == [2, 2]


def test_variants_of_the_name_are_offered_apart_and_can_be_included(team):
    for name in ("Fort McMurray", "fort mcmurray", "Ft McMurray", "fortmcmurray", "Fort Worth"):
        team.post(name, span(name, name))
    item, reply = decide_all(team.person(), None)
    listed = {other["text"]: other["exact"] for other in item["same_name"]}
    assert listed == {"fort mcmurray": True, "Ft McMurray": False, "fortmcmurray": False}
    assert (reply["left_out"], Assignment.objects.votes().count()) == ([], 4)


def answered(person):
    return set(person.member.assignments.votes().values_list("task__mention", flat=True))


def mention_ids(team, count):
    return [post.mentions.get().pk for post in posts(team, *(f"Tripoli {n}" for n in range(count)))]


def test_an_unticked_mention_loses_the_answer_and_its_link_and_is_offered_again(team, tripoli):
    first, second, third = mention_ids(team, 3)
    other, person = team.annotators(2)
    decide_all(other, tripoli["LB"])
    item, _ = decide_all(person, tripoli["LB"])
    assert person.client.get(f"/api/linking/{item['id']}/").json()["answer"]["also"] == [second, third]
    reply = person.put("linking", item, toponym=tripoli["LB"], confidence=3, also=[third]).json()
    assert (reply["also"], reply["kept"], answered(person)) == ([third], [], {first, third})
    assert set(Link.objects.current().values_list("mention", flat=True)) == {first, third}
    assert person.next("linking")["post"]["text"] == "Tripoli 1"


def test_an_unticked_mention_that_has_moved_on_keeps_the_answer_and_is_reported(team, tripoli):
    first, second = mention_ids(team, 2)
    other, person = team.annotators(2)
    other.link(tripoli["LB"]), other.link(tripoli["LY"])
    item, _ = decide_all(person, tripoli["LB"])
    assert team.person("meta").next("linking")["post"]["text"] == "Tripoli 1"
    reply = person.put("linking", item, toponym=tripoli["LB"], confidence=3, also=[]).json()
    assert (reply["kept"], answered(person)) == ([second], {first, second})


@pytest.mark.parametrize("stale", [{"version": 0}, {"version": 1, "also_before": []}])
def test_a_stale_page_withdraws_nothing_that_it_did_not_show(team, tripoli, stale):
    ids = mention_ids(team, 2)
    person = team.person()
    item, _ = decide_all(person, tripoli["LB"])
    response = person.put("linking", item, toponym=tripoli["LB"], confidence=3, also=[], **stale)
    assert (response.status_code, response.json()["code"], answered(person)) == (409, "stale", set(ids))


def test_without_a_list_and_once_changed_alone_the_other_answers_stay(team, tripoli):
    ids = mention_ids(team, 3)
    person = team.person()
    item, _ = decide_all(person, tripoli["LB"])
    last = {"id": person.member.assignments.get(task__mention=ids[2]).pk}
    person.put("linking", last, toponym=tripoli["LY"], confidence=2)
    assert person.client.get(f"/api/linking/{item['id']}/").json()["answer"]["also"] == [ids[1]]
    person.put("linking", item, toponym=None, confidence=3)
    assert answered(person) == set(ids)


def test_a_group_always_holds_just_what_was_last_ticked(team, tripoli):
    first, *others = mention_ids(team, 5)
    person, dice = team.person(), random.Random(1)
    item = person.next("linking")
    for _ in range(15):
        also = sorted(dice.sample(others, dice.randint(0, 4)))
        toponym = tripoli[dice.choice(["LB", "LY"])]
        body = {"version": item["version"], "also_before": item["answer"]["also"] if item["answer"] else []}
        assert person.put("linking", item, toponym=toponym, confidence=3, also=also, **body).status_code == 200
        item = person.client.get(f"/api/linking/{item['id']}/").json()
        assert (item["answer"]["also"], answered(person)) == (also, {first, *also})
        assert sorted(other["id"] for other in item["same_name"]) == others
        assert {vote.answer["toponym"]["id"] for vote in Assignment.objects.votes()} == {toponym}


def test_only_disputes_with_the_same_judgements_are_ticked_and_each_has_its_own(team, tripoli):
    mention_ids(team, 4)
    a, b = team.annotators(2)
    for country in ("LB", "LY", "LB", "LB"):
        a.link(tripoli[country])
    b.link(tripoli["LY"]), b.link(tripoli["LB"]), b.link(None)
    b.answer("linking", correction={"spans": [], "reason": "A ship"})
    meta = team.person("meta")
    alike, unfound, dropped = meta.next("linking")["same_name"]
    assert [other["ticked"] for other in (alike, unfound, dropped)] == [True, False, False]
    assert unfound["judgements"][1]["toponym"] is None
    assert dropped["judgements"][1]["correction"]["reason"] == "A ship"

    for confidence, country in ((1, "LB"), (1, "LY"), (1, "LB"), (1, "LB")):
        meta.link(tripoli[country], confidence)
    assert [other["ticked"] for other in team.person("expert").next("linking")["same_name"]] == [False] * 3


def test_a_dispute_that_changed_after_it_was_shown_is_left_out(team, tripoli):
    _, second = mention_ids(team, 2)
    a, b = team.annotators(2)
    decide_all(a, tripoli["LB"])
    b.link(tripoli["LY"])
    changed = b.link(tripoli["LY"])
    meta = team.person("meta")
    item = meta.next("linking")
    b.put("linking", changed, correction={"spans": [], "reason": "A ship"})
    assert meta.put("linking", item, toponym=tripoli["LB"], confidence=3, also=[second]).json()["left_out"] == [second]


def test_a_check_question_answers_for_no_real_mention(team, tripoli, monkeypatch):
    [known] = posts(team, "Tripoli known")
    for person in team.annotators(2):
        person.link(tripoli["LB"])
    make_check(known, known.mentions.get())
    [real] = mention_ids(team, 1)
    monkeypatch.setattr("annotator.crowd.scoring.chance_of_check", lambda *_: 1)
    person = team.person()
    item = person.next("linking")
    assert (item["post"]["text"], item["same_name"]) == ("Tripoli known", [])
    reply = person.put("linking", item, toponym=tripoli["LB"], confidence=3, also=[real]).json()
    assert (reply["left_out"], answered(person)) == ([real], set())


def test_simultaneous_group_answers_give_each_mention_two_votes_and_one_link(transactional_db):
    """Each person starts from another mention and so names the posts in another order, which invites a deadlock."""
    team = Team()
    ids = mention_ids(team, 12)
    place = search(team.project, "Tripoli").toponyms[0]["id"]
    people = team.annotators(6)
    items = [person.next("linking") for person in people]
    assert len({item["post"]["text"] for item in items}) == 3
    together = Barrier(len(people))

    def answer(person, item):
        also = random.Random(item["id"]).sample(ids, len(ids))
        together.wait()
        try:
            return person.put("linking", item, toponym=place, confidence=3, also=also, version=0)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as threads:
        responses = list(threads.map(answer, people, items))
    assert [response.status_code for response in responses] == [200] * 6
    for person, item, response in zip(people, items, responses, strict=True):
        own = Assignment.objects.get(pk=item["id"]).task.mention_id
        assert answered(person) == {own, *response.json()["also"]}
    assert [task.assignments.votes().count() for task in Task.objects.filter(stage=Stage.LINK1)] == [2] * 12
    assert sorted(Link.objects.values_list("mention", flat=True)) == ids
