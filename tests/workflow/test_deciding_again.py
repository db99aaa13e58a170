"""Whatever decides an item again keeps the work that was done after it was first decided."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.crowd import tasks as crowd_tasks
from annotator.crowd.making_checks import live_checks, make_check
from annotator.gazetteer.search import search
from annotator.operations.removal import delete_posts
from annotator.posts.models import Mention
from annotator.reports.stuck import stuck
from annotator.workflow.models import Assignment, Link
from annotator.workflow.reopening import reopen_post
from tests.crowd.helpers import Worker, new_study
from tests.team import run_jobs, span
from tests.workflow.rules import World

TEXT = "Harvey has flooded Houston and Katy"
HARVEY, HOUSTON, KATY = span(TEXT, "Harvey"), span(TEXT, "Houston", "sta"), span(TEXT, "Katy")


def press(team, path, **form):
    page = team.person("admin").client.post(f"/p/flood/{path}", form, follow=True)
    run_jobs()
    return page


def change(team, person, action):
    return press(team, f"people/{person.member.pk}/", action=action)


def decided():
    return [(mention.text, mention.type) for mention in Mention.objects.decided().order_by("start")]


def town(team, name):
    return search(team.project, name).toponyms[0]["id"]


def correct_and_link(team, people):
    """Drop Harvey, retype Houston and link it, and link Katy."""
    for person in people:
        person.answer("linking", correction={"spans": [], "reason": "A storm"})
    for person in people:
        person.answer("linking", correction={"spans": [HOUSTON | {"type": "ctc"}]})
    for name in ("Katy", "Houston"):
        for person in people:
            person.link(town(team, name))


@pytest.fixture
def corrected(team):
    """A post whose mentions rest on the first annotator's vote."""
    post = team.post(TEXT)
    voters = team.annotators()
    for person, spans in zip(voters, [[HARVEY, HOUSTON, KATY], [HARVEY, HOUSTON, KATY], []], strict=True):
        person.label(*spans)
    linkers = team.annotators(2)
    correct_and_link(team, linkers)
    assert decided() == [("Houston", "ctc"), ("Katy", "ctc")]
    return post, voters[0], linkers[0]


@pytest.mark.parametrize("who", [1, 2])
def test_setting_aside_and_undoing_leaves_corrections_links_and_checks_as_they_were(team, corrected, who):
    post = corrected[0]
    post.refresh_from_db()
    make_check(post, post.mentions.current().first())
    before = World().outcome()
    change(team, corrected[who], "set_aside")
    assert decided() == []
    change(team, corrected[who], "undo")
    assert World().outcome() == before
    assert live_checks(team.project, "link1").count() == 1


def test_a_successors_vote_keeps_the_corrections_and_links(team, corrected):
    links = set(Link.objects.current())
    change(team, corrected[1], "set_aside")
    team.person().label(HARVEY, HOUSTON, KATY)
    assert decided() == [("Houston", "ctc"), ("Katy", "ctc")]
    assert set(Link.objects.decided()) == links


def test_a_new_round_of_labelling_keeps_them_too(team, corrected):
    reopen_post(corrected[0], from_start=True)
    for person in team.annotators():
        person.label(HARVEY, HOUSTON, KATY)
    assert (decided(), Link.objects.decided().count()) == ([("Houston", "ctc"), ("Katy", "ctc")], 2)


def test_a_reviewer_starts_from_the_corrections_and_may_overrule_them(team, corrected):
    change(team, corrected[1], "set_aside")
    team.person().label(HARVEY, HOUSTON, KATY | {"type": "oth"})
    meta = team.person("meta")
    review = meta.next("review")
    assert review["agreed"] == [HOUSTON | {"type": "ctc"}]
    meta.put("review", review, spans=[HARVEY, KATY])
    assert decided() == [("Harvey", "ctc"), ("Katy", "ctc")]


def test_a_mention_that_a_reviewer_drops_and_restores_has_its_link_again(team, corrected):
    reopen_post(corrected[0])
    links, meta = set(Link.objects.current()), team.person("meta")
    review = meta.answer("review", spans=[])
    assert not Link.objects.current().exists()
    meta.put("review", review, spans=review["agreed"])
    assert set(Link.objects.decided()) == links


def test_an_undone_answer_takes_its_slot_back_from_a_lease(team, corrected):
    change(team, corrected[1], "set_aside")
    newcomer = team.person()
    item = newcomer.next()
    change(team, corrected[1], "undo")
    assert len(decided()) == 2
    assert newcomer.put("labeling", item, spans=[]).status_code == 409


def test_an_answer_that_cannot_return_is_counted_and_stays_in_the_history(team, corrected):
    post, voter, _ = corrected
    change(team, voter, "set_aside")
    team.person().label()
    change(team, voter, "undo")
    admin = team.person("admin")
    assert "1 left out" in admin.get("people/").text
    [step] = admin.get(f"posts/{post.pk}/").context["labeling"]
    assert [answer.member for answer in step["set_aside"]] == [voter.member]


def test_setting_aside_finishes_though_a_post_is_deleted_meanwhile(team, monkeypatch):
    posts, person = [team.post(TEXT) for _ in range(3)], team.person()
    for _ in posts:
        person.label()
    take_out = crowd_tasks.take_out

    def delete_first(member, task):
        delete_posts(team.project, {posts[1].pk: posts[1].external_id})
        take_out(member, task)

    monkeypatch.setattr(crowd_tasks, "take_out", delete_first)
    change(team, person, "set_aside")
    assert team.project.jobs.get(kind="set_aside").state == "done"
    assert not Assignment.objects.votes().exists()


def test_a_paused_member_cannot_change_an_old_answer(team):
    team.post(TEXT)
    people = team.annotators()
    item, *_ = [person.label(*spans) for person, spans in zip(people, [[KATY], [KATY], []], strict=True)]
    change(team, people[0], "pause")
    assert people[0].put("labeling", item, spans=[]).status_code == 409
    assert people[0].put("labeling", item, spans=[KATY]).status_code == 200
    assert decided() == [("Katy", "ctc")]


def test_an_answer_from_before_a_merge_takes_the_remaining_type_and_everyone_is_told(team):
    team.post(TEXT)
    person = team.person()
    person.get("guidelines/")
    item = person.next()
    press(team, "types/merge/", source="sta", target="reg", sure="on")
    press(team, "types/merge/", source="reg", target="ctc", sure="on")
    assert person.put("labeling", item, spans=[HOUSTON]).status_code == 200
    assert Assignment.objects.get().answer == {"spans": [HOUSTON | {"type": "ctc"}]}
    assert "“State” was merged into “Region/continent”" in person.get("guidelines/").text


def test_a_merge_decides_a_pilot_post_that_was_disputed_only_between_the_two_types(team):
    team.post(TEXT)
    people = team.annotators()
    press(team, "pilot/start/", posts=1)
    for person, spans in zip(people, [[HOUSTON], [HOUSTON | {"type": "ctc"}], []], strict=True):
        person.label(*spans)
    assert decided() == []
    press(team, "types/merge/", source="sta", target="ctc", sure="on")
    assert decided() == [("Houston", "ctc")]


def test_posts_that_a_departed_worker_held_are_listed_and_offered_for_review(team):
    team.post(TEXT)
    worker = Worker(new_study(team, places=1)).start()
    assert worker.next()
    for person in team.annotators(2):
        person.label(KATY)
    team.project.refresh_from_db()
    meta = team.person("meta")
    assert (stuck(team.project), meta.next("review")) == ([], None)
    Assignment.objects.filter(state="leased").update(expires_at=timezone.now() - timedelta(seconds=1))
    assert [row["what"] for row in stuck(team.project)] == ["1 post waits for an annotator"]
    meta.answer("review", spans=[KATY])
    assert decided() == [("Katy", "ctc")]


def test_an_open_study_holds_back_only_the_posts_that_its_workers_serve_and_says_so(team):
    team.post(TEXT)
    arabic = team.post("سيول في جدة", lang="ar")
    new_study(team, languages=["en"])
    meta = team.person("meta")
    assert [row["what"] for row in stuck(team.project)] == [
        "1 post waits for an annotator",
        "1 post waits for the workers of the study “Floods”",
    ]
    assert meta.answer("review", spans=[])["post"]["external_id"] == arabic.external_id
    assert meta.next("review") is None
