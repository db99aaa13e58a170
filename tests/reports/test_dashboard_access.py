import pytest

from tests.reports.work import act
from tests.team import Team, span

PAGES = ["agreement/", "progress/", "posts/", "map/", "statistics/", "inconsistencies/"]


def test_every_page_of_an_empty_project_says_what_comes_next(team):
    meta = team.person("meta")

    for page in [*PAGES, "pilot/"]:
        assert 'empty">' in meta.get(page).text, page


def test_annotators_and_experts_get_no_dashboard_and_change_nothing(team):
    person, post = team.person("annotator", "expert"), team.post("Kochi", span("Kochi", "Kochi"))

    for page in [*PAGES, f"posts/{post.pk}/", "types/merge/"]:
        assert person.get(page).status_code == 403, page
    for path in ["progress/offer-again/", "posts/send-again/", f"posts/{post.pk}/reopen/", "pilot/start/"]:
        assert act(person, path).status_code == 403, path
    assert person.client.get("/api/projects/flood/agreement/").status_code == 403


def test_only_an_admin_merges_types_or_runs_a_pilot_round(team):
    meta = team.person("meta")

    assert [act(meta, path).status_code for path in ("types/merge/", "pilot/start/", "pilot/1/close/")] == [403] * 3


def test_another_projects_posts_are_out_of_reach(team):
    admin, theirs = team.person("admin"), Team("quake").post("Kochi", span("Kochi", "Kochi"))

    assert admin.get(f"posts/{theirs.pk}/").status_code == 404
    assert act(admin, f"posts/{theirs.pk}/reopen/").status_code == 404
    assert act(admin, f"posts/{team.post('Hi').pk}/reopen/{theirs.mentions.get().pk}/").status_code == 404
    assert admin.get(f"posts/?event={theirs.event_id}").status_code == 400


@pytest.mark.parametrize("page", ["posts/?after=-1", f"posts/?after={10**30}", "posts/?q=%00", "map/?since=soon"])
def test_a_bad_filter_is_named(team, page):
    response = team.person("admin").get(page)

    assert response.status_code == 400
    assert "notice error" in response.text
