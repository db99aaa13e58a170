from datetime import UTC, datetime

from annotator.workflow.models import Task
from tests.learning.made import decide, work
from tests.team import Team, run_jobs

DOUBTFUL = ["Help is wanted near Krestova says the mayor", "Old Marrin needs tents and clean water", "Rain hit Ulvane"]


def queue(team):
    tasks = Task.objects.filter(project=team.project, stage="label", state="new").order_by("rank")
    return [task.post.text for task in tasks]


def test_with_no_model_yet_posts_are_served_and_the_page_says_in_what_order(team):
    team.post("Fire in Athens")
    work(team)
    person = team.person()
    assert person.next()["post"]["text"] == "Fire in Athens"
    assert "random order until there is a model" in person.get("label/").text


def test_doubtful_posts_come_before_dull_ones_and_near_copies_do_not_fill_the_queue(team):
    decide(team, 30)
    for word in "abcdefghijklmnopqrstuvwxyz":
        team.post(f"RT no power near Yarlow or Penfrith tonight say people there {word * 3}")
    dull = [team.post(f"thanks {word}") for word in ("all", "friends", "again", "volunteers")]
    for text in DOUBTFUL:
        team.post(text)
    work(team)
    picked = [task.post.text for task in Task.objects.filter(stage="label", rank__lt=0).order_by("rank")]
    assert sum("Yarlow" in text for text in picked) == 1
    assert len(set(DOUBTFUL) & set(picked[:4])) > 1
    assert not {post.text for post in dull} & set(picked[:3])
    assert "teach the model most" in team.person().get("label/").text


def test_control_and_dev_posts_are_never_moved(team):
    decide(team, 30)
    for sample in ("control", "dev"):
        team.post(DOUBTFUL[0], sample=sample)
    before = list(Task.objects.filter(stage="label").values_list("rank"))
    work(team)
    assert list(Task.objects.filter(stage="label").values_list("rank")) == before


def test_the_queue_follows_a_change_of_order(db, django_capture_on_commit_callbacks):
    team = Team()
    decide(team, 30)
    texts = ["thanks all", "please share", *DOUBTFUL]
    for day, text in enumerate(texts, 1):
        team.post(text, posted_at=datetime(2020, 1, day, tzinfo=UTC))
    work(team)

    def choose(order):
        form = {"name": "Flood", "annotators": 3, "disputes": "review", "control_share": 0, "lease_minutes": 30}
        team.person("admin").client.post("/p/flood/settings/", form | {"order": order})
        run_jobs()
        return list(Task.objects.filter(stage="label").values_list("rank", flat=True))

    choose("oldest")
    assert queue(team) == texts
    assert all(0 <= rank < 1 for rank in choose("random"))
    assert min(choose("active")) < 0
