"""The second use of the labelling and review pages: going back, two tabs, and changes made meanwhile."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from annotator.posts.models import Suggestion
from annotator.projects.guidelines import set_guidelines
from annotator.workflow.models import Assignment
from annotator.workflow.pilots import start_round
from tests.browser import PHONE, drag, press, serious_faults, settle, shoot, submit, word
from tests.reports.work import act
from tests.team import run_jobs, span

TEXT = "Water rising at Vembanad Lake Kochi"
KOCHI, LAKE = span(TEXT, "Kochi"), span(TEXT, "Vembanad Lake", "oth")


def posts(team, count):
    return [team.post(f"{TEXT} {number}") for number in range(count)]


def stored():
    return [vote.answer["spans"] for vote in Assignment.objects.votes().order_by("task")]


def shows(page, number):
    expect(page.locator(".editor .text")).to_have_text(f"{TEXT} {number}")


def mark_kochi(page, key="4"):
    word(page, "Kochi").click()
    press(page, key)


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.wait_for_selector("#bench[data-state=working]")
    return tab


@pytest.mark.parametrize("how", ["click", "tap", "press", "hold", "hold on the button"])
def test_submitting_twice_in_a_row_gives_one_answer(team, bench, how):
    posts(team, 3)
    page = bench("label/", screen=PHONE) if how == "tap" else bench("label/")
    page.wait_for_load_state("networkidle")
    button = page.locator(".submit")
    button.scroll_into_view_if_needed()
    x, y = button.bounding_box()["x"] + 20, button.bounding_box()["y"] + 10
    if how == "hold on the button":
        button.focus()
    gestures = {
        "click": lambda: page.mouse.click(x, y),
        "tap": lambda: page.touchscreen.tap(x, y),
        "press": lambda: page.keyboard.press("Enter"),
    }
    gesture = gestures.get(how, lambda: page.keyboard.down("Enter"))
    # The page's clock stands still, so that the second gesture comes at once however busy the machine is.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    gesture()
    if how.startswith("hold"):
        page.clock.resume()
        shows(page, 1), settle(page)
    gesture()
    page.clock.resume()
    expect(page.locator("#saved")).to_have_text("All saved")
    settle(page), shows(page, 1)
    assert stored() == [[]]


def test_an_edit_that_was_not_submitted_is_marked_until_it_is_submitted_or_discarded(team, bench):
    posts(team, 2)
    page = bench("label/")
    submit(page)
    press(page, "b")
    expect(page.locator("#revisit")).to_contain_text("This is your saved answer")
    mark_kochi(page)
    expect(page.locator("#revisit")).to_contain_text("Your changes are not saved")
    shoot(page, "label-edited")
    press(page, "n")
    page.reload()
    shows(page, 1)
    expect(page.locator("#saved")).to_be_empty()
    page.get_by_role("button", name="Changes not submitted: 1").click()
    expect(page.locator(".editor mark")).to_have_text("Kochi")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Discard changes").click()
    expect(page.locator(".editor mark")).to_have_count(0)
    assert (stored(), page.evaluate("localStorage.length")) == ([[]], 0)


def test_a_second_tab_is_shown_the_first_tabs_answer_instead_of_overwriting_it(team, bench):
    posts(team, 2)
    first = bench("label/")
    second = second_tab(first)
    mark_kochi(first)
    submit(first)
    drag(second, "Vembanad", "Lake")
    press(second, "6", "Enter")
    expect(second.get_by_role("alert")).to_contain_text("in another tab")
    expect(second.locator(".editor mark")).to_have_text("Kochi")
    assert stored() == [[KOCHI]]
    shoot(second, "label-stale")
    second.get_by_role("button", name="Show the other").click()
    submit(second)
    assert stored() == [[LAKE]]
    expect(second.get_by_role("alert")).to_have_count(0)
    press(first, "b")
    expect(first.locator(".editor mark")).to_have_text("Vembanad Lake")


def test_back_and_the_list_reach_earlier_answers_after_a_reload(team, person, bench):
    posts(team, 3)
    person.label(KOCHI), person.label(LAKE)
    page = bench("label/")
    press(page, "b"), shows(page, 1)
    press(page, "b"), shows(page, 0)
    press(page, "b")
    expect(page.get_by_role("alert")).to_contain_text("no earlier answer")
    page.get_by_role("link", name="Your answers").click()
    assert serious_faults(page) == []
    shoot(page, "own-answers")
    page.get_by_role("listitem").filter(has_text="Kochi 0").get_by_role("link", name="Change").click()
    shows(page, 0)
    press(page, "2")
    submit(page)
    shows(page, 2)
    assert stored() == [[KOCHI | {"type": "sta"}], [LAKE]]


def test_an_answer_that_was_taken_up_is_shown_and_cannot_be_edited(team, person, bench):
    posts(team, 2)
    for each in (person, *team.annotators(2)):
        each.label(KOCHI)
    team.person().next("linking")
    page = bench("label/")
    press(page, "b")
    expect(page.locator("#revisit")).to_contain_text("can no longer be changed")
    press(page, "2")
    expect(page.locator(".editor .tag")).to_contain_text("City")
    expect(page.locator(".submit")).to_be_disabled()


def test_moving_a_border_changes_neither_the_type_nor_the_neighbour(team, person, bench):
    text = "Nepal #NepalQ Kochi"
    spans = [span(text, "Nepal", "con"), span(text, "NepalQ", "lan"), span(text, "Kochi", "reg")]
    team.post(text)
    item = person.label(*spans)
    page = bench(f"label/?answer={item['id']}")
    word(page, "NepalQ").click()
    press(page, "]")
    word(page, "Kochi").click()
    press(page, "{", "{", "{")
    submit(page)
    assert stored() == [[spans[0], spans[1] | {"end": 12}, spans[2] | {"start": 12}]]


def test_a_merge_of_types_reaches_an_open_page_and_its_unsent_answers(team, bench):
    posts(team, 3)
    page = bench("label/")
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    mark_kochi(page, "5")
    press(page, "Enter")
    mark_kochi(page, "5")
    act(team.person("admin"), "types/merge/", source="lan", target="oth", sure="on")
    run_jobs()
    page.context.set_offline(False)
    expect(page.locator("#notices")).to_contain_text("“Building/landmark” was merged into “Other”")
    expect(page.locator(".editor .tag")).to_contain_text("Other")
    expect(page.locator(".types button")).to_have_count(5)
    shoot(page, "label-merged")
    submit(page)
    assert stored() == [[KOCHI | {"type": "oth"}]] * 2


def test_the_panel_follows_the_guidelines_and_each_answer_records_what_it_held(team, bench):
    posts(team, 3)
    page = bench("label/")
    page.wait_for_load_state("networkidle")
    set_guidelines(team.project, "Mark **rivers** too. <img src=x>")
    submit(page)
    expect(page.locator("#guidelines strong")).to_have_text("rivers")
    submit(page)
    assert page.locator("img[src=x]").count() == 0
    assert [vote.shown["guidelines"] for vote in Assignment.objects.votes().order_by("task")] == [1, 2]


def test_a_pilot_round_comes_first_on_an_open_page_with_a_notice(team, bench):
    posts(team, 6)
    page = bench("label/")
    page.wait_for_load_state("networkidle")
    pilot = start_round(team.project, 2)
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("A pilot round has started")
    submit(page), submit(page)
    assert Assignment.objects.votes().filter(task__in=pilot.tasks.all()).count() == 2
    expect(page.locator("#pilot")).to_be_hidden()


def test_a_type_chosen_by_hand_does_not_wait_for_a_guess_that_hangs(team, bench):
    posts(team, 1)
    page = bench("label/")
    held = []
    page.route("**/likely-type/*", lambda route: held.append(route))
    mark_kochi(page)
    press(page, "Enter")
    page.wait_for_selector('#bench:not([data-state="working"])', timeout=1000)
    page.wait_for_selector('#bench[data-saved="1"]')
    assert stored() == [[KOCHI]]
    held[0].abort()


def test_a_skip_keeps_the_flags_note_and_is_no_answer(team, bench):
    posts(team, 2)
    page = bench("label/")
    press(page, "f")
    page.keyboard.type("Looks like a threat\n")
    expect(page.locator("#flag")).to_have_attribute("aria-pressed", "true")
    press(page, "s")
    page.keyboard.type("Upsetting\n")
    page.wait_for_selector('#bench[data-saved="1"]')
    press(page, "b")
    expect(page.locator("#revisit")).to_contain_text("You skipped this")
    expect(page.locator("#count")).to_have_text("0")
    assert Assignment.objects.get(state="skipped").skip_reason == "Looks like a threat · Upsetting"


def test_answers_outlive_an_expired_session_and_are_stored_in_order(team, person, bench):
    posts(team, 3)
    page = bench("label/")
    page.wait_for_load_state("networkidle")
    Session.objects.update(expire_date=timezone.now())
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    press(page, "b")
    expect(page.locator("#revisit")).to_contain_text("has not reached the server")
    mark_kochi(page)
    press(page, "Enter"), shows(page, 1)
    assert stored() == []

    user = person.member.user
    user.set_password("a long password")
    user.save()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    sign_in = opened.value
    sign_in.locator("[name=username]").fill(user.username)
    sign_in.locator("[name=password]").fill("a long password")
    sign_in.keyboard.press("Enter")
    shows(sign_in, 1)  # The new tab sends the same answers, and neither tab undoes the other's.
    expect(page.locator("#saved")).to_have_text("All saved", timeout=15_000)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert stored() == [[KOCHI]]


def test_after_leases_expire_an_unsent_answer_is_kept_if_it_is_still_needed(team, person, bench):
    posts(team, 3)
    page = bench("label/")
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    for _ in range(2):
        mark_kochi(page)
        press(page, "Enter")
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    for other in team.annotators(3):
        while not (item := other.next())["post"]["text"].endswith(" 0"):
            other.client.post(f"/api/labeling/{item['id']}/skip/", {}, format="json")
        other.put("labeling", item, spans=[])
    page.context.set_offline(False)
    expect(page.locator("#notices")).to_contain_text(f"Not saved: {TEXT} 0 Others finished")
    shows(page, 2)
    assert [vote.task.post.text[-1] for vote in person.member.assignments.votes()] == ["1"]
    expect(page.locator("#notices")).to_contain_text("Not saved")
    submit(page)
    expect(page.locator("#notices")).to_be_empty()


def test_on_a_phone_the_post_stays_put_and_the_next_opens_in_view(team, bench):
    text = f"{TEXT} " * 7
    Suggestion.objects.create(post=team.post(text), spans=[KOCHI], source="v1")
    team.post(text)
    page = bench("label/", screen=PHONE)
    top = "document.querySelector('.editor').getBoundingClientRect().top"
    before = page.evaluate(top)
    remove = page.locator(".remove").bounding_box()
    assert min(remove["width"], remove["height"]) >= 30
    shoot(page, "label-phone")
    page.wait_for_load_state("networkidle")
    held = []
    page.route("**/api/labeling/**", lambda route: held.append(route))
    page.locator(".submit").tap()
    expect(page.locator("#saved")).to_have_text("Saving…")
    expect(page.locator(".editor mark")).to_have_count(0)
    assert page.evaluate(top) == before
    page.locator("#back").tap()
    before = page.evaluate(top)
    page.locator(".remove").tap()
    expect(page.locator("#revisit")).to_contain_text("not saved")
    assert (page.evaluate(top), page.evaluate("document.documentElement.scrollWidth")) == (before, 375)
    shoot(page, "label-phone-edited")
    held[0].abort()


def test_in_review_the_guidelines_open_in_view_and_back_shows_the_decision(team, bench):
    team.post(f"{TEXT} " * 7)
    for annotator, spans in zip(team.annotators(), ([LAKE], [span(TEXT, "Vembanad", "oth")], []), strict=True):
        annotator.label(*spans)
    page = bench("review/", team.person("meta"))
    page.reload()
    page.wait_for_selector("#bench[data-state=working]")
    shoot(page, "review")
    press(page, "g")
    expect(page.locator("#guidelines .prose")).to_be_in_viewport(ratio=0.7)
    press(page, "j")
    submit(page)
    page.reload()
    page.wait_for_selector("#bench[data-state=empty]")
    press(page, "b")
    expect(page.locator(".editor mark")).to_have_text("Vembanad Lake")
    expect(page.locator(".annotation")).to_have_count(3)


def test_what_an_earlier_release_left_in_the_browser_is_still_sent_and_shown(team, person, bench):
    posts(team, 2)
    first, second = person.next(), person.next(query="?ahead=1")
    page = bench("label/")
    prefix = page.locator("#bench").get_attribute("data-store") + ":labeling"
    left = {
        f"{prefix}:answer:{first['id']}": {"method": "PUT", "path": "", "body": {"spans": [KOCHI]}, "id": first["id"]},
        f"{prefix}:draft:{second['id']}": {"spans": [LAKE], "flag": ""},
    }
    page.evaluate("left => Object.entries(left).forEach(([key, it]) => localStorage[key] = JSON.stringify(it))", left)
    page.reload()
    expect(page.locator(".editor mark")).to_have_text("Vembanad Lake")
    assert stored() == [[KOCHI]]
