"""People at work on a real installation, who remember what they were told is stored."""

import collections
import contextlib
import json
import threading
import time

import httpx

from tests.installation import wait_for

SLUG = "flood"
API = f"/api/projects/{SLUG}"
TOWNS = ["Kochi", "Galle", "Beira", "Derna", "Sylhet", "Houston", "Valencia"]
_SET_UP = f"""
import json
from annotator.importing.running import import_rows
from annotator.projects import commands, services, tokens, typesets

commands.prepare_database()
project = services.create_project("{SLUG}", typesets.type_set("crisis"))
people = [("admin", "admin"), *((f"person{{n}}", "annotator") for n in range(PEOPLE))]
members = [services.add_member(project, name, [role]) for name, role in people]
print(json.dumps([tokens.new_token(member.user) for member in members]))
from tests.operations.load import rows
import_rows(project, rows(POSTS, "first"), event="Floods")
"""


def rows(count, prefix):
    """Made-up posts, no two of them copies."""
    for number in range(count):
        word = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        yield {"id": f"{prefix}{number}", "text": f"{TOWNS[number % len(TOWNS)]} is flooded near {prefix}{word} lane"}


def python(installation, code):
    return installation.run("shell", "--verbosity", 0, "--command", code).stdout


def set_up(installation, people, posts):
    """A project with posts. Returns its admin's token and its annotators'."""
    admin, *annotators = json.loads(python(installation, f"PEOPLE, POSTS = {people}, {posts}{_SET_UP}"))
    return admin, annotators


def upload(client, count, prefix):
    """Starts an import, and returns its job's id."""
    lines = "\n".join(map(json.dumps, rows(count, prefix)))
    reply = client.post(f"{API}/imports/", files={"files": ("posts.jsonl", lines)}, data={"event": "Floods"})
    assert reply.status_code == 202, reply.text
    return reply.json()["job"]["id"]


def one(installation, query):
    return installation.sql(query)[0][0]


def job_state(installation, job):
    return one(installation, f"SELECT state FROM jobs_job WHERE id = {job}")


def wait_for_job(installation, job, seconds=180):
    return wait_for(lambda: (state := job_state(installation, job)) not in ("queued", "running") and state, seconds)


def imported(installation, prefix):
    return one(installation, f"SELECT count(*) FROM posts_post WHERE external_id LIKE '{prefix}%'")


class Load(contextlib.AbstractContextManager):
    """Each person labels until told to stop, and sends a request again if it fails, as the page does."""

    def __init__(self, clients, each=10**9, pause=0.0):
        self.acknowledged, self.replies, self.errors = {}, [], set()
        self.each, self.pause, self.stopping = each, pause, threading.Event()
        self.threads = [threading.Thread(target=self._work, args=[client], daemon=True) for client in clients]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.join()

    def join(self):
        for thread in self.threads:
            thread.join()

    @property
    def statuses(self):
        return collections.Counter(self.replies)

    def wait_for_more(self, answers=10):
        wanted = len(self.acknowledged) + answers
        wait_for(lambda: len(self.acknowledged) >= wanted)

    def _work(self, client):
        with client:
            for _ in range(self.each):
                if not (offer := self._send(client, "POST", f"{API}/labeling/next/")):
                    return
                spans = [{"start": 0, "end": offer["post"]["text"].index(" "), "type": "ctc"}]
                if self._send(client, "PUT", f"/api/labeling/{offer['id']}/", json={"spans": spans}):
                    self.acknowledged[offer["id"]] = spans
                time.sleep(self.pause)

    def _send(self, client, method, url, **body):
        while not self.stopping.is_set():
            try:
                reply = client.request(method, url, **body)
            except httpx.TransportError:
                self.replies.append("unreachable")
            else:
                self.replies.append(reply.status_code)
                if reply.status_code < 500:
                    return reply.status_code == 200 and reply.json()
                self.errors.add(reply.text)
            time.sleep(0.2)
        return None


def harm(installation, acknowledged):
    """Counts each way in which the database has gone wrong. Empty if it has not."""
    acknowledged = dict(acknowledged)  # People may still be working, and what comes after the read is not lost.
    stored = dict(installation.sql("SELECT id, CAST(answer AS text) FROM workflow_assignment WHERE answer IS NOT NULL"))
    tasks = installation.sql(
        """SELECT t.slots, count(a.id), count(DISTINCT a.member_id), t.state,
                  (SELECT count(*) FROM posts_mention m WHERE m.post_id = t.post_id AND m.retired_at IS NULL)
           FROM workflow_task t JOIN workflow_assignment a ON a.task_id = t.id AND a.state = 'submitted'
           WHERE t.stage = 'label' GROUP BY t.id"""
    )
    return +collections.Counter(
        {
            "lost": sum(json.loads(stored.get(pk, "{}")).get("spans") != spans for pk, spans in acknowledged.items()),
            "extra votes": sum(votes - min(slots, people) for slots, votes, people, _, _ in tasks),
            # Everybody marks the same one span, so the last vote must have come with exactly one mention.
            "half decided": sum(
                not (votes >= slots) == (state in ("done", "sealed")) == mentions
                for slots, votes, _, state, mentions in tasks
            ),
        }
    )
