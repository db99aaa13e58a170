from playwright.sync_api import expect

from annotator.crowd.making_checks import make_check
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from tests.browser import serious_faults, word
from tests.crowd.helpers import Worker, gold_post, new_checks, new_posts, new_study, work

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def is_sound(page):
    page.screenshot(
        full_page=True,
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert serious_faults(page) == []


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).tap()


def mark(page, name):
    word(page, name).tap()
    page.locator('.types [data-type="ctc"]').tap()


def test_a_worker_goes_from_link_to_code_on_a_phone(team, live_server, new_page):
    new_posts(team, 5)
    new_checks(team, 1)
    make_check(gold_post(team, "Rain has closed the port of Kochi"), practice=True, note="The port has no name here.")
    link = f"{live_server.url}{new_study(team, items=2, questions=1).get_absolute_url()}?PROLIFIC_PID=5f3a"
    page = new_page(**PHONE)
    page.goto(link)
    is_sound(page)
    page.get_by_label("agree to take part").check()
    press(page, "Start")
    expect(page.get_by_text("Worked examples")).to_be_visible()
    is_sound(page)
    press(page, "Continue")
    mark(page, "port")
    is_sound(page)
    press(page, "Check my answer")
    expect(page.get_by_role("status")).to_contain_text("“port” should not be marked.")
    is_sound(page)
    press(page, "Continue")
    mark(page, "Kochi")
    is_sound(page)
    press(page, "Submit")
    page.get_by_text("You passed").wait_for()
    mark(page, "Kochi")
    press(page, "Submit")
    page.locator("#progress").get_by_text("1 / 2").wait_for()
    mark(page, "Kochi")

    again = page.context.new_page()
    page.close()
    again.goto(link)
    expect(again.locator(".editor mark")).to_have_text("Kochi")
    assert "DONE1234" not in again.content()
    press(again, "Submit")
    again.locator("#code").get_by_text("DONE1234").wait_for()
    is_sound(again)
    assert [len(vote.answer["spans"]) for vote in Assignment.objects.votes()] == [1, 1]


def test_a_linking_study_runs_in_arabic(team, live_server, new_page):
    gold_post(team, "سيول في Kochi الآن", lang="ar")
    page = new_page(**PHONE, locale="ar")
    page.goto(live_server.url + new_study(team, stage=Stage.LINK1, items=1).get_absolute_url())
    page.locator("[name=participant]").fill("W17")
    page.locator("[name=consent]").check()
    page.locator("main .primary").tap()
    page.locator("[name=read]").tap()
    for _ in range(2):
        page.locator("[name=toponym]").first.check()
        is_sound(page)
        page.locator("button.onward").tap()
        page.locator("a.onward").tap()
    page.locator("#candidates .candidate").first.tap()
    is_sound(page)
    page.locator(".submit").tap()
    page.locator("#code").get_by_text("DONE1234").wait_for()
    assert Assignment.objects.votes().get().answer["toponym"]["name"]


def test_an_admin_makes_checks_and_a_study_and_sets_a_worker_aside(team, open_as):
    new_posts(team, 4)
    for text in ("Boats to Kochi", "سيول في Kochi الآن", "Rain in Kochi <img src=x onerror=alert(1)>"):
        gold_post(team, text, lang="ar" if "سيول" in text else "en")
    page = open_as(team.person("admin"), "checks/")
    page.get_by_role("button", name="Make checks").click()
    expect(page.get_by_text("Made 3 check questions")).to_be_visible()
    is_sound(page)
    page.get_by_role("link", name="Crowd studies").click()
    is_sound(page)
    page.get_by_role("button", name="Save study").click()
    study = team.project.studies.get()
    expect(page.get_by_label("Link for other platforms")).to_have_value(
        page.url.split("/p/")[0] + study.get_absolute_url()
    )
    is_sound(page)
    work(team.person()), work(Worker(study, "5f3a9c01d2e4b6a7c8d9e0f1").qualify())
    page.get_by_role("link", name="People’s work").click()
    page.get_by_role("row", name="5f3a9c").get_by_role("button", name="Set work aside").click()
    expect(page.get_by_role("button", name="Undo setting aside")).to_be_visible()
    is_sound(page)
    page.get_by_role("link", name="Practice").click()
    page.get_by_role("link", name="Practise labelling").click()
    word(page, "Kochi").click()
    page.keyboard.press("4")
    is_sound(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("That is right.")
