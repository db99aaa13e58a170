from playwright.sync_api import expect

from annotator.posts import windows
from annotator.reports import snapshots
from annotator.workflow import pilots
from tests.browser import serious_faults
from tests.reports.work import judge, labelled, linked, place
from tests.team import run_jobs, span

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = f"{MARKUP} سيول في جدة"
CITY, STATE = [span(TEXT, "جدة")], [span(TEXT, "جدة", "sta")]


def test_every_page_is_accessible_and_shows_markup_as_text(team, open_as):
    people, admin = team.annotators(), team.person("admin")
    team.post(TEXT, lang="ar", event=MARKUP)
    pilots.start_round(team.project, 1)
    for person, spans in zip(people, (CITY, CITY, STATE), strict=True):
        person.label(*spans)
    post = labelled(team, people, TEXT, CITY, CITY, [], lang="ar")
    for person in people[:2]:
        judge(person, post.mentions.get(), place(MARKUP), comment=MARKUP)
    linked(team, people, "جدة", place("Jeddah", 2), "sta")
    page = open_as(admin)
    project_url = page.url

    for path in [
        "agreement/", "progress/", "posts/?state=decided", f"posts/{post.pk}/", "statistics/", "inconsistencies/",
        "pilot/", "types/merge/", "map/",
    ]:  # fmt: skip
        assert page.goto(project_url + path).ok
        assert serious_faults(page) == [], path
        assert page.locator("main img").count() == 0, path

    expect(page.locator(".leaflet-control-scale-line")).to_have_text("100 km")  # framed, not the world
    page.get_by_role("button", name=MARKUP).click()
    expect(page.locator(".leaflet-popup-content")).to_contain_text(MARKUP)
    page.get_by_role("link", name="1 mention").click()
    expect(page.locator("#found > li")).to_have_count(1)


def test_a_search_goes_on_through_the_windows_by_itself(team, open_as, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW", 2)
    for text in ["calm"] * 4 + ["flood", "calm", "flood"]:
        team.post(text)

    page = open_as(team.person("meta"), "posts/?q=flood")

    expect(page.locator("#found > li")).to_have_count(2)
    expect(page.get_by_text("More posts")).to_be_hidden()
    page.get_by_label("Words or id").fill("storm")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No post matches")).to_be_visible()


def test_a_large_projects_figures_appear_when_the_job_has_ended(team, open_as, monkeypatch):
    monkeypatch.setattr(snapshots, "has_more_than", lambda rows, count: True)
    team.post(TEXT)
    page = open_as(team.person("meta"), "progress/")
    expect(page.get_by_text("none is running")).to_be_visible()

    run_jobs()

    expect(page.get_by_text("of 1 post decided")).to_be_visible(timeout=30_000)
