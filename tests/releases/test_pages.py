import io
import zipfile

import pytest

from annotator.jobs.models import Job
from tests.browser import serious_faults
from tests.releases.made import QUITO, decided, linked_post, release
from tests.team import Team, run_jobs

API = "/api/projects/flood/releases/"
FORM = {"version": "1.0", "split": "random", "shares": "64/16/20", "licence": "CC-BY-4.0"}


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def test_an_admin_makes_and_downloads_a_release_in_the_browser(team, open_as, tmp_path):
    hostile = "<img src=x onerror=alert(1)>"
    linked_post(team, "Quake in Quito", "Quito", QUITO, event=hostile)
    decided(team, 9, event="انفجار بيروت")
    page = open_as(team.person("admin"), "releases/")
    assert not page.get_by_label(hostile).first.is_visible()
    page.get_by_label("By whole events").check()
    page.get_by_label(hostile).first.check()
    page.get_by_label("Version").fill("1.0")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Make release").click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    page.get_by_role("link", name="1.0", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    folder = release(team, tmp_path)
    assert download.value.suggested_filename == "flood-1.0.zip"
    assert unzipped(download.value.path().read_bytes()) == folder.files()
    assert folder.sizes() == [9, 0, 1]
    assert page.locator("table.counts").get_by_text(hostile).count() == 2
    assert serious_faults(page) == []


def test_the_api_makes_a_release_once_and_serves_both_editions(team, tmp_path):
    client = team.person("admin").client
    decided(team, 10)
    assert client.post(API, {"version": "1.0", "shares": [80, 10, 10]}, format="json").status_code == 202
    assert client.get(API).json() == []
    run_jobs()
    again = client.post(API, {"version": "1.0"}, format="json")
    assert (again.status_code, again.json()["about"]["posts"]) == (200, {"train": 8, "dev": 1, "test": 1, "total": 10})
    assert client.post(API, {"version": "1.0", "shares": [64, 16, 20]}, format="json").status_code == 409
    assert client.get(API).json() == [client.get(f"{API}1.0/").json()]
    for edition, options in (("full", []), ("ids-only", ["--ids-only"])):
        response = client.get(f"{API}1.0/{edition}.zip", HTTP_ACCEPT="application/zip")
        assert unzipped(response.getvalue()) == release(team, tmp_path, "1.0", *options).files()


@pytest.mark.parametrize(
    "given",
    [
        {"version": "../1"},
        {"version": "1\0"},
        {"shares": [50, 50]},
        {"shares": [110, -5, -5]},
        {"shares": [60, 20, 10]},
        {"split": "alphabet"},
        {"test_events": ["Floods"]},
        {"dev_events": ["No such event"], "split": "event"},
        {"notes": "x" * 5001},
    ],
)
def test_a_bad_request_names_its_field_and_starts_nothing(team, given):
    decided(team, 1)
    response = team.person("admin").client.post(API, {"version": "1.0", **given}, format="json")
    assert (response.status_code, list(response.json())) == (400, list(given)[:1])
    assert not Job.objects.filter(kind="release").exists()


def test_the_page_says_what_is_wrong_with_a_request(team, tmp_path):
    admin = team.person("admin")
    assert "nothing to release" in admin.get("releases/").text
    decided(team, 2)
    release(team, tmp_path)
    for change, words in (
        ({"shares": "most"}, "three whole percentages"),
        ({"version": "2", "shares": "1/2/3"}, "add up to 100"),
        ({"split": "time"}, "already released with other options (split)"),
        ({}, "already released, and is unchanged"),
    ):
        assert words in admin.client.post("/p/flood/releases/", FORM | change, follow=True).text
    admin.client.post("/p/flood/releases/", FORM | {"version": "2", "split": "time"})
    run_jobs()
    assert "No decided post has a date" in admin.get("releases/").text


def test_only_the_projects_admins_reach_its_releases(team, tmp_path):
    decided(team, 1)
    release(team, tmp_path)
    admin, meta, outsider = team.person("admin"), team.person("meta", "annotator"), Team("other").person("admin")
    paths = [f"{root}{end}" for root in ("/p/flood/releases/", API) for end in ("", "1.0/", "1.0/full.zip")]
    for path in [*paths, "/p/flood/releases/1.0/full/train.jsonl"]:
        assert [each.client.get(path).status_code for each in (admin, meta, outsider)] == [200, 403, 404]
    assert meta.client.post(API, {"version": "2"}, format="json").status_code == 403
    assert outsider.get("releases/1.0/full.zip").status_code == 404
    for path in ("2.0/", "1.0/private.zip", "1.0/private/ledger.bin", "1.0/ids-only/train.bio"):
        assert admin.get(f"releases/{path}").status_code == 404
