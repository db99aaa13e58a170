import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from annotator.crowd.making_checks import make_check
from annotator.crowd.models import Participant
from annotator.crowd.studies import save_study
from annotator.projects.models import User
from annotator.workflow.models import Assignment
from tests.crowd.helpers import Worker, gold_post, is_check, new_checks, new_posts, new_study, work


def test_the_code_appears_only_at_the_end(team):
    new_posts(team, 9)
    new_checks(team, 2)
    worker = Worker(new_study(team)).start()
    questions = work(worker)
    assert [is_check(item) for item in questions] == [True, True]
    assert "You passed" in worker.page()
    items = work(worker, most=2)
    worker.page()
    assert "DONE1234" not in worker.seen + json.dumps(questions + items)
    assert len(work(worker)) == 1
    assert "https://app.prolific.com/submissions/complete?cc=DONE1234" in worker.page()


def test_a_project_without_checks_has_practice_but_no_qualification(team):
    new_posts(team, 9)
    worker = Worker(new_study(team)).start()
    assert "Worked examples" in worker.seen
    assert "You missed “Valencia”." in worker.seen
    assert len(work(worker)) == 3
    assert "DONE1234" in worker.page()


def test_practice_uses_the_projects_own_items_and_their_notes(team):
    new_posts(team, 3)
    make_check(gold_post(team, "Rain in Kochi <b>"), practice=True, note="A port town.")
    worker = Worker(new_study(team)).start()
    assert "Practice 1 of 1" in worker.seen
    assert "A port town." in worker.seen
    assert "Kochi <b>" not in worker.seen
    assert all("Rain" not in item["post"]["text"] for item in work(worker))


@pytest.mark.parametrize("spans", ["", "{", "5", '[{"start": 0, "end": 9999, "type": "ctc"}]', "[null]", "null"])
def test_a_malformed_practice_answer_asks_again(team, spans):
    worker = Worker(new_study(team))
    worker.consent()
    worker.page(read="")
    assert "Check my answer" in worker.page(number=1, spans=spans)
    assert worker.participant.practised == 0


def test_there_is_no_work_before_consent_and_practice(team):
    new_posts(team, 3)
    worker = Worker(new_study(team))
    worker.page()
    worker.page(participant="p1")
    assert not User.objects.exists()
    worker.consent()
    for _ in range(2):
        assert worker.client.post("/api/projects/flood/labeling/next/").status_code == 403
        worker.page(read="")


def test_fetching_ahead_passes_neither_the_qualification_nor_the_batch(team):
    new_posts(team, 9)
    new_checks(team, 2)
    worker = Worker(new_study(team, questions=1, items=1)).start()
    for _ in range(2):
        assert worker.next()
        assert worker.next(query="?ahead=1") is None
        work(worker)
        worker.page()
    assert worker.participant.step == "completed"


def test_someone_who_fails_the_qualification_gets_their_own_code_and_no_second_try(team):
    new_posts(team, 9)
    new_checks(team, 2)
    worker = Worker(new_study(team, screened_out_code="SORRY")).start()
    work(worker, lambda item: [])
    assert "cc=SORRY" in worker.page()
    again = Worker(new_study(team, screened_out_code="AGAIN"), client=worker.client)
    assert "cc=AGAIN" in again.consent()
    assert "DONE1234" not in worker.seen + again.seen
    assert not Assignment.objects.votes().exists()


@pytest.mark.parametrize(("posts", "code"), [(0, "NOWORK"), (2, "DONE1234")])
def test_running_out_of_work_completes_only_those_who_did_some(team, posts, code):
    new_posts(team, posts)
    worker = Worker(new_study(team, no_work_code="NOWORK")).start()
    if posts:
        work(worker)
    assert f"cc={code}" in worker.page()


def test_skipping_is_no_way_through_the_corpus(team):
    new_posts(team, 15)
    worker = Worker(new_study(team, stopped_code="STOP")).start()
    while item := worker.next():
        worker.client.post(f"/api/labeling/{item['id']}/skip/", {}, format="json")
    assert Assignment.objects.count() == 10
    assert "cc=STOP" in worker.page()


def test_a_full_study_turns_newcomers_away_and_lets_its_people_finish(team):
    new_posts(team, 3)
    study = new_study(team, places=1, no_work_code="NOWORK")
    late = Worker(study, "late")
    late.page()
    first = Worker(study).start()
    assert "cc=NOWORK" in late.page(consent="on")
    team.project.refresh_from_db()
    assert [study["workers"] for study in team.project.recruiting] == [[first.member.pk]]
    work(first)
    assert "DONE1234" in first.page()
    team.project.refresh_from_db()
    assert (team.project.recruiting, Participant.objects.count()) == ([], 1)


def test_a_paused_study_gives_no_work_until_it_opens_again(team):
    new_posts(team, 3)
    study, admin = new_study(team), team.person("admin")
    worker = Worker(study).start()
    work(worker, most=1)
    admin.client.post(f"/p/flood/studies/{study.pk}/", {"paused": "1"})
    assert worker.next() is None
    assert "is paused" in worker.page()
    assert "is paused" in Worker(study, "p2").page()
    save_study(study)
    assert len(work(worker)) == 2


def test_a_link_without_parameters_asks_for_an_id(team):
    study, client = new_study(team), APIClient()
    url = study.get_absolute_url() + "?PROLIFIC_PID={{%PROLIFIC_PID%}}"
    client.get(url)
    assert "Use Latin letters" in client.post(url, {"consent": "on", "participant": "=cmd()"}).text
    client.post(url, {"consent": "on", "participant": "W-17"})
    assert Participant.objects.values_list("external_id", "prolific").get() == ("W-17", False)


def test_the_table_gives_each_participants_counts_and_scores(team):
    new_posts(team, 9)
    new_checks(team, 2)
    study = new_study(team)
    good, bad = Worker(study, "good").qualify(), Worker(study, "bad").start()
    work(good), work(bad, lambda item: []), good.page(), bad.page()
    table = team.person("admin").get(f"studies/{study.pk}/participants.csv").text
    names = ("participant_id", "status", "code", "items", "qualification_score", "check_score", "prolific_session_id")
    assert [[row[name] for name in names] for row in csv.DictReader(io.StringIO(table))] == [
        ["good", "completed", "DONE1234", "3", "1.0", "1.0", "x1"],
        ["bad", "screened_out", study.screened_out_code, "0", "0.0", "0.0", "x1"],
    ]


def test_the_command_prints_a_link_that_opens(team, capsys):
    call_command("create_study", "flood", "--posts", "5", "--completion-code", "C0DE", "--json")
    printed = capsys.readouterr()
    assert "no check questions" in printed.err
    assert "agree to take part" in APIClient().get(json.loads(printed.out)["url"]).text


@pytest.mark.parametrize("wrong", ["--posts=0", "--pass-mark=nan", "--no-work-code=C0DE", "--completion-code==1"])
def test_the_command_refuses_bad_options(team, wrong):
    with pytest.raises(CommandError):
        call_command("create_study", "flood", "--posts", "5", "--completion-code", "C0DE", wrong)
    assert not team.project.studies.exists()


def test_a_post_in_a_language_without_checks_does_not_cut_the_qualification_short(team):
    team.post("سيول في Kochi الآن", lang="ar")
    new_checks(team, 2)
    assert len(work(Worker(new_study(team)).start())) == 2
