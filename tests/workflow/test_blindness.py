import pytest

from annotator.posts.models import Suggestion
from annotator.workflow.reopening import reopen_post
from annotator.workflow.visibility import visible_answers
from tests.team import Team, span

TEXT = "Rain in Kochi"
KOCHI = span(TEXT, "Kochi")


def seen(person, **how):
    return {answer.member_id for answer in visible_answers(person.member, **how)}


def test_answers_are_hidden_while_the_item_is_open_whatever_the_role(team):
    post = team.post(TEXT)
    (a, b), boss, admin = team.annotators(2), team.person("annotator", "meta", "admin"), team.person("admin")
    a.label(KOCHI), b.label(KOCHI)
    assert seen(boss) == seen(boss, in_totals=True) == seen(admin) == set()
    assert seen(admin, in_totals=True) == {a.member.pk, b.member.pk}

    boss.label()
    assert len(seen(boss)) == len(seen(admin)) == 3
    assert seen(a) == {a.member.pk}

    reopen_post(post, from_start=True)
    assert seen(boss) == seen(boss, in_totals=True) == {boss.member.pk}


def test_what_an_annotator_is_given_does_not_depend_on_the_answers_of_others(team):
    team.post(TEXT)
    a, b = team.annotators(2)
    first = a.label(KOCHI)
    assert b.next() == {**first, "id": b.next()["id"]}


def test_nobody_reaches_another_persons_assignment(team):
    team.post(TEXT)
    owner, peer, admin = team.person(), team.person(), team.person("admin")
    item = owner.next()
    for other in (peer, admin, Team("other").person()):
        assert other.put("labeling", item, spans=[]).status_code == 404
        assert other.client.get(f"/api/labeling/{item['id']}/").status_code == 404
        assert other.client.post(f"/api/labeling/{item['id']}/skip/", {}, format="json").status_code == 404
    assert owner.put("review", item, spans=[]).status_code == 404
    assert owner.client.get(f"/api/labeling/{item['id']}/").status_code == 200


def test_an_annotator_is_refused_review_admin_actions_and_other_projects(team):
    Team("other").post(TEXT)
    client = team.person().client
    assert client.post("/api/projects/flood/review/next/").status_code == 403
    assert client.get("/api/projects/flood/members/").status_code == 403
    assert client.post("/p/flood/members/", {"username": "me", "roles": ["admin"]}).status_code == 403
    assert client.post("/api/projects/other/labeling/next/").status_code == 404


@pytest.mark.parametrize(("sample", "suggested"), [("pool", [KOCHI]), ("dev", [KOCHI]), ("control", [])])
def test_control_posts_get_no_suggestions_and_an_answer_records_those_shown(team, sample, suggested):
    Suggestion.objects.create(post=team.post(TEXT, sample=sample), spans=[KOCHI], source="v1")
    person = team.person()
    assert person.label()["suggestions"] == suggested
    shown = person.member.assignments.get().shown
    assert (shown["guidelines"], shown.get("suggestions", [])) == (1, suggested)


def test_a_post_sent_round_again_gets_no_suggestion(team):
    post = team.post(TEXT, KOCHI)
    Suggestion.objects.create(post=post, spans=[KOCHI], source="v1")
    reopen_post(post, from_start=True)
    assert team.person().next()["suggestions"] == []


def test_annotators_see_masked_text(team):
    team.post("@someuser call 0484 235 1200 from Kochi")
    assert team.person().next()["post"]["text"] == "@00000000 call 0000 000 0000 from Kochi"
