from annotator.posts import windows
from annotator.posts.models import Suggestion
from annotator.site.administration import running
from annotator.workflow.models import Assignment
from tests.reports.work import act, judge, labelled, linked, place
from tests.team import Team, run_jobs, span

TEXT = "Hobby Airport is shut"
LANDMARK, OTHER = span(TEXT, "Hobby Airport", "lan"), span(TEXT, "Hobby Airport", "oth")


def merge(team, source="lan", target="oth"):
    return act(team.person("admin"), "types/merge/", source=source, target=target, sure="on")


def test_mentions_answers_and_suggestions_follow_and_nothing_is_lost(team):
    people = team.annotators()
    post = labelled(team, people, TEXT, [LANDMARK], [LANDMARK], [OTHER])
    mention = linked(team, people, "Hobby", place("Hobby"), "lan")
    suggested = Suggestion.objects.create(post=team.post(TEXT), spans=[LANDMARK], source="import")
    elsewhere = Team("quake").post(TEXT, LANDMARK)

    assert "in 3 posts" in merge(team).text

    votes = Assignment.objects.filter(task__post=post).order_by("slot")
    assert [vote.answer["spans"] for vote in votes] == [[OTHER]] * 3
    assert [[old["answer"]["spans"] for old in vote.earlier] for vote in votes] == [[[LANDMARK]], [[LANDMARK]], []]
    mention.refresh_from_db(), suggested.refresh_from_db()
    assert (mention.type, mention.links.current().count(), suggested.spans) == ("oth", 1, [OTHER])
    assert "Was <bdi>Building/landmark" in team.person("meta").get(f"posts/{post.pk}/").text
    assert not team.project.types.filter(code="lan").exists()
    assert team.project.types.get(code="oth").levels == ["street", "poi"]
    assert elsewhere.mentions.get().type == "lan"


def test_a_dispute_between_the_two_types_is_settled(team):
    post = labelled(team, team.annotators(), TEXT, [LANDMARK], [OTHER], [])
    assert not post.decided_at

    merge(team)

    assert [mention.type for mention in post.mentions.decided()] == ["oth"]
    assert team.person("meta").next("review") is None


def test_a_proposed_correction_follows_but_a_comment_does_not(team):
    mention = team.post(TEXT, span(TEXT, "Hobby")).mentions.get()
    correction = {"spans": [LANDMARK], "reason": "", "revision": 1}
    vote = judge(team.person(), mention, None, comment="lan", correction=correction)

    merge(team)

    vote.refresh_from_db()
    assert (vote.answer["correction"]["spans"], vote.answer["comment"]) == ([OTHER], "lan")


def test_in_a_large_project_it_is_a_job(team, monkeypatch):
    monkeypatch.setattr(running, "SMALL_PROJECT", 1)
    monkeypatch.setattr(windows, "WINDOW", 2)
    posts = [team.post(TEXT, LANDMARK) for _ in range(3)]

    assert "Merging" in merge(team).text
    assert team.project.types.filter(code="lan").exists()
    run_jobs()

    assert [post.mentions.get().type for post in posts] == ["oth"] * 3


def test_a_type_is_not_merged_into_itself(team):
    assert "two different types" in merge(team, "lan", "lan").text
    assert team.project.types.count() == 6
