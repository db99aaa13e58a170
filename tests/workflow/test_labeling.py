import pytest

from annotator.workflow.models import Assignment
from tests.team import Team, span

TEXT = "Water rising at Vembanad Lake and in Kochi"
KOCHI, LAKE = span(TEXT, "Kochi"), span(TEXT, "Vembanad Lake", "oth")


def mentions(post):
    post.refresh_from_db()
    return [m.span._asdict() for m in post.mentions.current().order_by("start")] if post.decided_at else None


def test_the_third_answer_decides_the_post(team):
    post = team.post(TEXT)
    a, b, c = team.annotators()
    a.label(KOCHI, LAKE)
    b.label(KOCHI)
    assert mentions(post) is None
    c.label()
    assert mentions(post) == [KOCHI]
    assert post.decided_by == "consensus"


def test_spans_without_a_majority_go_to_review_and_none_is_invented(team):
    post = team.post("North Lake Road")
    a, b, c = team.annotators()
    whole, part = span(post.text, "North Lake Road"), span(post.text, "Lake Road")
    a.label(whole), b.label(part), c.label()
    assert mentions(post) is None
    assert not post.mentions.exists()

    meta = team.person("meta")
    item = meta.next("review")
    assert item["annotations"] == [{"spans": [whole]}, {"spans": [part]}, {"spans": []}]
    assert meta.put("review", item, spans=[whole]).status_code == 200
    assert mentions(post) == [whole]
    assert meta.next("review") is None


def test_a_project_may_drop_disputed_spans_instead(db):
    team = Team(disputes="drop")
    post = team.post(TEXT)
    for person, lake in zip(team.annotators(), [[LAKE], [span(TEXT, "Vembanad", "oth")], []], strict=True):
        person.label(KOCHI, *lake)
    assert mentions(post) == [KOCHI]


def test_a_flag_sends_an_agreed_post_to_review(team):
    team.post(TEXT)
    a, b, c = team.annotators()
    a.answer("labeling", spans=[KOCHI], flag="Is a lake a landmark?")
    b.label(KOCHI), c.label(KOCHI)
    item = team.person("meta").next("review")
    assert item["annotations"][0]["flag"] == "Is a lake a landmark?"
    assert item["agreed"] == [KOCHI]


@pytest.mark.parametrize(
    "spans",
    [
        [{**KOCHI, "end": 99}],
        [{**KOCHI, "start": -1}],
        [{**KOCHI, "end": KOCHI["start"]}],
        [{**KOCHI, "type": "planet"}],
        [{"start": 5, "end": 6, "type": "ctc"}],
        [LAKE, span(TEXT, "Lake and")],
        [KOCHI, KOCHI],
        [{"start": "x"}],
        [None],
        None,
        "Kochi",
    ],
)
def test_bad_spans_are_refused_by_field_and_nothing_is_stored(team, spans):
    team.post(TEXT)
    person = team.person()
    item = person.next()
    response = person.put("labeling", item, spans=spans)
    assert (response.status_code, list(response.json())) == (400, ["spans"])
    assert not Assignment.objects.votes().exists()
    assert person.next()["id"] == item["id"]


def test_submitting_twice_stores_once(team):
    team.post(TEXT)
    person = team.person()
    item = person.label(KOCHI, LAKE)
    assert person.put("labeling", item, spans=[LAKE, KOCHI]).status_code == 200
    assert [(vote.answer["spans"], vote.earlier) for vote in Assignment.objects.votes()] == [([LAKE, KOCHI], [])]


def test_a_changed_answer_decides_the_post_again_and_history_is_kept(team):
    post = team.post(TEXT)
    a, b, c = team.annotators()
    a.label(KOCHI, LAKE), b.label(KOCHI)
    item = c.label()
    assert c.put("labeling", item, spans=[LAKE]).status_code == 200
    assert mentions(post) == [LAKE, KOCHI]
    assert [earlier["answer"] for earlier in Assignment.objects.get(pk=item["id"]).earlier] == [{"spans": []}]


def test_a_changed_answer_can_start_and_end_a_dispute_until_review_has_begun(team):
    post = team.post(TEXT)
    a, b, c = team.annotators()
    meta, retyped = team.person("meta"), {**KOCHI, "type": "sta"}
    a.label(KOCHI), b.label()
    item = c.label(retyped)
    c.put("labeling", item, spans=[KOCHI])
    assert mentions(post) == [KOCHI]
    assert meta.next("review") is None

    c.put("labeling", item, spans=[retyped])
    assert mentions(post) is None
    assert meta.next("review")
    assert c.put("labeling", item, spans=[KOCHI]).status_code == 409
    assert c.put("labeling", item, spans=[retyped]).status_code == 200


def test_nobody_reviews_a_post_they_labelled_unless_the_team_is_small(team):
    team.post(TEXT)
    both, (b, c) = team.person("annotator", "meta"), team.annotators(2)
    both.label(KOCHI), b.label({**KOCHI, "type": "sta"}), c.label()
    assert both.next("review") is None
    team.project.small_team = True
    team.project.save()
    assert both.next("review")


@pytest.mark.parametrize(
    "body", ["{", "[" * 5000, "[]", '{"spans": [], "flag": "\\ud800"}', '{"spans": [], "seconds": "nan"}']
)
def test_a_body_that_is_no_answer_is_refused(team, body):
    team.post(TEXT)
    person = team.person()
    response = person.client.put(f"/api/labeling/{person.next()['id']}/", body, content_type="application/json")
    assert response.status_code == 400
