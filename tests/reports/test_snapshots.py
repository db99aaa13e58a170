import pytest

from annotator.reports import snapshots
from annotator.reports.statistics import STATISTICS
from benchmarks.large_project import large_project
from tests.reports.work import labelled
from tests.team import Person, run_jobs, span

TEXT = "Boats needed in Kochi"
CITY = [span(TEXT, "Kochi")]
API = "/api/projects/flood/agreement/"


@pytest.fixture
def large(monkeypatch):
    return lambda: monkeypatch.setattr(snapshots, "has_more_than", lambda rows, count: True)


def test_a_job_works_out_the_same_figures_as_a_request(db, large):
    admin = Person(large_project("flood", 300).members.get(name="admin"))
    pages = ["agreement/", "progress/", "statistics/", "inconsistencies/", "map/?type=ctc"]
    on_request = [admin.get(page).context["shown"].figures for page in pages]
    large()

    assert all("none is running" in admin.get(page).text for page in pages)
    run_jobs()

    assert [admin.get(page).context["shown"].figures for page in pages] == on_request
    assert "As of" in admin.get("map/?type=ctc").text


def test_old_figures_are_shown_while_one_job_works_out_newer_ones(team, large):
    large()
    people, meta = team.annotators(), team.person("meta")
    assert meta.client.get(API).status_code == 202
    run_jobs()
    labelled(team, people, TEXT, CITY, CITY)
    meta.client.get(API)
    assert not team.project.jobs.filter(state="queued").exists()

    snapshots.outdate(team.project)

    assert [meta.client.get(API).json()["labeling"]["posts"] for _ in range(2)] == [0, 0]
    assert team.project.jobs.filter(state="queued").count() == 1
    run_jobs()
    assert meta.client.get(API).json()["labeling"]["posts"] == 1


def test_an_annotator_never_gets_the_snapshot_of_those_who_see_more(team, large):
    large()
    labelled(team, team.annotators(), TEXT, CITY, CITY)
    viewers = [team.person("admin"), team.person("admin", "annotator")]
    for viewer in viewers:
        viewer.client.get(API)
    run_jobs()

    assert [viewer.client.get(API).json()["labeling"]["posts"] for viewer in viewers] == [1, 0]


def test_a_failure_is_shown_and_not_retried_at_once(team, large):
    large()
    snapshots.current(STATISTICS, team.project, event=None)
    team.project.jobs.update(state="failed", message="The disk is full.")

    assert "The disk is full." in team.person("meta").get("statistics/").text
    assert team.project.jobs.count() == 1
