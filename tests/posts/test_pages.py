from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from playwright.sync_api import expect

from tests.browser import serious_faults
from tests.posts.made import jsonl, mentions, post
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
