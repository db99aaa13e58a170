import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from annotator.jobs import queueing, running
from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job, Worker
from annotator.site.job_kinds import WORK
from tests.team import run_jobs


def double(job):
    if job.args["n"] < 0:
        raise ValidationError("Give a positive number.")
    job.report(1, 2, "Half way")
    return {"doubled": 2 * job.args["n"]}


@pytest.fixture(autouse=True)
def known_kind(monkeypatch):
    monkeypatch.setitem(WORK, "test-double", double)


def start(team, n=2):
    return queueing.start("test-double", team.project, {"n": n})


def fall_silent(job):
    assert running.claim(job)
    Job.objects.update(beat_at=timezone.now() - 2 * HEARTBEAT_TIMEOUT)
    running.recover_timed_out()
    return Job.objects.get(pk=job.pk)


def test_the_same_job_is_queued_once_and_says_when_no_worker_is_there(team):
    job, client = start(team), team.person("admin").client
    assert start(team) == job
    assert client.get(f"/api/projects/flood/jobs/{job.pk}/").json()["no_worker"] is True
    run_jobs()
    assert client.get(f"/api/projects/flood/jobs/{job.pk}/").json()["result"] == {"doubled": 4}


def test_the_broker_is_told_of_a_job_only_if_a_worker_is_listening(team, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as unheard:
        start(team, 1)
    Worker.objects.create(name="one", queue="default", beat_at=timezone.now())
    with django_capture_on_commit_callbacks() as heard:
        start(team, 2)
    assert (len(unheard), len(heard)) == (0, 1)


def test_a_project_runs_one_job_of_a_kind_at_a_time(team):
    first, second = start(team, 1), start(team, 2)
    assert running.claim(first)
    assert not running.claim(Job.objects.get(pk=first.pk))
    assert not running.claim(second)


def test_a_run_that_was_given_up_for_dead_can_no_longer_write(team):
    slow = start(team)
    again = fall_silent(slow)
    assert running.claim(again)
    running.run(slow, double)
    assert Job.objects.get().state == "running"
    running.run(again, double)
    assert Job.objects.get().state == "done"


def test_a_job_that_keeps_dying_fails_and_can_be_retried(team):
    job = fall_silent(fall_silent(fall_silent(start(team))))
    assert (job.state, "killed" in job.message) == ("failed", True)
    team.person("admin").client.post(f"/api/projects/flood/jobs/{job.pk}/retry/")
    run_jobs()
    assert Job.objects.get().state == "done"


def test_a_cancelled_job_stops_at_its_next_report(team):
    job = start(team)
    running.claim(job)
    team.person("admin").client.post(f"/api/projects/flood/jobs/{job.pk}/cancel/")
    running.run(job, double)
    assert Job.objects.values_list("state", "result").get() == ("cancelled", None)


def test_a_command_runs_its_job_itself_and_gets_the_reason_for_a_failure(team):
    assert running.run_now("test-double", double, team.project, {"n": 3}) == {"doubled": 6}
    with pytest.raises(ValidationError, match="positive"):
        running.run_now("test-double", double, team.project, {"n": -1})
