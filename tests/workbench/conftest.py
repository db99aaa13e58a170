import pytest

from tests.browser import LAPTOP
from tests.team import Team


@pytest.fixture
def team(transactional_db):
    return Team(order="oldest")


@pytest.fixture
def person(team):
    return team.person()


@pytest.fixture
def bench(person, open_as):
    """Opens a workbench page, and waits for its first item."""

    def bench(path, who=person, screen=LAPTOP):
        page = open_as(who, path, **screen)
        page.wait_for_selector("#bench[data-state=working]")
        return page

    return bench
