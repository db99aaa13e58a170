"""What commit 217a0bc stored opens whole: its home folder, its PostgreSQL database, its backup, models and release."""

import json
import subprocess
import tarfile
from pathlib import Path

import httpx
import pytest

from tests.installation import Installation

# Django's own bookkeeping follows the code, and opening the data queues a job or two.
MAY_DIFFER = ("auth_permission", "django_content_type", "django_migrations", "jobs_job")
MOVED = {
    "assignments_assignment": "workflow_assignment",
    "assignments_task": "workflow_task",
    "linking_link": "workflow_link",
    "dashboards_formertype": "workflow_formertype",
    "dashboards_pilotround": "workflow_pilotround",
    "dashboards_pilotround_tasks": "workflow_pilotround_tasks",
    "learning_reading": "learning_cachedprediction",
    "dashboards_snapshot": "reports_snapshot",
}


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text())


@pytest.fixture(params=["database", "backup"])
def opened(request, tmp_path):
    """An installation of today's code on the stored data, and what the old code said of that data."""
    if request.param == "backup":
        expected = unpack("sqlite", tmp_path)
        site = Installation(tmp_path / "restored", TOPONYMIST_MODEL_EN="")
        site.run("restore", tmp_path / "backup.zip")
        return site, expected
    site = Installation(tmp_path / "home", TOPONYMIST_MODEL_EN="")
    expected = unpack("postgresql" if site.env["DATABASE_URL"] else "sqlite", tmp_path)
    if site.env["DATABASE_URL"]:
        load = ["psql", "--quiet", "--set=ON_ERROR_STOP=1", "--file", tmp_path / "dump.sql", site.env["DATABASE_URL"]]
        subprocess.run(load, check=True, capture_output=True)
    return site, expected


def places(lines):
    return [
        (mention["text"], mention["type"], mention["toponym"] and mention["toponym"]["id"])
        for line in lines
        for mention in line["location_mentions"]
    ]


def test_stored_data_opens_whole_and_work_goes_on(opened, tmp_path):
    site, expected = opened
    assert site.json("agreement", "flood") == expected["agreement"]
    for table, count in expected["rows"].items():
        if table not in MAY_DIFFER:
            assert site.sql(f"SELECT count(*) FROM {MOVED.get(table, table)}") == [(count,)], table

    parsed = site.run("geoparse", "flood", tmp_path / "texts.txt", "--event", "Harvey")
    assert "English was tagged by v3+v5." in parsed.stderr
    assert places(map(json.loads, parsed.stdout.splitlines())) == places(expected["geoparse"])
    assert site.json("import_posts", "flood", tmp_path / "posts.txt", "--event", "Harvey")["added"] == 0

    site.run("release", "flood", "2.0", "--out", tmp_path / "again")
    for name in ("train.jsonl", "dev.bio", "test.bio", "mentions.csv"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / "release" / name).read_bytes(), name

    with site.serve("--no-demo"):
        api = site.client(expected["token"])
        item = api.post("/api/projects/flood/labeling/next/").json()
        assert item["post"]["external_id"] == "aside"
        api.put(f"/api/labeling/{item['id']}/", json={"spans": []}).raise_for_status()
        assert site.sql("SELECT decided_by FROM posts_post WHERE external_id = 'aside'") == [("consensus",)]

        with httpx.Client(base_url=site.url, follow_redirects=True, timeout=60) as browser:
            link = httpx.URL(expected["sign_in_url"]).path
            browser.get(link)
            browser.post(link, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
            for page in ("progress", "people", "pilot", "models", "posts/1", "studies", "checks", "map", "gazetteers"):
                assert browser.get(f"/p/flood/{page}/", follow_redirects=False).status_code == 200, page
            download = browser.get("/p/flood/releases/1.0/full/train.jsonl")
            assert download.content == (tmp_path / "release" / "train.jsonl").read_bytes()
            assert "حدّد كل" in browser.get("/p/flood/guidelines/", headers={"Accept-Language": "ar"}).text

    assert site.sql("SELECT stage FROM workflow_task WHERE corrected") == [("link1",)]
    assert site.sql("SELECT count(*) FROM crowd_participant WHERE codes <> '[]'") == [(1,)]
