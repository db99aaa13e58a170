"""A project and its people, who work through the API as users' programs do."""

import itertools

from rest_framework.test import APIClient

from annotator.jobs.models import Job
from annotator.jobs.running import claim, run
from annotator.posts.models import Post
from annotator.projects.services import add_member, create_project, event_named
from annotator.projects.typesets import type_set
from annotator.site.job_kinds import WORK
from annotator.workflow.deciding_posts import decide_post
from annotator.workflow.new_tasks import new_task
from annotator.workflow.stages import Stage
from modelserver.text.spans import Span

_numbers = itertools.count(1)


def span(text, words, code="ctc"):
    start = text.index(words)
    return {"start": start, "end": start + len(words), "type": code}


def run_jobs():
    """Do the queued jobs in this process, and those that they queue."""
    while job := Job.objects.filter(state="queued").order_by("id").first():
        assert claim(job)
        run(job, WORK[job.kind])


class Person:
    def __init__(self, member):
        self.member, self.client = member, APIClient()
        self.client.force_login(member.user)

    def next(self, kind="labeling", query=""):
        """The next assignment, or None."""
        response = self.client.post(f"/api/projects/{self.member.project.slug}/{kind}/next/{query}")
        assert response.status_code in (200, 204), response.content
        return response.json() if response.status_code == 200 else None

    def put(self, kind, item, **body):
        return self.client.put(f"/api/{kind}/{item['id']}/", body, format="json")

    def answer(self, kind, **body):
        item = self.next(kind)
        response = self.put(kind, item, **body)
        assert response.status_code == 200, response.content
        return item

    def label(self, *spans):
        return self.answer("labeling", spans=spans)

    def link(self, toponym, confidence=3, **body):
        return self.answer("linking", toponym=toponym, confidence=confidence, **body)

    def get(self, page):
        return self.client.get(f"/p/{self.member.project.slug}/{page}")


class Team:
    def __init__(self, slug="flood", types="crisis", **settings):
        self.project = create_project(slug, type_set(types), **{"control_share": 0, **settings})

    def person(self, *roles, name=None, **serves):
        return Person(add_member(self.project, name or f"person{next(_numbers)}", roles or ["annotator"], **serves))

    def annotators(self, count=3):
        return [self.person() for _ in range(count)]

    def post(self, text, *mentions, event="Floods", countries=(), decided=False, **fields):
        """A post that waits for annotators or, given mentions, for linking."""
        number = next(_numbers)
        fields = {"external_id": str(number), "lang": "en", "copy_key": number, "sample": "pool", **fields}
        event = event_named(self.project, event, countries)
        post = Post.objects.create(project=self.project, event=event, text=text, **fields)
        if mentions or decided:
            decide_post(post, [], [Span(**mention) for mention in mentions], Post.DecidedBy.IMPORT)
        else:
            new_task(self.project, Stage.LABEL, post).save()
        return post
