"""A quick part of benchmarks/faults.py."""

import contextlib
import errno
import os

import httpx
import psutil
import pytest
from django.core.files.base import ContentFile

from annotator.operations.storage import Storage
from tests.installation import Installation, wait_for
from tests.operations.breaking import Servers, SmallDisk, is_alive, kill
from tests.operations.load import API, Load, harm, imported, job_state, one, set_up, upload, wait_for_job

SERVE = ("--no-demo", "--web-workers", 1)


def begun(installation, job):
    wait_for(lambda: one(installation, f"SELECT done FROM jobs_job WHERE id = {job}"))
    assert job_state(installation, job) == "running"
    return job


def test_killing_the_web_server_and_the_worker_in_an_import_loses_nothing(installation):
    admin, tokens = set_up(installation, people=4, posts=2000)
    with Load([installation.client(token) for token in tokens], pause=0.1) as load:
        with installation.serve(*SERVE) as server:
            load.wait_for_more()
            job = begun(installation, upload(installation.client(admin), 8000, "second"))
            kill(server.pid)
        assert 0 < imported(installation, "second") < 8000
        installation.sql("UPDATE jobs_job SET beat_at = '2020-01-01 00:00:00'")  # instead of waiting for the silence
        with installation.serve(*SERVE) as server:
            assert wait_for_job(installation, job) == "done"
            load.wait_for_more()
            result = installation.client(admin).get(f"{API}/jobs/{job}/").json()["result"]
            children = psutil.Process(server.pid).children()
            server.kill()
            if psutil.LINUX:  # Left to themselves they would keep the port.
                wait_for(lambda: not any(map(is_alive, children)))
            else:
                kill(*(child.pid for child in children))
    assert (imported(installation, "second"), result["added"]) == (8000, 8000)
    assert not harm(installation, load.acknowledged)
    assert set(load.statuses) == {200, "unreachable"}


def test_a_full_disk_is_a_503_that_says_so_and_work_goes_on_once_there_is_room():
    try:
        disk = SmallDisk(50)
    except OSError as error:
        pytest.skip(str(error))
    with disk:
        installation = Installation(disk.folder, DATABASE_URL="", CELERY_BROKER_URL="")
        admin, tokens = set_up(installation, people=3, posts=2000)
        with installation.serve(*SERVE, "--no-worker"), Load([installation.client(t) for t in tokens]) as load:
            load.wait_for_more()
            with disk.full():
                wait_for(lambda: load.statuses[503] > 5)
                refused = installation.client(admin).post(f"{API}/imports/", files={"files": ("a.txt", "x" * 10**6)})
                failed = installation.run("backup", disk.folder / "backup.zip", check=False)
            load.wait_for_more()
        assert not harm(installation, load.acknowledged)
    assert set(load.statuses) == {200, 503}
    assert refused.status_code == 503
    assert all("disk is full" in said for said in [*load.errors, refused.text])
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False)


def test_a_file_that_does_not_fit_is_not_left_half_written(tmp_path):
    class TooLarge(ContentFile):
        def chunks(self):
            yield b"the first half"
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        Storage(tmp_path).save("upload", TooLarge(b""))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not os.environ.get("TEST_DATABASE_URL"), reason="needs PostgreSQL and Redis: see .ci/services")
def test_killing_postgresql_and_redis_loses_nothing_and_needs_no_restart(tmp_path):
    with contextlib.ExitStack() as stack:
        servers = stack.enter_context(Servers())
        installation = Installation(tmp_path, **servers.env)
        admin, tokens = set_up(installation, people=4, posts=2000)
        stack.enter_context(installation.serve(*SERVE))
        load = stack.enter_context(Load([installation.client(token) for token in tokens], pause=0.1))
        load.wait_for_more()

        servers.kill("redis")
        job = begun(installation, upload(installation.client(admin), 8000, "second"))
        servers.kill("postgres")
        wait_for(lambda: load.statuses[503] > 5)
        page = httpx.get(f"{installation.url}/p/flood/", cookies={"toponymist_session": "x" * 32})
        assert not installation.healthy()
        assert "not answering" in installation.run("create_project", "other", check=False).stderr

        servers.start()
        assert wait_for_job(installation, job) == "done"
        load.wait_for_more()
        assert imported(installation, "second") == 8000
        assert not harm(installation, load.acknowledged)
    assert set(load.statuses) == {200, 503}
    assert page.status_code == 503
    assert all("database is not answering" in said for said in [*load.errors, page.text])
    assert servers.env["DATABASE_URL"].split(":")[2].partition("@")[0] not in installation.output


def test_the_check_for_harm_finds_each_kind(installation):
    set_up(installation, people=3, posts=1)
    installation.sql("UPDATE workflow_task SET slots = 2")
    installation.sql(
        """INSERT INTO workflow_assignment
           (task_id, member_id, slot, state, leased_at, expires_at, shown, answer, earlier, skip_reason, version)
           SELECT t.id, m.id, m.id, 'submitted', CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, '{}', '{"spans": []}', '[]',
                  '', 1
           FROM workflow_task t, projects_member m WHERE m.name <> 'admin'"""
    )
    assert harm(installation, {1: [], 2: ["changed"], 99: []}) == {"lost": 2, "extra votes": 1, "half decided": 1}
