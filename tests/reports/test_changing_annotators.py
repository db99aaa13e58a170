import pytest

from annotator.site.administration import project_settings
from tests.team import Team, run_jobs


@pytest.mark.parametrize("window", [20_000, 1], ids=["at once", "as a job"])
def test_posts_that_nobody_has_started_take_the_new_number(
    team, window, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(project_settings, "WINDOW", window)
    started = team.post("Started")
    team.person().label()
    new, elsewhere = team.post("New"), Team("quake").post("New")

    with django_capture_on_commit_callbacks(execute=True):
        team.project.annotators = 5
        team.project.save()
    run_jobs()

    assert [post.tasks.get().slots for post in (started, new, elsewhere)] == [3, 5, 3]
