"""Answers on a chosen item, where the API would hand out whichever comes next."""

from django.db import transaction

from annotator.workflow.answers import Details, submit
from annotator.workflow.models import OPEN
from tests.team import span


def place(name, number=1, level="city", lat=10.0, lon=76.0):
    where = {"lat": lat, "lon": lon, "country_code": "IN", "address": {"country": "India"}}
    return {"id": f"osm:N{number}", "name": name, "level": level, **where}


@transaction.atomic
def vote(person, post, *spans, **more):
    return submit(
        post.tasks.get(mention=None, state__in=OPEN), person.member, {"spans": list(spans), **more}
    ).assignment


@transaction.atomic
def judge(person, mention, toponym, group=None, **more):
    answer = {"toponym": toponym, "confidence": 3, "keyword": "", "comment": "", "features": {}, "correction": None}
    return submit(mention.tasks.get(state__in=OPEN), person.member, answer | more, Details(group=group)).assignment


def labelled(team, people, text, *annotations, **fields):
    """A post with one annotation, a list of spans, from each of the people."""
    post = team.post(text, **fields)
    for person, spans in zip(people, annotations, strict=False):
        vote(person, post, *spans)
    post.refresh_from_db()
    return post


def linked(team, people, name, toponym, code="ctc", **fields):
    """A mention that two people linked."""
    text, features = f"Rain in {name}", fields.pop("features", {})
    mention = team.post(text, span(text, name, code), **fields).mentions.get()
    for person in people[:2]:
        judge(person, mention, toponym, features=features)
    return mention


def act(person, path, **data):
    """Submit a page's form, and follow on to the page that it leads to."""
    return person.client.post(f"/p/{person.member.project.slug}/{path}", data, follow=True)


def found(person, query=""):
    response = person.get(f"posts/?{query}")
    assert response.status_code == 200
    return [row["post"] for row in response.context["rows"]]
