import pytest

from annotator.projects.models import Member
from annotator.workflow.models import Assignment, Task
from annotator.workflow.new_tasks import new_task
from tests.reports.work import act
from tests.team import span

TEXT = "Boats needed in Kochi"
CITY = span(TEXT, "Kochi")


@pytest.fixture
def admin(team):
    for _ in range(5):
        team.post(TEXT)
    return team.person("admin")


def close(admin):
    act(admin, f"pilot/{admin.member.project.pilot_rounds.last().pk}/close/")


def test_everyone_gets_the_same_posts_first_and_never_a_control_post(team, admin):
    people = team.annotators(5)
    people[0].label()
    control = team.post(TEXT, sample="control")
    Task.objects.filter(post=control).update(rank=-9)

    act(admin, "pilot/start/", posts=2)

    served = {tuple(person.label()["post"]["external_id"] for _ in range(2)) for person in people}
    assert served == {
        tuple(Task.objects.filter(reason="pilot").order_by("rank").values_list("post__external_id", flat=True))
    }
    assert control.tasks.get().state == "new"
    assert not admin.get("pilot/").context["running"]


def test_answers_are_compared_only_once_the_post_is_finished_and_then_cannot_be_changed(team, admin):
    a, *others, last = team.annotators(4)
    act(admin, "pilot/start/", posts=1)
    item = a.label()
    for person in others:
        person.label(CITY)
    assert all("<mark" not in viewer.get("pilot/").text for viewer in (a, last, admin))
    assert last.get("pilot/").context["own_left"] == 1

    last.label(CITY)

    (post,) = a.get("pilot/").context["posts"]
    assert [(row["name"], row["differs"]) for row in post["answers"]][:2] == [
        ("You", True),
        (others[0].member.name, False),
    ]
    assert a.put("labeling", item, spans=[CITY]).status_code == 409


def test_a_disputed_post_is_compared_after_its_review(team, admin):
    people = team.annotators()
    act(admin, "pilot/start/", posts=1)
    for person, code in zip(people, ["ctc", "sta", "con"], strict=True):
        person.label({**CITY, "type": code})
    assert "<mark" not in people[0].get("pilot/").text

    admin.answer("review", spans=[CITY])

    assert [row["differs"] for row in people[0].get("pilot/").context["posts"][0]["answers"]] == [False, True, True]


def test_a_crowd_workers_id_is_not_shown_to_annotators(team, admin):
    worker, *people = team.annotators()
    act(admin, "pilot/start/", posts=1)
    for person in (worker, *people):
        person.label(CITY)
    Member.objects.filter(pk=worker.member.pk).update(kind="crowd")

    assert people[0].get("pilot/").context["posts"][0]["answers"][0]["name"] == "Annotator 1"


def test_closing_a_round_decides_what_has_enough_answers_and_hands_the_rest_back(team, admin):
    idle, *busy = team.annotators(5)
    act(admin, "pilot/start/", posts=3)
    first, second = idle.next(), idle.next(query="?ahead=1")
    for person in busy:
        person.label(CITY)
    late = [person.next() for person in busy]
    busy[-1].put("labeling", late[-1], spans=[CITY])
    assert "A round is running" in act(admin, "pilot/start/", posts=1).text

    close(admin)

    decided, unfinished = (Assignment.objects.get(pk=item["id"]).task for item in (first, second))
    assert (decided.state, decided.post.mentions.count()) == ("done", 1)
    assert idle.put("labeling", first, spans=[]).status_code == 409
    assert [p.put("labeling", item, spans=[CITY]).status_code for p, item in zip(busy, late, strict=True)] == [
        200,
        200,
        409,
        200,
    ]
    assert unfinished.assignments.votes().count() == 3
    assert set(Task.objects.filter(stage="label", state="new").values_list("slots", "reason")) == {(3, "")}
    assert Task.objects.filter(stage="label", state="new").count() == 3


def test_a_round_needs_annotators_and_a_sensible_size(team, admin):
    assert "annotators who serve" in act(admin, "pilot/start/", posts=2).text
    assert "less than or equal to 50" in act(admin, "pilot/start/", posts=900).text
    assert not team.project.pilot_rounds.exists()


def test_a_newcomer_is_not_shown_a_pilot_post_that_has_become_a_check_question(team, admin):
    people = team.annotators()
    act(admin, "pilot/start/", posts=1)
    for person in people:
        person.label(CITY)
    new_task(team.project, "label", Task.objects.get(reason="pilot").post, state="check", slots=0).save()

    assert [len(viewer.get("pilot/").context["posts"]) for viewer in (people[0], team.person())] == [1, 0]


def test_agreement_counts_the_posts_that_wait_for_review(team):
    text = "Rain in Kochi"
    people, admin = team.annotators(), team.person("admin")
    for _ in range(2):
        team.post(text)
    admin.client.post("/p/flood/pilot/start/", {"posts": 2})
    for person, code in zip(people, ["ctc", "sta", "con"], strict=True):
        person.label(span(text, "Kochi"))
        person.label(span(text, "Kochi", code))
    for viewer in (admin, people[0]):
        page = viewer.get("pilot/").context
        assert (page["in_review"], page["agreement"]["pairwise_f1"]) == (1, 0.5)


def test_an_unfinished_post_is_an_ordinary_one_once_the_round_is_closed(team):
    post, people, admin = team.post("Rain in Kochi"), team.annotators(4), team.person("admin")
    admin.client.post("/p/flood/pilot/start/", {"posts": 1})
    first = people[0].label()
    admin.client.post(f"/p/flood/pilot/{team.project.pilot_rounds.get().pk}/close/")
    people[1].label(), people[2].label()
    assert post.tasks.values_list("reason", "slots", "state").get() == ("", 3, "done")
    assert people[3].get("pilot/").context["posts"] == []
    assert people[0].put("labeling", first, spans=[span(post.text, "Kochi")]).status_code == 200


def test_someone_at_work_gets_the_pilot_posts_next_and_loses_no_answer(team, django_capture_on_commit_callbacks):
    for number in range(3):
        team.post(f"Rain {number}")
    person = team.person()
    held = person.next()
    with django_capture_on_commit_callbacks(execute=True):
        team.person("admin").client.post("/p/flood/pilot/start/", {"posts": 1})
    pilot_post = team.project.pilot_rounds.get().tasks.get().post
    assert person.next()["post"]["text"] == pilot_post.text
    assert person.put("labeling", held, spans=[]).status_code == 200
