"""The linking page, in a real browser."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from annotator.workflow.models import Assignment, Link
from tests.browser import drag, serious_faults, submit
from tests.installation import free_port, wait_for
from tests.team import Team, span

TEXT = "Flooding in Tripoli tonight #storm"
MENTION = span(TEXT, "Tripoli")
MARKUP = "<img src=x onerror=alert(1)>"
PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")


@pytest.fixture
def team(transactional_db):
    return Team()


@pytest.fixture
def linking(team, open_as):
    def linking(person=None):
        page = open_as(person or team.person(), "link/")
        page.wait_for_selector("#bench[data-state=working]")
        return page

    return linking


def answers():
    return [vote.answer for vote in Assignment.objects.votes().order_by("task", "pk")]


def test_one_key_accepts_the_best_candidate_for_every_ticked_namesake(team, linking, tripoli):
    for ending in ("", " again", " in Libya"):
        team.post(TEXT + ending, MENTION, countries=["LB"])
    page = linking()
    expect(page.locator("#candidates [aria-pressed=true]")).to_contain_text("Lebanon")
    expect(page.locator(".map-dot.chosen")).to_have_text("1")
    assert serious_faults(page) == []
    page.locator("#namesakes label", has_text="in Libya").locator("input").click()
    submit(page)
    assert [answer["toponym"]["id"] for answer in answers()] == [tripoli["LB"]] * 2
    expect(page.locator("#post")).to_contain_text("in Libya")


def test_a_search_confidence_contexts_and_comment_survive_a_reload_and_are_stored(team, linking, tripoli):
    team.post(TEXT, MENTION, countries=["LB"])
    page = linking()
    page.keyboard.press("/")
    page.keyboard.type("Tripoli, Libya\n")
    expect(page.locator("#candidates .candidate").first).to_contain_text("Libya")
    page.locator("#candidates .candidate", has_text="town").first.click()
    page.keyboard.press("w")
    page.get_by_role("radiogroup", name="Hashtags").get_by_label("Yes").check()
    page.get_by_label("Comment").fill("The storm hit Libya")
    page.reload()
    page.wait_for_selector("#bench[data-state=working]")
    submit(page)
    [answer] = answers()
    assert (answer["toponym"]["id"], answer["confidence"], answer["keyword"]) == (tripoli["LY"], 2, "Tripoli, Libya")
    assert answer["features"] == {"hashtags": "yes", "urls": "absent", "replies": "absent", "other_lms": "absent"}
    assert answer["comment"] == "The storm hit Libya"


def test_a_correction_is_made_in_the_page_and_taken_by_the_meta_annotator(team, linking):
    text = "Port Arthur is under water"
    post = team.post(text, span(text, "Arthur"))
    other, page = team.person(), linking()
    page.keyboard.press("c")
    drag(page, "Port", "Arthur")
    submit(page)
    other.link(None)

    page = linking(team.person("meta"))
    expect(page.locator("#earlier")).to_contain_text("Port Arthur (City/town/county)")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Use this correction").click()
    submit(page)
    assert [mention.text for mention in post.mentions.current()] == ["Port Arthur"]


def test_markup_in_a_post_a_pin_or_a_comment_stays_text(team, linking):
    text = f"Camp {MARKUP}"
    team.post(text, span(text, "Camp", "lan"))
    other, page = team.person(), linking()
    page.locator("#map").click(position={"x": 60, "y": 200})
    page.get_by_role("button", name="Pin a new place here").click()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#candidates [aria-pressed=true]")).to_contain_text(MARKUP)
    assert page.evaluate("document.activeElement.tagName") == "BODY"
    page.get_by_label("Comment").fill(MARKUP)
    page.get_by_role("button", name="Submit").first.click()
    page.wait_for_selector("#bench[data-state=empty]")
    other.link(None)

    page = linking(team.person("meta"))
    page.locator(".map-dot.judged").hover()
    expect(page.locator(".leaflet-tooltip")).to_have_text(MARKUP)
    expect(page.locator("#post")).to_contain_text(MARKUP)
    expect(page.locator("#judgements q")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0
    page.keyboard.press("1")
    submit(page)
    assert Link.objects.get().toponym["name"] == MARKUP


def use_tiles(settings, port):
    settings.TILES_URL = f"http://127.0.0.1:{port}/{{z}}/{{x}}/{{y}}.png"
    directives = settings.CONTENT_SECURITY_POLICY["DIRECTIVES"]
    images = [*directives["img-src"], f"http://127.0.0.1:{port}"]
    settings.CONTENT_SECURITY_POLICY = {"DIRECTIVES": {**directives, "img-src": images}}


def test_tiles_load_from_a_server_that_demands_a_referer(team, linking, settings):
    referers = []

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            referers.append(self.headers["Referer"])
            self.send_response(200 if self.headers["Referer"] else 403)
            self.end_headers()
            self.wfile.write(PIXEL)

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        use_tiles(settings, server.server_port)
        team.post(TEXT, MENTION)
        page = linking()
        page.wait_for_selector(".leaflet-tile-loaded")
        wait_for(lambda: referers)
        server.shutdown()
    assert set(referers) == {page.url.removesuffix("p/flood/link/")}


def test_with_no_tile_server_the_outlines_show_and_linking_works(team, linking, settings):
    use_tiles(settings, free_port())
    team.post(TEXT, MENTION, countries=["LB"])
    page = linking()
    expect(page.locator(".country-name", has_text="Lebanon")).to_be_in_viewport(timeout=30_000)
    submit(page)
    assert answers()[0]["toponym"]["country_code"] == "LB"
