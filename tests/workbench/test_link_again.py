"""The second use of the linking page, and its room on small screens."""

import re

import pytest
from playwright.sync_api import expect

from annotator.gazetteer.models import Place
from annotator.gazetteer.project_places import add_places
from annotator.workflow.models import Assignment
from tests.browser import LAPTOP, PHONE, drag, press, serious_faults, settle, shoot, submit, word
from tests.team import span

LONG = "Tripoli " + "has water in its streets and families on its roofs tonight, " * 4


def posts(team, *texts, countries=("LB",)):
    return [team.post(text, span(text, text.split()[0]), countries=countries) for text in texts]


def votes():
    return list(Assignment.objects.votes().order_by("task"))


@pytest.mark.parametrize("reload", [False, True])
def test_unticking_after_back_withdraws_that_answer_and_brings_the_mention_back(team, bench, reload):
    posts(team, "Tripoli one", "Tripoli two", "Tripoli three", "Tripoli four")
    page = bench("link/")
    submit(page)
    if reload:
        page.reload()
    page.wait_for_selector("#bench[data-state=empty]")
    press(page, "b")
    expect(page.locator("#group-size")).to_have_text("× 4")
    page.locator("#namesakes label", has_text="three").click()
    expect(page.locator("#revisit")).to_contain_text("not saved")
    shoot(page, "link-edited")
    submit(page)
    assert [vote.task.post.text for vote in votes()] == ["Tripoli one", "Tripoli two", "Tripoli four"]
    expect(page.locator("#post")).to_contain_text("three")
    expect(page.locator("#revisit")).to_be_hidden()


def test_a_double_click_on_submit_gives_one_answer(team, bench):
    posts(team, "Tripoli one", "Beirut two")
    page = bench("link/")
    page.locator(".submit").hover()
    page.mouse.down(), page.mouse.up()
    expect(page.locator("#post")).to_contain_text("Beirut")
    settle(page)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    press(page, "w")
    expect(page.locator("#saved")).to_have_text("Not submitted yet")
    assert len(votes()) == 1


def test_back_shows_a_correction_and_enter_keeps_it(team, bench):
    text = "Houston Texas floods"
    team.post(text, span(text, "Houston Texas"))
    page = bench("link/")
    press(page, "c")
    word(page, "Houston").click()
    drag(page, "Texas", "Texas")
    press(page, "2")
    submit(page)
    parts = [span(text, "Houston"), span(text, "Texas", "sta")]
    for reload in (False, True):
        if reload:
            page.reload()
        page.wait_for_selector("#bench[data-state=empty]")
        press(page, "b")
        expect(page.locator("#own-correction")).to_contain_text("Houston (City/town/county) + Texas (State)")
        shoot(page, "link-correction")
        submit(page)
        [vote] = votes()
        assert (vote.answer["correction"]["spans"], vote.version) == (parts, 1)
    press(page, "b", "0")
    expect(page.locator("#own-correction")).to_be_hidden()
    submit(page)
    assert votes()[0].answer["correction"] is None


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_long_dispute_leaves_room_for_the_places_and_shows_each_namesakes_judgements(team, bench, tripoli, screen):
    posts(team, LONG, "Tripoli is a ship")
    a, b = team.annotators(2)
    comment = "The hashtag and the replies are all about the north of the country. " * 3
    a.link(tripoli["LB"], comment=comment), a.link(tripoli["LB"]), b.link(tripoli["LY"], comment=comment)
    b.answer("linking", correction={"spans": [], "reason": "A ship's name"})
    page = bench("link/", team.person("meta"), screen)
    expect(page.locator("#namesakes")).to_contain_text("A ship's name")
    expect(page.locator("#namesakes input")).not_to_be_checked()
    shoot(page, f"link-dispute-{screen['viewport']['width']}")
    assert page.locator("#candidates").bounding_box()["height"] > 130
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"]
    assert serious_faults(page) == []
    if screen is LAPTOP:
        expect(page.locator(".submit").first).to_be_in_viewport(ratio=1)


def test_the_keys_work_after_a_click_on_a_confidence_and_from_the_comment(team, bench, tripoli):
    posts(team, "Tripoli one")
    page = bench("link/")
    page.get_by_label("2 Likely").click()
    press(page, "ArrowDown", "ArrowUp")
    page.get_by_label("Comment").fill("North")
    press(page, "Escape", "0", "1")
    page.get_by_label("Comment").click()
    submit(page)
    answer = votes()[0].answer
    assert (answer["toponym"]["id"], answer["confidence"], answer["comment"]) == (tripoli["LB"], 2, "North")


def test_a_slow_search_says_so(team, bench):
    posts(team, "Tripoli one")
    page = bench("link/")
    held = []
    page.route("**/gazetteer/*", lambda route: held.append(route))
    with page.expect_request("**/gazetteer/*"):
        page.locator("#query").fill("Beirut")
    expect(page.get_by_text("Searching…")).to_be_visible()
    held[0].continue_()
    expect(page.locator("#candidates .candidate").first).to_contain_text("Beirut")
    expect(page.get_by_text("Searching…")).to_be_hidden()


def test_with_no_candidate_the_map_shows_the_country_and_one_pin_goes_where_it_was_moved(team, bench):
    posts(team, "Qzxwv camp")
    page = bench("link/")
    expect(page.locator(".country-name", has_text="Lebanon")).to_be_in_viewport()
    press(page, "p")
    expect(page.locator("#search-note")).to_contain_text("Click the map where the place is")
    press(page, "ArrowRight")
    page.wait_for_selector(".leaflet-map-pane:not(.leaflet-pan-anim)", state="attached")
    press(page, "p")
    page.locator("#pin .primary").dblclick()
    expect(page.locator("#candidates [aria-pressed=true]")).to_contain_text("Qzxwv")
    pin = Place.objects.get(toponym_id__startswith="pin:").toponym
    assert (pin["lat"], pin["lon"]) == (pytest.approx(34, abs=1), pytest.approx(36.5, abs=2))


def test_a_point_of_interest_shows_its_kind_and_its_source_is_credited_without_tiles(team, bench):
    place = {"id": "osm:N1", "name": "Qzxwv", "level": "poi", "kind": "hospital", "lat": 34, "lon": 35.7}
    add_places(team.project, [place | {"country_code": "LB", "address": {}}], shared=True)
    posts(team, "Qzxwv is full")
    page = bench("link/")
    expect(page.locator("#candidates .kind").first).to_have_text("hospital")
    credit = page.locator("#map").get_by_role("link", name="OpenStreetMap")
    expect(credit).to_have_attribute("href", re.compile("openstreetmap.org/copyright"))
