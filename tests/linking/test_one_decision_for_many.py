from annotator.assignments.models import Assignment
from annotator.linking.models import Link
from tests.team import span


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
