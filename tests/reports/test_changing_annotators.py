import pytest

from annotator.site.administration import project_settings
from tests.reports.work import act
from tests.team import Team, run_jobs


@pytest.mark.parametrize("window", [20_000, 1], ids=["at once", "as a job"])
def test_posts_that_nobody_has_started_take_the_new_number(
    team, window, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(project_settings, "WINDOW", window)
    started = team.post("Started")
    team.person().label()
    new, elsewhere = team.post("New"), Team("quake").post("New")

    admin = team.person("admin")
    form = admin.get("settings/").context["form"]
    fields = {field.name: field.value() for field in form if field.value() is not None}

    with django_capture_on_commit_callbacks(execute=True):
        act(admin, "settings/", **fields | {"annotators": 5})
    run_jobs()

    assert [post.tasks.get().slots for post in (started, new, elsewhere)] == [3, 5, 3]
