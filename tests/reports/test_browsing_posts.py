from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.posts import windows
from annotator.projects.guidelines import set_guidelines
from annotator.reports import post_search
from annotator.workflow.reopening import reopen_post
from tests.reports.work import found, labelled, linked, place
from tests.team import span

TEXT = "Boats needed in Kochi"
CITY = [span(TEXT, "Kochi")]


@pytest.fixture
def meta(team):
    return team.person("meta")


def test_a_search_finds_words_in_any_order_and_ids_but_nothing_that_is_masked(team, meta):
    post = team.post("@rescuer: boats in Kochi, call 555 010 2030", external_id="A17")
    arabic = team.post("سيول في جدة 100%", lang="ar")

    assert found(meta, "q=kochi+BOATS") == found(meta, "q=A17") == [post]
    assert found(meta, "q=جدة") == found(meta, "q=%25") == [arabic]
    assert found(meta, "q=rescuer") == found(meta, "q=2030") == []
    assert "rescuer" not in meta.get("posts/").text + meta.get(f"posts/{post.pk}/").text


def test_posts_are_filtered_by_state_event_type_person_and_day(team, meta):
    people = team.annotators()
    new = team.post(TEXT, event="Quake", posted_at=datetime(2024, 5, 2, 23, 30, tzinfo=UTC))
    empty = labelled(team, people, TEXT, [], [], [])
    set_guidelines(team.project, "Mark boats too.")
    for person in people:
        person.member.project.refresh_from_db()
    city = labelled(team, people, TEXT, CITY, CITY, CITY)
    disputed = labelled(team, people, TEXT, CITY, [span(TEXT, "Kochi", "sta")], [])
    state = linked(team, people, "Kerala", place("Kerala"), "sta").post

    expected = {
        "state=label": [new],
        "state=review": [disputed],
        "state=decided": [empty, city, state],
        "state=empty": [empty],
        "state=linking": [city],
        "state=outdated": [empty],
        "type=sta": [state],
        "name=kochi": [city],
        "toponym=osm:N1": [state],
        f"event={new.event_id}": [new],
        f"by={people[0].member.pk}": [empty, city],
        "since=2024-05-02&until=2024-05-02": [new],
        "since=2024-05-03": [],
    }
    assert {query: found(meta, query) for query in expected} == expected


def test_the_mentions_of_a_reopened_post_are_neither_shown_nor_found(team, meta):
    reopen_post(team.post(TEXT, *CITY), from_start=True)

    assert found(meta, "type=ctc") == found(meta, "name=kochi") == []
    assert "<mark" not in meta.get("posts/").text


def test_paging_through_windows_finds_each_post_once(team, meta, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW", 4)
    monkeypatch.setattr(post_search, "PAGE", 2)
    posts = [team.post("flood" if letter == "x" else "calm") for letter in "xxxx......x.xxx.x"]

    seen, after = [], 0
    while after is not None:
        context = meta.get(f"posts/?q=flood&after={after}").context
        seen, after = seen + [row["post"] for row in context["rows"]], context["after"]

    assert seen == [post for post in posts if post.text == "flood"]


def test_the_number_of_queries_does_not_grow_with_the_project(team, meta):
    people, counts = team.annotators(), []
    for _ in range(2):
        for number in range(3):
            labelled(team, people, TEXT, CITY, CITY, [], event=f"Event {len(counts)}")
            linked(team, people, "Kochi", place("Kochi", number), ["sta", "ctc"][number % 2], event=f"E{len(counts)}")
        with CaptureQueriesContext(connection) as queries:
            for page in ("posts/", "agreement/", "progress/", "statistics/", "inconsistencies/", "map/"):
                meta.get(page)
            counts.append(len(queries))

    assert counts[0] == counts[1]


def test_a_search_minds_neither_case_nor_accents_nor_arabic_letter_variants(team):
    posts = [team.post(text) for text in ("Sismo en MÉXICO", "انفجار مرفأ بيروت", "Rain in Mexico")]
    admin = team.person("admin")
    for words, wanted in {"México": [0, 2], "مرفا": [1], "مَرفأ بيروت": [1]}.items():
        assert [row["post"] for row in admin.get(f"posts/?q={words}").context["rows"]] == [posts[n] for n in wanted]
