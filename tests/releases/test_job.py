import threading

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel, start
from annotator.jobs.running import claim, recover, run
from annotator.releases import writing
from annotator.site.job_kinds import WORK
from annotator.workflow.mentions import all_mentions, set_mentions
from tests.releases.made import KOCHI, decided, linked_post, release
from tests.team import Team, run_jobs


class Killed(BaseException):
    pass


def once_planned(monkeypatch, action):
    """Do something between the pass that chooses the posts and the pass that writes them."""
    records = writing.records
    monkeypatch.setattr(writing, "records", lambda *args: (action(), records(*args))[1])


def test_a_release_is_one_moment_and_holds_up_nobody(transactional_db, tmp_path, monkeypatch):
    team, written = Team(), threading.Event()
    post = linked_post(team, "Rain in Kochi", "Kochi", KOCHI)

    def write():
        decided(team, 3)
        team.post("Not labelled yet")
        set_mentions(post, all_mentions(post), [], "correction")
        connection.close()
        written.set()

    def write_meanwhile():
        threading.Thread(target=write).start()
        assert written.wait(20)

    once_planned(monkeypatch, write_meanwhile)
    folder = release(team, tmp_path)
    assert [(row["tweet_id"], row["status"]) for row in folder.rows()] == [(post.external_id, "linked")]
    assert folder.sizes() == [1, 0, 0]
    assert team.project.posts.count() == 5


def test_a_killed_job_shows_nothing_and_its_next_run_clears_up(team, tmp_path, monkeypatch, settings):
    decided(team, 5)
    job = start("release", team.project, {"version": "1"})
    save = default_storage.save

    def save_and_die(name, content):
        save(name, content)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(default_storage, "save", save_and_die)
        run_jobs()
    [half_written] = settings.MEDIA_ROOT.glob("releases/*/*")
    assert not team.project.releases.exists()

    recover(Job.objects.filter(pk=job.pk, state="running"))
    run_jobs()
    assert not half_written.exists()
    assert release(team, tmp_path, "1").sizes() == [3, 1, 1]


def test_a_job_that_runs_twice_makes_one_release(team):
    job = start("release", team.project, {"version": "1"})
    results = []
    for _ in range(2):
        Job.objects.filter(pk=job.pk).update(state="queued")
        run_jobs()
        results.append(Job.objects.get(pk=job.pk).result["created"])
    assert (results, team.project.releases.count()) == ([True, False], 1)


def test_a_job_cancelled_at_the_last_moment_releases_nothing(team, tmp_path, monkeypatch):
    release(team, tmp_path, "1")
    job = start("release", team.project, {"version": "2"})
    monkeypatch.setattr(writing, "changes_since", lambda *_: cancel(job))
    assert claim(job)
    run(job, WORK[job.kind])
    assert [each.version for each in team.project.releases.all()] == ["1"]


def test_a_storage_with_no_local_paths_serves(team, tmp_path, settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    decided(team, 5)
    assert [release(team, tmp_path, version).sizes() for version in "12"] == [[3, 1, 1]] * 2
    assert not settings.MEDIA_ROOT.exists()
