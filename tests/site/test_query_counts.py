from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.projects.services import add_member
from benchmarks.large_project import large_project
from tests.site.everything import AUDIENCES
from tests.team import Person

PAGES = [url[9:] for url in AUDIENCES if url.startswith("p/<slug>/") and url.count("<") == 1]


def queries(action, *args):
    with CaptureQueriesContext(connection) as made:
        action(*args)
    return len(made)


def test_no_page_asks_more_of_the_database_in_a_larger_project(db):
    def counts(slug, posts):
        person = Person(add_member(large_project(slug, posts), "all", ["annotator", "meta", "expert", "admin"]))
        pages = [page for page in PAGES if person.get(page).status_code == 200]
        return {page: queries(person.get, page) for page in pages}

    small, large = counts("small", 1200), counts("large", 3000)
    assert len(small) > 25
    assert {page: (count, large[page]) for page, count in small.items() if large[page] > count} == {}


def test_labelling_a_post_takes_two_writes(team):
    team.post("Rain in Kochi")
    with CaptureQueriesContext(connection) as made:
        person = team.person()
        before = len(made)
        person.label()
    assert sum(query["sql"].startswith("SAVEPOINT") for query in made[before:]) == 2
