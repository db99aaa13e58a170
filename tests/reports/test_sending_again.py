from annotator.posts import windows
from annotator.site.administration import running
from annotator.site.administration.reopening import run_resend
from annotator.workflow.models import OPEN, Task
from tests.reports.work import act, labelled, linked, place, vote
from tests.team import run_jobs, span

TEXT = "Kochi, Kerala"
CITY, STATE = span(TEXT, "Kochi"), span(TEXT, "Kerala", "sta")


def reopened():
    return list(Task.objects.filter(reason="reopened", state__in=OPEN).values_list("post", "stage").order_by("pk"))


def test_the_posts_that_a_search_finds_go_round_again_and_keep_their_answers(team):
    people = team.annotators()
    wanted = labelled(team, people, TEXT, [STATE], [STATE], [STATE])
    labelled(team, people, TEXT, [CITY], [CITY], [CITY])

    page = act(team.person("meta"), "posts/send-again/?type=sta&q=Kerala&after=999", to="label", sure="on")

    assert "Sent 1 post round again" in page.text
    assert reopened() == [(wanted.pk, "label")]
    assert wanted.tasks.get(stage="label", round=1).assignments.votes().count() == 3
    assert people[0].next()["post"]["external_id"] == wanted.external_id
    asked, done = team.project.log.order_by("pk")
    assert "Kerala" not in asked.action
    assert done.action.endswith("went round again")


def test_only_the_matching_mentions_are_linked_again(team):
    people = team.annotators(2)
    wrong = linked(team, people, "Kochi", place("Kochi", 2))
    linked(team, people, "Kochi", place("Kochi"))

    act(team.person("meta"), "posts/send-again/?name=kochi&toponym=osm:N2", to="link1", sure="on")

    assert reopened() == [(wrong.post_id, "link1")]


def test_nothing_is_sent_without_the_tick_or_with_a_bad_filter(team):
    meta = team.person("meta")
    team.post(TEXT, CITY)

    act(meta, "posts/send-again/?type=ctc", to="review")
    act(meta, "posts/send-again/?type=gone", to="review", sure="on")

    assert reopened() == []


def test_in_a_large_project_it_is_a_job_that_can_run_twice(team, monkeypatch):
    monkeypatch.setattr(running, "SMALL_PROJECT", 1)
    monkeypatch.setattr(windows, "WINDOW", 2)
    meta, posts = team.person("meta"), [team.post(TEXT, CITY) for _ in range(3)]

    act(meta, "posts/send-again/?type=ctc", to="review", sure="on")
    assert reopened() == []
    run_jobs()
    assert reopened() == [(post.pk, "review") for post in posts]

    vote(meta, posts[0], CITY)
    job = team.project.jobs.get(kind="resend")
    job.state = "running"
    job.save()
    assert run_resend(job) == {"sent": 0}
