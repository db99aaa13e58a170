import pytest

from annotator.gazetteer.search import search


@pytest.fixture
def tripoli(team):
    """The ids of the two towns, by country."""
    towns = [toponym for toponym in search(team.project, "Tripoli").toponyms if toponym["level"] == "city"]
    return {toponym["country_code"]: toponym["id"] for toponym in reversed(towns)}
