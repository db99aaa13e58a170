from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier
from urllib.parse import unquote

import pytest
from django.db import connection
from django.utils import timezone

from annotator.projects.errors import Conflict
from annotator.workflow.answers import submit
from annotator.workflow.models import Assignment
from tests.team import Team


def expire():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def ask(person):
    return person.client.post("/api/projects/flood/labeling/next/")


def all_at_once(action, people):
    barrier = Barrier(len(people))

    def act(person):
        barrier.wait()
        try:
            return action(person)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(act, people))


def test_next_gives_the_same_item_until_it_is_answered_and_ahead_the_one_after(team):
    team.post("One"), team.post("Two")
    person = team.person()
    first, second = person.next(), person.next(query="?ahead=1")
    assert first["post"] != second["post"]
    assert (person.next(), person.next(query="?ahead=1")) == (first, second)
    person.put("labeling", first, spans=[])
    assert (person.next(), person.next(query="?ahead=1")) == (second, None)


def test_twenty_people_asking_at_once_for_five_posts_get_fifteen_leases(transactional_db):
    team = Team()
    for number in range(5):
        team.post(f"Post {number}")
    replies = all_at_once(ask, team.annotators(20))
    leased = Counter(reply.json()["post"]["text"] for reply in replies if reply.status_code == 200)
    assert list(leased.values()) == [3] * 5
    assert Assignment.objects.values("member").distinct().count() == Assignment.objects.count() == 15
    reasons = [unquote(reply["No-Work-Reason"]) for reply in replies if reply.status_code == 204]
    assert len(reasons) == 5
    assert all(reason.startswith("Others are working") for reason in reasons)


def test_late_submits_that_race_never_make_a_fourth_vote(transactional_db):
    team = Team()
    post, people, items = team.post("One"), team.annotators(8), {}
    for person in people:
        items[person] = person.next()
        expire()
    statuses = all_at_once(lambda person: person.put("labeling", items[person], spans=[]).status_code, people)
    assert Counter(statuses) == {200: 3, 409: 5}
    assert Assignment.objects.votes().count() == 3
    post.refresh_from_db()
    assert post.decided_at


def test_abandoned_work_returns_on_expiry_and_the_late_submit_is_no_fourth_vote(team):
    team.post("One")
    leaver, b, c, d = team.annotators(4)
    item = leaver.next()
    b.label(), c.label()
    assert d.next() is None
    expire()
    d.label()
    assert leaver.put("labeling", item, spans=[]).status_code == 409
    assert Assignment.objects.votes().count() == 3


def test_an_expired_lease_is_open_to_its_holder(team):
    team.post("One")
    person = team.person()
    item = person.next()
    expire()
    assert person.next()["id"] == item["id"]
    expire()
    assert person.put("labeling", item, spans=[]).status_code == 200


def test_a_late_submit_is_kept_if_a_slot_has_come_free(db):
    team = Team(annotators=1)
    team.post("One")
    late, other = team.annotators(2)
    item = late.next()
    expire()
    other.client.post(f"/api/labeling/{other.next()['id']}/skip/", {}, format="json")
    assert late.put("labeling", item, spans=[]).status_code == 200


def test_a_skipped_post_goes_to_someone_else(db):
    team = Team(annotators=1)
    team.post("One")
    a, b = team.annotators(2)
    assert a.client.post(f"/api/labeling/{a.next()['id']}/skip/", {"reason": "Spam"}, format="json").status_code == 204
    assert a.next() is None
    assert b.next()["post"]["text"] == "One"
    assert Assignment.objects.get(member=a.member).skip_reason == "Spam"


def test_started_posts_come_before_new_ones(team):
    for number in range(30):
        team.post(f"Post {number}")
    a, b = team.annotators(2)
    assert [a.label()["post"] for _ in range(3)] == [b.label()["post"] for _ in range(3)]


@pytest.mark.parametrize(
    ("serves", "texts"),
    [
        ({}, {"Lebanon", "لبنان", "Texas", "Anywhere"}),
        ({"countries": ["LB"]}, {"Lebanon", "لبنان", "Anywhere"}),
        ({"languages": ["ar"]}, {"لبنان"}),
        ({"countries": ["US"], "languages": ["ar"]}, set()),
    ],
)
def test_people_get_only_the_languages_and_events_that_they_serve(team, serves, texts):
    team.post("Lebanon", event="Blast", countries=["LB"])
    team.post("لبنان", event="Blast", lang="ar")
    team.post("Texas", event="Storm", countries=["US"])
    team.post("Anywhere")
    person = team.person(**serves)
    assert {person.label()["post"]["text"] for _ in texts} == texts
    assert person.next() is None


def test_control_and_dev_posts_are_served_at_their_share_from_the_start(db):
    team = Team(control_share=0.2, annotators=1)
    for sample in ["control", "dev", "pool"] * 150:
        team.post(sample, sample=sample)
    person = team.person()
    served = Counter(person.label()["post"]["text"] for _ in range(150))
    # Each bound is more than four standard deviations from the mean.
    assert 8 <= served["control"] <= 55
    assert 1 <= served["dev"] <= 35
    assert 80 <= served["pool"] <= 130


def test_a_removed_member_frees_their_slot_and_cannot_answer(db):
    team = Team(annotators=1)
    team.post("One")
    admin, (leaver, other) = team.person("admin"), team.annotators(2)
    item = leaver.next()
    admin.client.post(f"/p/flood/members/{leaver.member.pk}/", {"roles": ["annotator"], "remove": ""})
    assert leaver.put("labeling", item, spans=[]).status_code == 404
    assert other.next()


def test_someone_who_lost_the_role_cannot_answer_late(team):
    team.post("One")
    person = team.person()
    item = person.next()
    team.person("admin").client.post(f"/p/flood/members/{person.member.pk}/", {"roles": ["expert"]})
    assert person.put("labeling", item, spans=[]).status_code == 403


def test_an_answer_to_a_post_that_is_deleted_as_it_arrives_is_refused_in_words(team):
    post, person = team.post("Rain"), team.person()
    task = post.tasks.get()
    post.delete()
    with pytest.raises(Conflict):
        submit(task, person.member, {"spans": []})
