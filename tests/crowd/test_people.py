import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.crowd.models import Rule
from annotator.posts.models import Suggestion
from annotator.workflow.models import Assignment
from tests.crowd.helpers import Worker, new_checks, new_posts, new_study, right, work
from tests.team import span


def nothing(item):
    return []


@pytest.mark.django_db(transaction=True)
def test_someone_below_the_bar_is_paused_and_an_admin_lets_them_go_on(team, always_check):
    new_posts(team, 3)
    new_checks(team, 6, bar=0.7, allowance=1.5)
    person, admin = team.person(), team.person("admin")
    work(person, nothing, most=2)
    ahead = person.next(query="?ahead=1")
    assert len(work(person, nothing)) == 1
    assert person.put("labeling", ahead, spans=[]).status_code == 409
    assert not Assignment.objects.filter(state="leased").exists()
    assert "was paused: 0% on their last 3 checks" in team.project.log.get().action
    admin.client.post(f"/p/flood/people/{person.member.pk}/", {"action": "resume"})
    assert len(work(person, nothing)) == 2 + 3


@pytest.mark.django_db(transaction=True)
def test_a_good_qualification_does_not_shield_a_worker_who_then_stops_trying(team, always_check):
    new_posts(team, 3)
    new_checks(team, 9, bar=0.7, allowance=1.5)
    worker = Worker(new_study(team, items=6, stopped_code="STOP")).qualify()
    assert len(work(worker, nothing)) == 3
    assert "cc=STOP" in worker.page()
    team.person("admin").client.post(f"/p/flood/people/{worker.member.pk}/", {"action": "resume"})
    assert len(work(worker)) == 3
    assert "DONE1234" in worker.page()


def test_the_page_gives_volume_time_agreement_and_wrong_suggestions(team):
    for post in new_posts(team, 2):
        Suggestion.objects.create(post=post, spans=[span(post.text, "Water")], source="1")
    careful, other, accepting = team.annotators()
    work(careful), work(other), work(accepting, lambda item: item["suggestions"])
    Assignment.objects.filter(member=accepting.member).update(seconds=1.5)
    records = team.person("admin").get("people/").context["records"]
    assert [(it.answers, it.agreement, it.accepts_wrong) for it in records] == [(2, 0.5, 0), (2, 0.5, 0), (2, 0, 1)]
    assert records[2].seconds == 1.5


def test_an_admin_who_annotates_learns_nothing_of_open_posts(team):
    new_posts(team, 1)
    admin = team.person("admin", "annotator")
    work(team.person()), work(admin, right)
    assert [record.agreement for record in admin.get("people/").context["records"]] == [None, None]


def test_the_pages_take_no_more_queries_for_more_people_and_checks(team):
    new_posts(team, 9)
    admin, counts = team.person("admin"), []
    for _ in range(2):
        new_checks(team, 2, share=0)
        for person in team.annotators():
            work(person, most=2)
        with CaptureQueriesContext(connection) as queries:
            assert admin.get("people/").status_code == admin.get("checks/").status_code == 200
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_only_an_admin_manages_people_studies_and_the_bar(team):
    meta, study = team.person("meta", "annotator"), new_study(team)
    for page in ("people/", f"people/{meta.member.pk}/", "studies/", f"studies/{study.pk}/participants.csv"):
        assert meta.client.post(f"/p/flood/{page}").status_code == 403
    rule = {"action": "rule", "share": 0.2, "bar": 0, "allowance": 1}
    meta.client.post("/p/flood/checks/", rule)
    assert not Rule.objects.exists()
    team.person("admin").client.post("/p/flood/checks/", rule)
    assert Rule.objects.get().share == 0.2
