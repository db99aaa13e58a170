"""Versions, one's own answers and limits, through the API."""

import time

import pytest

from annotator.projects.guidelines import set_guidelines
from annotator.workbench import own_answers
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from tests.crowd.helpers import Worker, new_study
from tests.reports.work import act
from tests.team import run_jobs, span

TEXT = "Rain in Kochi"
KOCHI = span(TEXT, "Kochi")


def fetch(person, kind, item):
    return person.client.get(f"/api/{kind}/{item['id']}/").json()


def test_a_stale_version_is_refused_and_a_resend_or_no_version_is_not(team):
    team.post(TEXT)
    person = team.person()
    item = person.next()
    assert (item["version"], item["state"], item["answer"]) == (0, "open", None)
    for _ in range(2):
        assert person.put("labeling", item, spans=[KOCHI], version=0).json()["version"] == 1
    stale = person.put("labeling", item, spans=[], version=0)
    assert (stale.status_code, stale.json()["code"], stale.json()["version"]) == (409, "stale", 1)
    assert fetch(person, "labeling", item)["answer"] == {"spans": [KOCHI]}
    assert person.put("labeling", item, spans=[]).json()["version"] == 2


def test_a_submit_can_bring_the_next_item(team):
    team.post(TEXT), team.post(TEXT), team.post(TEXT, KOCHI), team.post("Kochi", span("Kochi", "Kochi"))
    person = team.person()
    for kind, body in {"labeling": {"spans": []}, "linking": {"toponym": None, "confidence": 3}}.items():
        url = f"/api/{kind}/{person.next(kind)['id']}/"
        assert person.client.put(f"{url}?next=yes", body, format="json").status_code == 400
        second = person.client.put(f"{url}?next=1", body, format="json").json()["next"]
        assert (second["id"], second["post"]["text"]) == (person.next(kind)["id"], person.next(kind)["post"]["text"])
        assert person.client.put(f"/api/{kind}/{second['id']}/?next=1", body, format="json").json()["next"] is None


def test_an_answer_records_the_guidelines_that_its_page_held(team):
    team.post(TEXT)
    person = team.person()
    set_guidelines(team.project, "Mark rivers too.")
    item = person.next()
    assert person.put("labeling", item, spans=[], guidelines=3).json() == {
        "guidelines": ["The guidelines have no such version."]
    }
    assert person.put("labeling", item, spans=[], guidelines=1).json()["guidelines"] == 2
    assert Assignment.objects.get().shown["guidelines"] == 1


def test_a_correction_with_a_merged_type_takes_the_remaining_one(team):
    team.post(TEXT, KOCHI)
    person = team.person()
    item = person.next("linking")
    act(team.person("admin"), "types/merge/", source="lan", target="oth", sure="on")
    run_jobs()
    assert person.put("linking", item, correction={"spans": [KOCHI | {"type": "lan"}]}).status_code == 200
    assert fetch(person, "linking", item)["answer"]["correction"]["spans"] == [KOCHI | {"type": "oth"}]


def test_the_list_leads_to_each_own_answer_and_says_which_can_change(team, monkeypatch):
    monkeypatch.setattr(own_answers, "PAGE_SIZE", 2)
    team.project.annotators = 1
    team.project.save()
    for number in range(5):
        team.post(f"{TEXT} @someuser {number}")
    person, other = team.annotators(2)
    other.label()
    items = [person.label(KOCHI), person.label(), person.label(), person.label()]
    other.next("linking")

    rows, before = [], ""
    while before is not None:
        page = person.client.get("/api/projects/flood/labeling/answers/", {"before": before}).json()
        rows, before = rows + page["results"], page["before"]
    assert [row["id"] for row in rows] == [item["id"] for item in reversed(items)]
    assert [row["can_change"] for row in rows] == [True, True, True, False]
    assert rows[-1]["summary"] == "Kochi (City/town/county)"
    html = person.get(f"answers/?before={items[1]['id']}").text
    assert f'href="/p/flood/label/?answer={items[0]["id"]}">View' in html
    assert "someuser" not in html + str(rows)


@pytest.mark.parametrize(
    ("kind", "body", "field"),
    [
        ("labeling", {"spans": [{}] * 100_000}, "spans"),
        ("labeling", {"spans": [{}] * 5000}, "spans"),
        ("labeling", {"spans": [KOCHI | {"type": "x" * 100_000}]}, "spans"),
        ("labeling", {"spans": [], "seconds": "nan"}, "seconds"),
        ("linking", {"correction": {"spans": [{}] * 100_000}}, "correction"),
        ("linking", {"also": ["x"] * 100_000}, "also"),
        ("linking", {"also_before": ["x"] * 100_000}, "also_before"),
        ("linking", {"features": dict.fromkeys(map(str, range(100_000)), 0)}, "features"),
        ("linking", {"features": {"event": "x" * 100_000}}, "features"),
    ],
)
def test_a_huge_request_gets_a_quick_short_400(team, kind, body, field):
    team.post(TEXT), team.post(TEXT, KOCHI)
    person = team.person()
    item = person.next(kind)
    started = time.process_time()
    response = person.put(kind, item, **body)
    assert time.process_time() - started < 1
    assert (response.status_code, list(response.json())) == (400, [field])
    assert len(response.content) < 500


def test_a_long_post_is_sent_once_however_many_namesakes_it_holds(team):
    sentence = "Water is rising again in Kochi so stay indoors. "
    starts = range(sentence.index("Kochi"), len(sentence) * 1000, len(sentence))
    post = team.post(sentence * 1000, *({"start": at, "end": at + 5, "type": "ctc"} for at in starts))
    response = team.person().client.post("/api/projects/flood/linking/next/")
    assert len(response.json()["same_name"]) == 100
    assert len(response.content) < 8 * len(post.text)


def test_a_crowd_worker_is_sent_to_no_link_with_an_account_or_a_number(team):
    text = f"{TEXT} https://wa.me/919847099999 https://twitter.com/someuser/status/1 https://t.co/AbC123"
    team.post(text, KOCHI)
    worker = Worker(new_study(team, stage=Stage.LINK1, questions=0)).start()
    item = worker.next("linking")
    assert [link["text"] for link in item["reading"]["links"]] == ["https://t.co/AbC123"]
    places = [worker.client.get(f"/go/{item['id']}/{number}/").get("Location") for number in range(3)]
    assert places == ["https://t.co/AbC123", None, None]
