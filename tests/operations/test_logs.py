import io
import logging
import socket

import httpx
import pytest
from django.conf import settings
from django.db import transaction

from annotator.jobs import queueing
from annotator.posts.models import Post
from annotator.site.job_kinds import WORK
from tests.operations.load import API, set_up
from tests.team import run_jobs

TEXT = "Trapped on a roof in Kochi"


@pytest.fixture
def log():
    """What the product's own handler writes."""
    (handler,) = (each for each in logging.root.handlers if each.name in settings.LOGGING["handlers"])
    before = handler.setStream(written := io.StringIO())
    yield written
    handler.setStream(before)


@pytest.fixture(autouse=True)
def known_kind(monkeypatch):
    monkeypatch.setitem(WORK, "test-leaky", leaky)


def leaky(job):
    post = Post.objects.get()
    if job.args["by"] == "database":
        with transaction.atomic():
            Post.objects.update(lang=None)  # PostgreSQL's answer quotes the whole row.
    try:
        int(post.text)
    except ValueError as error:
        raise KeyError(post.text) from error


@pytest.mark.parametrize(("by", "said"), [("database", "lang"), ("python", "ValueError\nwhich led to")])
def test_a_failed_job_logs_what_failed_and_where_but_not_the_post(team, log, by, said):
    team.post(TEXT)
    job = queueing.start("test-leaky", team.project, {"by": by})
    run_jobs()
    assert all(part in log.getvalue() for part in (f"Job {job.pk} (test-leaky) failed", "in leaky", said))
    assert "roof" not in log.getvalue()


def test_an_error_that_is_a_logs_argument_loses_its_message(log):
    logging.getLogger("some.library").warning("It said %s", ValueError(TEXT))
    assert log.getvalue().endswith("It said ValueError\n")


def test_a_real_servers_log_names_the_failing_page_and_no_secret(installation):
    _, (token,) = set_up(installation, people=1, posts=1)
    link = installation.json("sign_in_link", "person0")["sign_in_url"]
    secret = link.split("/")[-2]
    with installation.serve("--no-demo", "--no-worker", "--web-workers", 1), installation.client(token) as client:
        offer = client.post(f"{API}/labeling/next/").json()
        for broken in (f"GET /sign-in/{secret}/\r\n\r\n", f"GET / HTTP/1.1\r\nAuthorization Token {token}\r\n\r\n"):
            with socket.create_connection(("127.0.0.1", installation.port)) as raw:
                raw.sendall(broken.encode())
                assert b"400" in raw.recv(100)
        assert httpx.get(f"{link}mistyped/").status_code == 404
        assert httpx.post(link).status_code == 403
        for table in ("projects_signinlink", "posts_post"):
            installation.sql(f"ALTER TABLE {table} RENAME TO gone_{table}")
        assert httpx.get(link, headers={"Sec-Fetch-Mode": "navigate"}).status_code == 500
        reply = client.put(f"/api/labeling/{offer['id']}/?q=flooded", json={"spans": [], "flag": offer["post"]["text"]})
        assert (reply.status_code, "Its log" in reply.json()["detail"]) == (500, True)
    log = installation.output
    assert "500 GET /sign-in/<slug:secret>/" in log
    assert f"500 PUT /api/labeling/<int:pk>/ pk={offer['id']}" in log
    assert "in use_sign_in_link" in log
    assert "Invalid request" in log
    assert [word for word in (secret, token, "flooded") if word in log] == []
