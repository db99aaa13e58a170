import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from playwright.sync_api import expect

from annotator.importing import uploads
from annotator.importing.import_report import report
from annotator.importing.options import Options
from annotator.importing.preview import preview
from annotator.importing.running import import_rows
from annotator.importing.templatetags.imports import for_page
from tests.browser import serious_faults
from tests.importing.made import jsonl, mentions, post
from tests.team import run_jobs

HOSTILE = "<img src=x onerror=alert(1)>"


def upload(page, name, content):
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Upload and preview").click()


def test_an_admin_previews_maps_imports_and_undoes(team, open_as):
    page = open_as(team.person("admin"), "imports/")
    assert serious_faults(page) == []
    rows = [post(1, f"@sam {HOSTILE} in Galle", ("Galle", "LOC")), post(2, "حريق ببيروت", "بيروت", "بيروت"), {"id": 3}]
    upload(page, "fires.jsonl", jsonl(*rows).encode())
    expect(page.locator("#preview")).to_contain_text(f"@000 {HOSTILE}")
    assert serious_faults(page) == []
    page.get_by_label("Decided mentions and links").check()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Say what each of the file’s types stands for")).to_be_visible()
    assert not team.project.events.exists()
    page.get_by_label("LOC", exact=True).or_(page.get_by_label("LOC:")).select_option("Other")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    run_jobs()
    expect(page.locator("#rejected")).to_contain_text("The row has no text")
    expect(page.locator("#repaired")).to_contain_text("given twice")
    assert mentions(team.project) == {"1": [("Galle", "oth")], "2": [("بيروت", "ctc")]}
    assert serious_faults(page) == []
    page.get_by_text("Undo this import").click()
    page.get_by_role("button", name="Undo import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Posts deleted: 2.")).to_be_visible()


def test_the_preview_follows_the_chosen_encoding_and_column(team, open_as):
    page = open_as(team.person("admin"), "imports/")
    upload(page, "a.csv", "no;what\n1;حريق في صور\n".encode("cp1256"))
    # A choice is followed only once the page's script has loaded.
    page.get_by_label("Column of the text").wait_for()
    page.wait_for_load_state()
    page.get_by_label("Column of the text").select_option("what")
    expect(page.get_by_text("not in the encoding")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("Encoding").select_option("windows-1256")
    expect(page.locator("#preview")).to_contain_text("حريق في صور")


def test_deleting_shows_the_posts_first(team, open_as):
    team.post("RT @sam: Rain")
    page = open_as(team.person("admin"), "imports/delete/")
    page.get_by_label("A person’s handle").fill("@sam")
    page.get_by_role("button", name="Find the posts").click()
    expect(page.get_by_text("RT @000: Rain")).to_be_visible()
    assert (team.project.posts.count(), serious_faults(page)) == (1, [])
    page.get_by_role("button", name="Delete 1 post").click()
    expect(page.get_by_text("Posts deleted: 1.")).to_be_visible()
    assert "sam" not in team.project.log.get().action


def test_one_post_is_deleted_only_by_a_post_request(team):
    client, url = team.person("admin").client, f"/p/flood/posts/{team.post('Rain').pk}/delete/"
    assert [client.get(url).status_code, client.post(url).status_code, client.post(url).status_code] == [405, 302, 404]


def test_a_draft_starts_once_and_a_forgotten_one_is_not_kept(team, settings):
    client = team.person("admin").client

    def draft():
        return client.post("/p/flood/imports/", {"files": SimpleUploadedFile("a.txt", b"Rain")}).url

    draft()
    team.project.imports.update(created_at=timezone.now() - timedelta(days=3))
    url = draft()
    for _ in range(2):
        client.post(url, {"action": "import"})
    assert (team.project.imports.count(), team.project.jobs.count()) == (1, 1)
    assert len(list((settings.MEDIA_ROOT / "uploads").iterdir())) == 1


MIXED = jsonl(
    post(1, "Another text"),
    post(2, "Rain in Galle", ("Galle", "LOC"), user="sam"),
    post(2, "Clashes with the row above"),
    post(3, "Deleted"),
    post(4, "Rain in Tyre", "Tyre", "Tyre"),
    post(5, "Hail", date="01/02/2024"),
    {"id": 6, "spans": []},
    post(7, "Rain"),
)


@pytest.mark.parametrize(
    "choices",
    [{}, {"labels": "gold"}, {"labels": "gold", "types": {"LOC": "ctc"}}, {"keywords": ["rain"]}, {"sample": 3}],
)
def test_the_preview_is_the_import_run_dry(team, choices):
    import_rows(team.project, [post(1, "Wind"), post(7, "Rain")])
    team.project.deleted_posts.create(external_id="3")
    admin, options = team.person("admin").member, Options(**choices)
    batch = uploads.save_draft(admin, [SimpleUploadedFile("a.jsonl", MIXED.encode())])
    found = preview(batch, options)
    assert (team.project.posts.count(), team.project.events.count()) == (2, 1)
    uploads.start(batch, options, admin)
    run_jobs()
    batch.refresh_from_db()
    done = report(batch)
    for count in ("added", "duplicates", "skipped"):
        assert found.counts.get(count, 0) == done[count]
    for kind in ("rejected", "left_out", "repaired"):
        assert [note._asdict() for note in found.notes.get(kind, [])] == done[kind]


def test_on_a_phone_the_preview_fits_follows_the_filters_and_names_no_flag(team, open_as):
    page = open_as(team.person("admin"), "imports/", viewport={"width": 375, "height": 667})
    long_link = jsonl(post(10**18, "https://relief.example/" + "a" * 200, created_at="2020-08-04"))
    upload(page, "tweets_from_the_first_week_of_the_floods.jsonl", (long_link + MIXED).encode())
    expect(page.locator("#outcome")).to_contain_text("Posts added: 6")
    expect(page.locator("#outcome")).to_contain_text("Say which with “01/02/2024 means”")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.wait_for_load_state()
    page.get_by_text("Take only some posts").click()
    page.get_by_label("With one of these words").fill("tyre")
    page.keyboard.press("Tab")
    expect(page.locator("#outcome")).to_contain_text("Posts added: 1")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", name="Import 1:")).to_be_visible()
    run_jobs()
    expect(page.locator("#left_out")).to_contain_text("“user”")
    assert "--" not in page.locator("main").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_every_flag_in_a_reason_has_words_for_the_page():
    folder = Path(uploads.__file__).parent
    for file in [*folder.glob("*.py"), *folder.glob("reading/*.py")]:
        for line in file.read_text().splitlines():
            assert not re.search(r"--[a-z]", for_page(line)), file


def test_a_stale_tab_does_not_start_the_upload_that_took_its_number(team):
    client = team.person("admin").client
    url = client.post("/p/flood/imports/", {"files": SimpleUploadedFile("a.txt", b"Rain")}).url
    stale = {"draft": team.project.imports.get().pk}
    client.post(url, stale | {"action": "discard"})
    assert client.post("/p/flood/imports/", {"files": SimpleUploadedFile("b.txt", b"Hail")}).url == url
    client.post(url, stale | {"action": "import"})
    assert team.project.imports.get().state == "draft"


def test_cancelling_an_import_that_is_waiting_deletes_its_upload(team, open_as, settings):
    page = open_as(team.person("admin"), "imports/")
    upload(page, "a.csv", b"text,user\nRain,sam")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The import was cancelled")).to_be_visible()
    assert list((settings.MEDIA_ROOT / "uploads").iterdir()) == []
