from datetime import timedelta

from django.utils import timezone

from annotator.workflow.models import Assignment
from annotator.workflow.stranded import stranded
from tests.team import span


def skip(person, kind="labeling"):
    assert person.client.post(f"/api/{kind}/{person.next(kind)['id']}/skip/", {}, format="json").status_code == 204


def test_a_post_that_nobody_is_left_for_goes_to_the_meta_annotator(team):
    post = team.post("Rain in Kochi")
    (a, b, c), meta = team.annotators(), team.person("meta")
    a.label(span(post.text, "Kochi")), b.label()
    assert meta.next("review") is None
    skip(c)
    item = meta.next("review")
    assert len(item["annotations"]) == 2
    meta.put("review", item, spans=[span(post.text, "Kochi")])
    assert [mention.text for mention in post.mentions.decided()] == ["Kochi"]


def test_it_stays_open_to_whoever_joins_before_it_is_taken_up(team):
    team.post("Rain in Kochi")
    meta = team.person("meta")
    team.person().label()
    assert team.person().next()
    assert meta.next("review") is None


def test_a_post_in_a_language_that_no_annotator_serves_goes_to_the_admin(team):
    team.post("Rain in Kochi"), team.post("مطر في جدة", lang="ar")
    team.person(languages=["en"])
    admin = team.person("admin")
    assert admin.answer("review", spans=[])["post"]["text"] == "مطر في جدة"
    assert admin.next("review") is None


def test_a_dispute_goes_to_the_admin_only_when_no_meta_annotator_can_take_it(team):
    post = team.post("Rain in Kochi")
    admin, meta, (a, b, c) = team.person("admin"), team.person("meta"), team.annotators()
    a.label(span(post.text, "Kochi")), b.label(span(post.text, "Kochi", "sta")), c.label()
    assert admin.next("review") is None
    skip(meta, "review")
    assert admin.next("review")


def test_what_a_stand_in_leaves_returns_to_the_next_one(team):
    team.post("Rain in Kochi")
    first, second = team.person("admin"), team.person("admin")
    assert first.next("review")
    assert second.next("review") is None
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert second.next("review")


def test_nothing_is_stranded_while_people_are_being_recruited(team):
    team.post("Rain in Kochi")
    team.project.recruiting = [{"name": "Study", "stage": "label", "languages": [], "countries": [], "workers": None}]
    team.project.save()
    assert team.person("meta").next("review") is None


def test_a_new_post_is_stranded_only_where_nobody_serves_its_event_and_language(team):
    team.person(countries=["IN"]), team.person(countries=["LB"], languages=["ar"])
    team.post("Rain in Kochi", event="Kerala", countries=["IN"])
    assert not stranded(team.project, "label").exists()
    team.post("دخان في بيروت", event="Blast", countries=["LB"], lang="ar")
    unserved = team.post("Smoke in Beirut", event="Blast")
    assert [task.post for task in stranded(team.project, "label")] == [unserved]
