import csv
import io
import random

import pytest
from django.core.exceptions import ValidationError
from rest_framework.test import APIClient

from annotator.crowd.making_checks import make_check
from annotator.crowd.studies import save_study
from annotator.gazetteer.search import search
from annotator.posts.models import Suggestion
from annotator.workflow.models import Assignment, Link
from tests.crowd.helpers import Worker, gold_post, new_checks, new_posts, new_study, work
from tests.team import run_jobs, span


def skip(worker, item):
    assert worker.client.post(f"/api/labeling/{item['id']}/skip/", {}, format="json").status_code == 204


def press(team, worker, action):
    page = team.person("admin").client.post(f"/p/flood/people/{worker.member.pk}/", {"action": action})
    run_jobs()
    return page


def table(team, study):
    text = team.person("admin").get(f"studies/{study.pk}/participants.csv").text
    return list(csv.DictReader(io.StringIO(text)))


def link_checks(team, count):
    kochi = search(team.project, "Kochi").toponyms[0]
    for number in range(count):
        mention = gold_post(team, f"Boats are needed in Kochi, call {number}").mentions.get()
        mention.tasks.all().delete()
        Link.objects.create(mention=mention, toponym=kochi, toponym_id=kochi["id"], phase=0)
        make_check(mention.post, mention)


@pytest.mark.parametrize("suggested", [True, False])
def test_nobody_qualifies_for_labelling_by_only_pressing_enter(team, suggested):
    [post] = new_posts(team, 1)
    if suggested:
        Suggestion.objects.create(post=post, spans=[span(post.text, "Kochi")], source="1")
    new_checks(team, 4)
    for number in range(4):
        make_check(team.post(f"Nothing happens here, number {number}", decided=True))
    study = new_study(team, questions=5)
    for seed in range(6):
        random.seed(seed)
        worker = Worker(study, f"p{seed}").start()
        work(worker, lambda item: item["suggestions"])
        worker.page()
        assert worker.participant.step == "screened_out"


def test_nobody_qualifies_for_linking_by_only_pressing_enter_and_no_real_mention_is_touched(team):
    real = gold_post(team, "Rain in Kochi").mentions.get()
    link_checks(team, 6)
    study = new_study(team, stage="link1", questions=5)
    for seed in range(3):
        random.seed(seed)
        worker = Worker(study, f"p{seed}").start()
        while item := worker.next("linking"):
            first = item["candidates"][0]["id"] if item["preselect"] else None
            assert item["same_name"] == []
            assert worker.put("linking", item, toponym=first, confidence=3, also=[real.pk]).status_code == 200
        worker.page()
        assert worker.participant.step == "screened_out"
    assert not Assignment.objects.votes().exists()


def test_a_skipped_question_is_replaced_and_costs_nothing(team):
    new_posts(team, 3)
    new_checks(team, 4)
    worker = Worker(new_study(team, questions=2, pass_mark=1)).start()
    skip(worker, worker.next())
    assert len(work(worker)) == 2
    worker.page()
    assert (worker.participant.step, worker.participant.qualification) == ("batch", 1)


def test_skipping_every_question_is_no_way_in(team):
    new_posts(team, 3)
    new_checks(team, 3)
    worker = Worker(new_study(team, stopped_code="STOP")).start()
    while item := worker.next():
        skip(worker, item)
    assert "cc=STOP" in worker.page()
    assert worker.member.paused


def test_a_study_whose_workers_no_check_serves_cannot_open_unawares(team):
    new_checks(team, 3)
    with pytest.raises(ValidationError, match="nobody would be tested"):
        new_study(team, languages=["ar"])
    study = new_study(team, languages=["ar"], paused=True)
    page = team.person("admin").client.post(f"/p/flood/studies/{study.pk}/", {"paused": "0"}, follow=True)
    assert "nobody would be tested" in page.text
    assert new_study(team, languages=["ar"], questions=0).pk


def test_a_worker_who_was_stopped_for_skips_can_be_let_go_on(team):
    new_posts(team, 14)
    worker = Worker(new_study(team)).start()
    while item := worker.next():
        skip(worker, item)
    worker.page()
    assert "Let go on" in team.person("admin").get("people/").text
    press(team, worker, "resume")
    assert len(work(worker)) == 3
    assert "DONE1234" in worker.page()


def test_a_worker_whose_work_is_restored_takes_up_their_batch(team):
    new_posts(team, 3)
    worker = Worker(new_study(team, stopped_code="STOP")).start()
    work(worker, most=1)
    press(team, worker, "set_aside")
    assert "cc=STOP" in worker.page()
    press(team, worker, "undo")
    assert len(work(worker)) == 2


def test_a_new_link_signs_the_old_browser_out(team):
    new_posts(team, 3)
    study = new_study(team)
    worker = Worker(study).start()
    member = worker.member
    link = press(team, worker, "link").context["link"]
    assert worker.client.post("/api/projects/flood/labeling/next/").status_code in (401, 403)
    assert "in another browser" in worker.consent()
    moved = Worker(study, client=APIClient())
    moved.client.post(link)
    assert moved.member == member


def test_the_table_holds_the_codes_that_each_worker_was_shown(team):
    new_posts(team, 6)
    study = new_study(team, no_work_code="WAIT")
    first, second = Worker(study, "first").start(), Worker(study, "second").start()
    work(first), first.page()
    study.completion_code, study.paused = "NEW1234", True
    save_study(study)
    second.page()
    assert [row["code"] for row in table(team, study)] == ["DONE1234", "WAIT"]
    study.paused = False
    save_study(study)
    work(second), second.page()
    assert [(row["code"], row["earlier_codes"]) for row in table(team, study)] == [
        ("DONE1234", ""),
        ("NEW1234", "WAIT"),
    ]
