from tests.reports.work import act, judge, labelled, linked, place, vote
from tests.team import span

TEXT = "Boats needed in Kochi"
CITY = [span(TEXT, "Kochi")]


def test_the_history_shows_every_answer_and_the_dropped_spans(team):
    people = team.annotators()
    post = labelled(team, people, TEXT, CITY, CITY, [*CITY, span(TEXT, "Boats", "oth")])

    page = team.person("meta").get(f"posts/{post.pk}/")

    assert [vote.member for vote in page.context["labeling"][0]["votes"]] == [person.member for person in people]
    assert page.context["dropped"] == [{"text": "Boats", "type": "oth", "by": [people[2].member.name]}]


def test_answers_on_an_open_post_are_hidden_even_from_an_admin(team):
    post = labelled(team, team.annotators(), TEXT, CITY, CITY)

    page = team.person("admin").get(f"posts/{post.pk}/").text

    assert "2 of 3 answered" in page
    assert "<mark" not in page


def test_why_an_open_mention_moved_on_is_hidden_too(team):
    mention = linked(team, team.annotators(2), "Kochi", None)

    assert "No place" not in team.person("admin").get(f"posts/{mention.post_id}/").text


def test_a_reopened_post_hides_its_result_until_it_is_decided_and_then_shows_both_rounds(team):
    people, meta = team.annotators(), team.person("meta")
    post = labelled(team, people, TEXT, CITY, CITY, CITY)

    assert "<mark" not in act(meta, f"posts/{post.pk}/reopen/", from_start="").text
    assert "nothing to reopen" in act(meta, f"posts/{post.pk}/reopen/").text
    for person in people:
        vote(person, post)

    context = meta.get(f"posts/{post.pk}/").context
    assert [(step["task"].round, len(step["votes"])) for step in context["labeling"]] == [(1, 3), (2, 3)]
    assert context["mentions"][0]["mention"].retired_at
    assert team.project.log.get().action == f"Reopened post {post.external_id} for labelling"


def test_a_reopened_link_is_hidden_until_it_is_decided_again(team):
    meta = team.person("meta")
    mention = linked(team, team.annotators(2), "Kochi", place("Cochin"))
    assert "Cochin" in meta.get(f"posts/{mention.post_id}/").text

    assert "Cochin" not in act(meta, f"posts/{mention.post_id}/reopen/{mention.pk}/").text
    judge(meta, mention, place("Kochi", 2))

    links = meta.get(f"posts/{mention.post_id}/").context["mentions"][0]["links"]
    assert [(link.toponym_id, link.phase) for link in links] == [("osm:N2", 2), ("osm:N1", 1)]


def test_the_link_of_a_corrected_mention_does_not_give_away_its_successors(team):
    meta = team.person("meta")
    mention = linked(team, team.annotators(2), "Kochi", place("Cochin"))
    act(meta, f"posts/{mention.post_id}/reopen/{mention.pk}/")
    retyped = {"spans": [span("Rain in Kochi", "Kochi", "sta")], "reason": "", "revision": 1}
    judge(meta, mention, None, confidence=None, correction=retyped)

    page = team.person("admin", "annotator").get(f"posts/{mention.post_id}/").text

    assert "Changed or dropped by correction" in page
    assert "Cochin" not in page
