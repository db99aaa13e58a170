import random

import pytest

from annotator.crowd.suspension import resume, set_aside, undo_set_aside
from annotator.gazetteer.search import search
from annotator.jobs.queueing import start
from annotator.posts.models import Mention, Suggestion
from annotator.projects.errors import Conflict
from annotator.workflow.consensus import consensus
from annotator.workflow.models import Assignment, Link, Task
from modelserver.text.spans import load_spans
from tests.crowd.helpers import gold_post, new_posts, right, work
from tests.team import run_jobs, span

TEXT = "Water is rising in Kochi, report 0"
KOCHI, WATER = span(TEXT, "Kochi"), span(TEXT, "Water")


def aside(person, change=set_aside):
    person.member.refresh_from_db()
    change(person.member)
    run_jobs()


def undo(person):
    aside(person, undo_set_aside)


def decided():
    return sorted(mention.text for mention in Mention.objects.decided())


def labelled(team, *answers):
    [post], people = new_posts(team, 1), team.annotators(len(answers))
    for person, spans in zip(people, answers, strict=True):
        person.label(*spans)
    return post, *people


def test_a_post_that_rested_on_the_vote_goes_back_without_a_suggestion(team):
    post, bad, *_ = labelled(team, [WATER], [WATER, KOCHI], [KOCHI])
    Suggestion.objects.create(post=post, spans=[WATER], source="learned from it")
    team.person("admin").client.post(f"/p/flood/people/{bad.member.pk}/", {"action": "set_aside"})
    run_jobs()
    newcomer = team.person()
    assert (decided(), bad.next(), newcomer.next("linking")) == ([], None, None)
    assert newcomer.label(KOCHI)["suggestions"] == []
    assert decided() == ["Kochi"]
    undo(bad)
    assert (decided(), Assignment.objects.votes().count()) == (["Kochi"], 3)


def test_undoing_restores_the_decision_and_the_person(team):
    _, bad, *_ = labelled(team, [WATER], [WATER, KOCHI], [KOCHI])
    before = list(Assignment.objects.order_by("pk").values())
    aside(bad)
    with pytest.raises(Conflict):
        resume(bad.member)
    undo(bad)
    assert (decided(), bad.member.paused) == (["Kochi", "Water"], "")
    assert list(Assignment.objects.order_by("pk").values()) == before


def test_a_post_stays_decided_while_a_majority_agree_without_the_vote(team):
    _, bad, second, _ = labelled(team, [], [KOCHI], [KOCHI])
    aside(bad)
    assert (decided(), team.person().next()) == (["Kochi"], None)
    aside(second)
    assert decided() == []


@pytest.mark.parametrize("reviewed", [False, True])
def test_a_waiting_review_is_withdrawn_and_a_finished_one_stands(team, reviewed):
    _, bad, *_ = labelled(team, [KOCHI | {"type": "sta"}], [KOCHI], [])
    meta = team.person("meta")
    if reviewed:
        meta.answer("review", spans=[KOCHI])
    aside(bad)
    assert (decided(), bool(team.person().next())) == ((["Kochi"], False) if reviewed else ([], True))
    assert meta.next("review") is None
    if reviewed:
        aside(meta)
        assert decided() == []
        team.person().label(KOCHI | {"type": "lan"})
        assert len(team.person("meta").next("review")["annotations"]) == 3


def test_a_link_is_retired_until_someone_else_has_judged(team):
    gold_post(team)
    town, (bad, other) = search(team.project, "Kochi").toponyms[0]["id"], team.annotators(2)
    bad.link(town), other.link(town)
    aside(bad)
    assert not Link.objects.current().exists()
    undo(bad)
    assert Link.objects.current().get().toponym_id == town


def test_a_correction_that_was_applied_goes_to_review(team):
    gold_post(team)
    people = team.annotators(2)
    for person in people:
        person.answer("linking", correction={"spans": [], "reason": "no place"})
    aside(people[0])
    assert team.person("meta").next("review")


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_work_setting_aside_and_undoing_keeps_the_votes_true(team, seed):
    draw, people, out = random.Random(seed), team.annotators(5), set()
    new_posts(team, 4)
    for _ in range(40):
        person = draw.choice(people)
        if person in out or draw.random() < 0.25:
            (undo if person in out else aside)(person)
            out ^= {person}
        else:
            work(person, lambda item: draw.choice([right(item), right(item), []]), most=2)
        for task in Task.objects.filter(stage="label").select_related("post"):
            votes = list(task.assignments.votes())
            assert not {vote.member_id for vote in votes} & {each.member.pk for each in out}
            assert task.is_open == (task.post.decided_at is None)
            assert len(votes) in ((0, 1, 2) if task.is_open else (2, 3))
            if not task.is_open:
                mentions = consensus([load_spans(vote.answer["spans"]) for vote in votes]).mentions
                assert [mention.span for mention in task.post.mentions.current()] == mentions


def test_a_model_that_learned_from_the_work_is_withdrawn(team):
    new_posts(team, 8)
    people = team.annotators()
    for person in people:
        work(person)
    start("suggest", team.project)
    run_jobs()
    assert team.project.versions.filter(state="current").exists()
    aside(people[0]), aside(people[1])
    assert not team.project.versions.filter(state="current").exists()
