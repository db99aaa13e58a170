"""One team takes posts from upload to a downloaded release, in a browser, against the real server and worker."""

import json
import re
import zipfile

from playwright.sync_api import expect

from tests.browser import drag, submit, word

ENGLISH, ARABIC = "@someuser boats reach Port Arthur tonight", "سيول في طرابلس الآن"
POSTS = f"id,text\n101,{ENGLISH}\n102,{ARABIC}\n1.23457E+18,Rounded by a spreadsheet\n"


def set_up(admin, tmp_path):
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Name:").fill("Winter storm")
    admin.get_by_label("Control share").fill("0")
    admin.get_by_role("button", name="Create project").click()

    admin.get_by_role("link", name="Add an event").click()
    admin.get_by_label("Name:").fill("Storm")
    admin.get_by_label("Countries").fill("United States, LB")
    admin.get_by_role("button", name="Save event").click()

    admin.get_by_role("link", name="Import", exact=True).click()
    (tmp_path / "posts.csv").write_text(POSTS)
    admin.locator("[type=file]").set_input_files(tmp_path / "posts.csv")
    admin.get_by_role("button", name="Upload and preview").click()
    admin.locator("[name=event]").fill("Storm")
    admin.get_by_role("button", name="Import", exact=True).click()
    expect(admin.get_by_text("Undo this import")).to_be_visible(timeout=90_000)
    expect(admin.get_by_text(re.compile("spreadsheet.*rounded|rounded.*spreadsheet"))).to_be_visible()


def invite(admin, new_page, name, role):
    admin.get_by_role("link", name="Members").click()
    admin.get_by_label("Username").fill(name)
    admin.get_by_label("Annotator", exact=True).uncheck()
    admin.get_by_label(role, exact=True).check()
    admin.get_by_role("button", name="Invite").click()
    page = new_page()
    page.goto(admin.locator("#link").input_value())
    return page


def items(page, queue):
    """Opens a queue, and yields the text of each item in it."""
    page.get_by_role("navigation", name="Work").get_by_role("link", name=queue).click()
    page.wait_for_selector("#bench[data-state=working]")
    while page.locator("#bench").get_attribute("data-state") == "working":
        yield page.locator("#bench .post .text").first.text_content()
        submit(page)


def label(page, town):
    for text in items(page, "Label"):
        assert "someuser" not in text
        while page.locator(".editor .tag").count():
            page.locator(".editor .tag .remove").first.click()
        if text == ARABIC:
            word(page, "طرابلس").click()
            page.keyboard.press("4")
        elif town:
            drag(page, *town)
            page.keyboard.press("4")


def choose(page, address, confidence="e"):
    page.locator("#candidates .candidate", has_text=address).filter(has_text="town").first.click()
    page.keyboard.press(confidence)


def test_posts_go_through_every_role_to_a_release(installation, new_page, tmp_path):
    with installation.serve("--no-demo"):
        admin = new_page()
        admin.goto(re.search(r"http\S+/sign-in/\S+", installation.output)[0])
        set_up(admin, tmp_path)
        roles = {"a": "Annotator", "b": "Annotator", "c": "Annotator", "m": "Meta-annotator", "x": "Expert"}
        a, b, c, meta, expert = (invite(admin, new_page, *person) for person in roles.items())

        label(a, ("Port", "Arthur")), label(b, ("Arthur", "Arthur")), label(c, None)
        for text in items(meta, "Review"):
            assert "Port Arthur" in text
            meta.keyboard.press("j")

        for page, country in ((a, "Lebanon"), (b, "Libya")):
            for text in items(page, "Link"):
                choose(page, country if text == ARABIC else "Texas")
        for page, confidence in ((meta, "q"), (expert, "e")):
            for text in items(page, "Link"):
                assert text == ARABIC
                choose(page, "Lebanon", confidence)

        admin.get_by_role("link", name="Agreement").click()
        expect(admin.get_by_text("kappa").first).to_be_visible()
        admin.get_by_role("link", name="Releases").click()
        admin.get_by_label("Version").fill("v1")
        admin.get_by_role("button", name="Make release").click()
        with admin.expect_download(timeout=90_000) as download:
            admin.get_by_role("link", name="Full", exact=True).click(timeout=90_000)
        with zipfile.ZipFile(download.value.path()) as archive:
            files = {name.rpartition("/")[2]: archive.read(name).decode() for name in archive.namelist()}

    rows = [json.loads(line) for split in ("train", "dev", "test") for line in files[f"{split}.jsonl"].splitlines()]
    found = {
        (row["tweet_id"], mention["text"], mention["type"], mention["toponym"]["country_code"], mention["phase"])
        for row in rows
        for mention in row["location_mentions"]
    }
    assert found == {
        ("101", "Port Arthur", "City/town/county", "US", 1),
        ("102", "طرابلس", "City/town/county", "LB", 3),
    }
    assert not any("someuser" in content for content in files.values())
