"""Backup and restore between real installations, with people at work."""

import httpx

from tests.installation import Installation
from tests.operations.load import Load, harm, one, python, set_up

SIGN_IN = """
from django.test import Client
(client := Client()).force_login(User.objects.get(username="admin"))
print(client.cookies["toponymist_session"].value)
"""


def test_a_team_moves_from_sqlite_to_a_running_installation_and_goes_on_working(installation, tmp_path):
    """To PostgreSQL where the tests have one, and otherwise to another SQLite."""
    old = Installation(tmp_path / "old", DATABASE_URL="", CELERY_BROKER_URL="")
    _, tokens = set_up(old, people=4, posts=2000)
    cookie = {"Cookie": f"toponymist_session={python(old, SIGN_IN).strip()}"}
    with old.serve("--no-demo", "--no-worker"), Load([old.client(token) for token in tokens], pause=0.1) as load:
        load.wait_for_more()
        acknowledged = dict(load.acknowledged)
        old.run("backup", archive := tmp_path / "backup.zip")
    assert set(load.statuses) == {200}

    assert installation.json("restore", archive)["posts"] == 2000
    assert not harm(installation, acknowledged)
    posts = "SELECT external_id, text, copy_key, sample FROM posts_post ORDER BY id"
    assert installation.sql(posts) == old.sql(posts)

    with installation.serve("--no-demo", "--no-worker"):
        assert httpx.get(f"{installation.url}/p/flood/members/", headers=cookie).status_code == 200
        with Load([installation.client(token) for token in tokens], pause=0.1) as load:
            load.wait_for_more()
            installation.sql("UPDATE projects_project SET name = 'A mistake'")
            installation.run("restore", archive, "--replace")
            before = set(load.acknowledged)
            load.wait_for_more()
    assert one(installation, "SELECT name FROM projects_project") != "A mistake"
    assert not harm(
        installation, acknowledged | {pk: load.acknowledged[pk] for pk in load.acknowledged.keys() - before}
    )
    assert 500 not in load.statuses
