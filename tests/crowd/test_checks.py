import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from annotator.crowd import check_suggestions, scoring
from annotator.crowd.making_checks import make_check, make_checks
from annotator.crowd.models import Check, Mark
from annotator.gazetteer.search import search
from annotator.posts.models import Mention, Suggestion
from annotator.projects.errors import Conflict
from annotator.workflow.agreement.figures import project_agreement
from annotator.workflow.models import Assignment, Link, Task
from annotator.workflow.reopening import reopen_post
from annotator.workflow.stages import Stage
from modelserver.text.spans import Span, check_spans
from tests.crowd.helpers import gold_post, is_check, new_checks, new_posts, right, work
from tests.team import span


def test_a_check_looks_and_answers_like_a_real_post(team, always_check):
    new_posts(team, 1)
    new_checks(team, 1)
    person = team.person()
    check, real = person.next(), person.next(query="?ahead=1")
    assert (is_check(check), is_check(real), person.next()) == (True, False, check)
    assert {**check, "id": 0, "post": list(check["post"])} == {**real, "id": 0, "post": list(real["post"])}
    for item in (check, real):
        for spans in ([], right(item)):
            assert person.put("labeling", item, spans=spans).json().keys() == {"id", "version", "guidelines"}
    assert Mark.objects.get().score == 1


def test_checks_take_no_slot_and_stay_out_of_agreement(team, always_check):
    new_posts(team, 2)
    [check] = new_checks(team, 1)
    for person in team.annotators():
        assert len(work(person, lambda item: [] if is_check(item) else right(item))) == 3
    assert project_agreement(team.project)["labeling"]["posts"] == 2
    assert Assignment.objects.votes().count() == 6
    assert check.answer() == {"spans": [span(check.task.post.text, "Kochi")]}


def test_no_check_goes_to_someone_who_can_know_its_answer_or_cannot_read_it(team, always_check):
    [decided] = new_posts(team, 1)
    voters = team.annotators()
    for person in voters:
        work(person)
    decided.refresh_from_db()
    make_check(decided)
    make_check(gold_post(team, "سيول في Kochi الآن", lang="ar"))
    [fresh] = new_posts(team, 1)
    assert voters[0].next()["post"]["external_id"] == fresh.external_id
    assert team.person("annotator", "meta").next()["post"]["external_id"] == fresh.external_id
    newcomer = team.person()
    assert [item["post"]["external_id"] for item in work(newcomer)] == [decided.external_id, fresh.external_id]
    assert newcomer.get("checks/").status_code == 403


def test_checks_are_not_served_when_there_is_no_real_work(team, always_check):
    new_checks(team, 2)
    assert team.person().next() is None


def test_a_reopened_or_withdrawn_check_is_not_served_and_its_scores_lapse(team, always_check):
    new_posts(team, 1)
    reopened, withdrawn = new_checks(team, 2)
    work(team.person(), lambda item: [], most=2)
    admin = team.person("admin")
    reopen_post(reopened.task.post)
    admin.client.post(f"/p/flood/checks/{withdrawn.pk}/", {"withdraw": ""})
    assert [record.checks for record in admin.get("people/").context["records"]] == [0]
    assert not is_check(team.person().next())


def test_a_check_carries_the_suggestion_from_before_it_was_decided(team, always_check, monkeypatch):
    monkeypatch.setattr(check_suggestions, "SPOILED", 1)
    wrong, good = new_posts(team, 2)
    Suggestion.objects.create(post=wrong, spans=[span(wrong.text, "Water")], source="1")
    Suggestion.objects.create(post=good, spans=[span(good.text, "Kochi")], source="1")
    for person in team.annotators():
        work(person)
    Suggestion.objects.update(spans=[span(good.text, "Kochi")], source="2")
    assert len(make_checks(team.project, Stage.LABEL, ["unanimous"], 2)) == 2
    new_posts(team, 1)
    shown = {item["post"]["external_id"]: item["suggestions"] for item in work(team.person(), most=2)}
    assert shown[wrong.external_id] == [span(wrong.text, "Water")]
    assert shown[good.external_id] != [span(good.text, "Kochi")]


def test_a_linking_check_offers_a_decoy_and_answers_for_no_real_mention(team, always_check, monkeypatch):
    monkeypatch.setattr(check_suggestions, "SPOILED", 1)
    text = "Sirens in Tripoli and Tripoli"
    post = team.post(text, span(text, "Tripoli"), {"start": 22, "end": 29, "type": "ctc"})
    town = search(team.project, "Tripoli").toponyms[0]
    Link.objects.bulk_create(
        Link(mention=it, toponym=town, toponym_id=town["id"], phase=0) for it in post.mentions.all()
    )
    Task.objects.all().delete()
    make_check(post, post.mentions.first())
    gold_post(team)
    person = team.person()
    item = person.next("linking")
    assert item["preselect"]
    assert item["candidates"][0]["id"] != town["id"] == item["candidates"][1]["id"]
    assert item["other_mentions"][0]["toponym"] is None
    person.link(item["candidates"][0]["id"])
    [record] = team.person("admin").get("people/").context["records"]
    assert (record.score, record.accepts_wrong) == (0, 1)

    team.post("Rain in Tripoli", span("Rain in Tripoli", "Tripoli"))
    other = team.person()
    item = other.next("linking")
    assert item["same_name"] == []
    other.link(town["id"], also=[Mention.objects.latest("pk").pk])
    assert (other.member.marks.get().score, other.member.assignments.votes().count()) == (1, 0)


def test_bulk_checks_come_only_from_the_chosen_kinds_of_item(team):
    agreed, split = new_posts(team, 2)
    for number, person in enumerate(team.annotators()):
        work(person, lambda item, n=number: [] if n == 0 and item["post"]["text"] == split.text else right(item))
    gold = [gold_post(team, copy_key=7), gold_post(team, copy_key=7), gold_post(team)]
    assert [check.task.post for check in make_checks(team.project, Stage.LABEL, ["unanimous"], 9)] == [agreed]
    form = {"action": "make", "stage": "label", "sources": ["gold"], "count": 1, "practice": 5}
    assert "Made 2 check questions" in team.person("meta").client.post("/p/flood/checks/", form, follow=True).text
    assert sorted(Check.objects.filter(task__post__in=gold).values_list("practice", flat=True)) == [False, True]


def test_only_a_decided_item_of_ones_own_project_becomes_a_check(team):
    [undecided], gold, meta = new_posts(team, 1), gold_post(team), team.person("meta")
    with pytest.raises(Conflict):
        make_check(undecided)
    for item in (f"mention:{gold.mentions.get().pk}", "post:x", "post:999", f"post:{gold.pk}", f"post:{gold.pk}"):
        assert meta.client.post("/p/flood/checks/new/", {"item": item}).status_code in (302, 404)
    assert Check.objects.get().task.post == gold


def test_a_project_without_checks_pays_nothing_for_them(team):
    new_posts(team, 1)
    person = team.person()
    with CaptureQueriesContext(connection) as queries:
        work(person, most=1)
    assert sum("crowd_" in query["sql"] for query in queries) == 0


SPANS = st.dictionaries(st.integers(0, 5), st.tuples(st.integers(1, 3), st.sampled_from("ab"))).map(
    lambda at: sorted(Span(3 * start, 3 * start + length, code) for start, (length, code) in at.items())
)


@given(SPANS, SPANS)
def test_a_score_is_symmetric_and_full_only_for_the_same_spans(one, other):
    assert 0 <= scoring.span_score(one, other) == scoring.span_score(other, one) <= 1
    assert (scoring.span_score(one, other) == 1) == (one == other)


@given(SPANS, st.integers())
def test_a_spoiled_suggestion_is_a_valid_annotation_with_one_mistake(spans, seed):
    random.seed(seed)
    text = "Abcdefghijklmnopqrs then some more words"
    spoiled = check_suggestions.spoiled(spans, text, ["a", "b"])
    check_spans(spoiled, text, "ab")
    assert len(set(spoiled) ^ set(spans)) == 1
