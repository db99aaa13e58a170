import re
from copy import deepcopy

from django.conf import settings
from django.urls import get_resolver
from rest_framework.test import APIClient

from annotator.crowd.confinement import ALWAYS, WHILE_AT_WORK
from annotator.crowd.models import Participant
from annotator.projects.models import Member
from tests.crowd.helpers import Worker, new_posts, new_study, work
from tests.team import Team

ROUTES = {
    str(url.pattern): url.name
    for area in get_resolver().url_patterns
    for url in area.url_patterns
    if hasattr(url, "name")
}


def test_a_repeated_id_opens_nothing_in_another_browser(team):
    new_posts(team, 3)
    study = new_study(team)
    item = Worker(study, "abc").start().next()
    for where in (study, new_study(team)):
        other = Worker(where, "ABC")
        assert "another browser" in other.consent()
        assert other.put("labeling", item, spans=[]).status_code == 401
    assert Participant.objects.count() == 1


def test_an_id_that_is_a_members_name_makes_a_new_worker(team):
    admin = team.person("admin", name="root")
    worker = Worker(new_study(team), "root").start()
    assert worker.member.user != admin.member.user
    assert worker.client.get("/api/projects/flood/members/").status_code == 403


def test_one_browser_is_one_vote_whatever_its_id_session_or_study(team):
    new_posts(team, 3)
    study = new_study(team, items=2)
    first = Worker(study, "one").start()
    work(first, most=1)
    del first.client.cookies[settings.SESSION_COOKIE_NAME]
    renamed, second = Worker(study, "two", first.client), Worker(new_study(team), "three", first.client)
    renamed.consent()
    assert "finish the other study" in second.consent()
    assert len(work(renamed)) == 1
    renamed.page()
    assert len(work(second.start())) == 1
    assert Member.objects.count() == 1
    assert [each.counts().done for each in Participant.objects.order_by("pk")] == [2, 1]


def test_consent_sent_twice_makes_one_worker_who_is_not_locked_out(team):
    worker = Worker(new_study(team))
    worker.page()
    before = deepcopy(worker.client.cookies)
    worker.page(consent="on")
    worker.client.cookies = before
    assert "Worked examples" in worker.page(consent="on")
    assert Participant.objects.count() == 1


def test_a_team_member_gets_a_preview_and_stays_signed_in(team):
    admin = team.person("admin")
    assert "only a preview" in Worker(new_study(team), client=admin.client).consent()
    assert not Participant.objects.exists()
    assert admin.get("members/").status_code == 200


def test_an_admins_link_carries_a_worker_to_another_browser(team):
    new_posts(team, 3)
    worker, elsewhere = Worker(new_study(team)).start(), APIClient()
    page = team.person("admin").client.post(f"/p/flood/people/{worker.member.pk}/", {"action": "link"})
    assert 'id="progress"' in elsewhere.post(page.context["link"], follow=True).text


def test_a_worker_reaches_no_address_but_those_of_their_work(team):
    new_posts(team, 3)
    worker = Worker(new_study(team)).start()
    item = worker.next()
    reached = set()
    for route, name in ROUTES.items():
        path = re.sub(r"<int:\w+>", str(item["id"]), route)
        for method in (worker.client.get, worker.client.post):
            response = None if name in ALWAYS else method("/" + re.sub("<.*?>", "flood", path))
            if response and response.status_code != 403 and response.get("Location") != worker.study.get_absolute_url():
                reached.add(route)
    assert len(ROUTES) > 50
    assert reached == {route for route, stages in WHILE_AT_WORK.items() if "label" in stages}


def test_a_worker_reaches_neither_anothers_work_nor_their_own_once_finished(team):
    new_posts(team, 3)
    Team("other")
    study = new_study(team, items=1)
    worker, other = Worker(study).start(), Worker(study, "p2").start()
    assert worker.put("labeling", other.next(), spans=[]).status_code == 403
    assert worker.client.post("/api/projects/other/labeling/next/").status_code == 403
    [item] = work(worker)
    worker.page()
    assert worker.put("labeling", item, spans=[]).status_code == 403
