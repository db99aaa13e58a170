from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.posts.models import Post
from annotator.workflow.reopening import reopen_post
from tests.reports.work import act, judge, labelled, linked, place
from tests.team import span

TEXT = "Boats needed in Beira"
CITY = [span(TEXT, "Beira")]


def figures(person):
    return person.get("progress/").context["shown"].figures


def test_each_post_and_mention_is_counted_at_one_step_of_its_event(team):
    people = team.annotators()
    team.post(TEXT)
    labelled(team, people, TEXT, CITY)
    labelled(team, people, TEXT, CITY, CITY, CITY)
    reopen_post(team.post(TEXT, *CITY))
    linked(team, people, "Beira", place("Beira"), event="Idai")
    linked(team, people, "Buzi", None, event="Idai")

    floods, idai = ({k: n for k, n in e.items() if n and k != "id"} for e in figures(team.person("meta"))["events"])

    assert floods == {"name": "Floods", "new": 1, "started": 1, "review": 1, "decided": 1, "link1": 1}
    assert idai == {"name": "Idai", "decided": 2, "linked": 1, "link2": 1}


def test_the_finish_is_foreseen_from_the_last_week_without_imports(team):
    now, meta = timezone.now(), team.person("meta")
    for days in (1, 2, 20):
        post = team.post(TEXT, decided=True)
        Post.objects.filter(pk=post.pk).update(decided_by="consensus", decided_at=now - timedelta(days=days))
    team.post(TEXT, decided=True)
    for _ in range(4):
        team.post(TEXT)

    pace = figures(meta)["labeling"]

    assert (pace["a_day"], pace["days_left"]) == pytest.approx((2 / 7, 14))
    assert sum(pace["by_day"].values()) == 3
    assert f"{now + timedelta(days=14):%d %B %Y}".lstrip("0") in meta.get("progress/").text


def test_it_says_who_is_missing_until_they_join(team):
    people, meta = team.annotators(2), team.person("meta")
    team.person("expert", countries=["LB"])
    for _ in range(2):
        judge(meta, linked(team, people, "Buzi", None, event="Idai", countries=["MZ"]), None)

    assert "2 mentions wait for an expert for Mozambique" in meta.get("progress/").text
    team.person("expert", countries=["MZ"])
    assert "Nothing is stuck" in meta.get("progress/").text


def test_it_says_which_language_nobody_reads(team):
    team.person(languages=["en"])
    team.post("سيول", lang="ar")

    assert "1 post waits for an annotator who reads Arabic" in team.person("admin").get("progress/").text


def test_what_everyone_skipped_is_listed_with_the_reasons_and_can_be_offered_again(team):
    (a, b), admin = team.annotators(2), team.person("admin")
    team.post(TEXT)
    a.client.post(f"/api/labeling/{a.next()['id']}/skip/", {"reason": "Not a flood"}, format="json")
    assert "Not a flood" not in admin.get("progress/").text
    b.client.post(f"/api/labeling/{b.next()['id']}/skip/", {}, format="json")
    assert "Not a flood" in admin.get("progress/").text
    assert a.next() is None

    page = act(admin, "progress/offer-again/").text

    assert "Offered 1 skipped item again" in page
    assert "Nothing is stuck" in page
    assert a.label()["post"]["text"] == TEXT
