"""Answers on a chosen item, where the API would hand out whichever comes next."""

from annotator.assignments.answers import submit
from annotator.assignments.models import OPEN


def place(name, number=1, level="city", lat=10.0, lon=76.0):
    where = {"lat": lat, "lon": lon, "country_code": "IN", "address": {"country": "India"}}
    return {"id": f"osm:N{number}", "name": name, "level": level, **where}


def vote(person, post, *spans, **more):
    return submit(post.tasks.get(mention=None, state__in=OPEN), person.member, {"spans": list(spans), **more})


def judge(person, mention, toponym, group=None, **more):
    answer = {"toponym": toponym, "confidence": 3, "keyword": "", "comment": "", "features": {}, "correction": None}
    return submit(mention.tasks.get(state__in=OPEN), person.member, answer | more, group=group)
