import contextlib
import io
import zipfile

import httpx
import pytest
import yaml

from annotator.jobs.queueing import QUEUES
from tests.installation import ROOT, Installation, wait_for
from tests.operations.load import API, Load, harm, imported, python, set_up, upload, wait_for_job

SERVICES, GPU = (
    yaml.safe_load((ROOT / "docker" / name).read_text())["services"] for name in ("compose.yaml", "compose.gpu.yaml")
)


def test_djangos_deployment_check_is_clean_behind_https(tmp_path):
    installation = Installation(tmp_path, DATABASE_URL="", TOPONYMIST_URL="https://corpus.example.org")
    assert "no issues (0 silenced)" in installation.run("check", "--deploy", "--fail-level", "DEBUG").stdout


@pytest.mark.parametrize("name", SERVICES)
def test_a_compose_service_has_no_secret_of_its_own_and_no_port_beyond_loopback(name):
    service = SERVICES[name]
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    secrets = [value for key, value in service["environment"].items() if key != "TOPONYMIST_URL" and "USER" not in key]
    assert secrets
    assert all("PASSWORD:?" in value for value in secrets)


def test_the_two_workers_of_the_gpu_file_share_out_every_queue():
    assert sorted(GPU["worker"]["command"][3:] + GPU["gpu-worker"]["command"][3:]) == sorted(QUEUES)


def test_two_web_servers_and_two_workers_share_only_the_database_the_broker_and_the_files(tmp_path):
    """All four start at once on an empty database, with the commands of the Compose files."""
    first = Installation(tmp_path / "first", TOPONYMIST_FILES=str(tmp_path / "files"))
    first.env["DATABASE_URL"] = first.env["DATABASE_URL"] or f"sqlite:///{first.home}/toponymist.sqlite3"
    shared = {name: first.env[name] for name in ("DATABASE_URL", "CELERY_BROKER_URL", "TOPONYMIST_FILES")}
    second, plain, gpu = (Installation(tmp_path / name, **shared) for name in ("second", "plain", "gpu"))
    with contextlib.ExitStack() as stack:
        processes = [
            stack.enter_context(machine.start(*command[1:]))
            for machine, command in [
                *(
                    (web, [*SERVICES["web"]["command"], "--host", "127.0.0.1", "--port", web.port])
                    for web in (first, second)
                ),
                (plain, GPU["worker"]["command"]),
                (gpu, GPU["gpu-worker"]["command"]),
            ]
        ]
        wait_for(lambda: any(each.poll() for each in processes) or (first.healthy() and second.healthy()), 300)
        assert not any(each.poll() for each in processes), [each.output for each in (first, second, plain, gpu)]
        admin, tokens = set_up(first, people=4, posts=0)

        assert wait_for_job(first, upload(first.client(admin), 300, "shared")) == "done"
        assert imported(first, "shared") == 300
        with Load([(first, second)[n % 2].client(token) for n, token in enumerate(tokens)], each=15) as load:
            load.join()
        assert load.statuses == {200: 120}
        assert not harm(first, load.acknowledged)

        job = first.client(admin).post(f"{API}/releases/", json={"version": "1"}).json()["id"]
        assert wait_for_job(first, job) == "done"
        with httpx.Client() as visitor:  # Signed in by one server, and known to the other.
            link = python(
                first,
                "from annotator.projects.tokens import *; print(new_sign_in_path(User.objects.get(username='admin')))",
            )
            visitor.get(first.url + link.strip(), headers={"Sec-Fetch-Mode": "navigate"})
            download = visitor.get(f"{second.url}/p/flood/releases/1/full.zip")
        assert b"is flooded" in zipfile.ZipFile(io.BytesIO(download.content)).read("train.jsonl")

        wait_for(lambda: "(suggest) is done" in gpu.output)
        assert "(import) is done" in plain.output
        assert "(import)" not in gpu.output
        plain.run(*SERVICES["worker"]["healthcheck"]["test"][2:])
    assert plain.run("worker", "--check", check=False).returncode == 1
