import gc
import os

import pytest
from django.conf import settings
from hypothesis import settings as hypothesis

from annotator.gazetteer.search import search
from tests.browser import chromium
from tests.installation import Installation
from tests.team import Team

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.load_profile("seeded")
# Playwright keeps an event loop running in the test's thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# Collect garbage as seldom as the command does.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    """Ids start again in each test, so files named after them must not outlive it."""
    settings.MEDIA_ROOT = tmp_path / "stored-files"


@pytest.fixture
def team(db):
    return Team()


@pytest.fixture
def tripoli(team):
    """The ids of the two towns, by country."""
    towns = [toponym for toponym in search(team.project, "Tripoli").toponyms if toponym["level"] == "city"]
    return {toponym["country_code"]: toponym["id"] for toponym in reversed(towns)}


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "home")


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Opens pages, each with its own cookies. A script error or a breach of the security policy fails the test."""
    pages, errors = [], []

    def new_page(**options):
        page = browser.new_context(**{"viewport": {"width": 1366, "height": 800}, **options}).new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
        pages.append(page)
        return page

    yield new_page
    for page in pages:
        page.context.close()
    assert errors == []


@pytest.fixture
def open_as(live_server, new_page):
    """`open_as(person, "label/")`: a page of the person's project, served from the test's own database."""

    def open_as(person, path="", **options):
        page, name = new_page(**options), settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": person.client.cookies[name].value, "url": live_server.url}])
        page.goto(f"{live_server.url}/p/{person.member.project.slug}/{path}")
        return page

    return open_as
