"""Seeded runs of everything that people and admins can do, in any order, with the rules checked after each step."""

import contextlib
import random
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.assignments.models import ROLE_FOR, Assignment
from annotator.gazetteer.search import search
from annotator.labeling.services import reopen_post
from annotator.linking.services import reopen_link
from annotator.posts.models import Mention
from annotator.projects.errors import Conflict
from tests.team import Team, span
from tests.workflow import rules

TEXT = "Port Arthur Texas and Beaumont flooded"
TOWN, STATE, OTHER = span(TEXT, "Port Arthur"), span(TEXT, "Texas", "sta"), span(TEXT, "Beaumont")
WAYS = [[TOWN, STATE], [TOWN, STATE], [TOWN, OTHER], [span(TEXT, "Port Arthur Texas")], [span(TEXT, "Arthur")], []]
ROLES = [["annotator"]] * 4 + [["annotator", "meta"], ["meta"], ["expert"], ["meta", "expert"]]


class Machine:
    def __init__(self, seed):
        random.seed(seed)  # the product's own draws
        self.dice, self.team = random.Random(seed), Team(control_share=0.1)
        self.project, self.admin = self.team.project, self.team.person("admin")
        self.people = [self.admin, *(self.team.person(*roles) for roles in ROLES)]
        self.places = [search(self.project, name).toponyms[0]["id"] for name in ("Texas", "Beaumont")]
        self.items, self.acknowledged, self.happened = [], {}, Counter()
        for _ in range(3):
            self.add_post()

    def step(self):
        weights = {
            self.work: 50, self.take: 12, self.answer_an_old_item: 16, self.skip: 4, self.expire: 4, self.add_post: 2,
            self.reopen: 4, self.replace_member: 2, self.change_settings: 2,
        }  # fmt: skip
        self.dice.choices(list(weights), list(weights.values()))[0]()

    def add_post(self):
        event, countries = self.dice.choice([("Storm", ["US"]), ("Blast", ["LB"])])
        sample, lang = self.dice.choice(["pool"] * 4 + ["dev", "control"]), self.dice.choice(["en", "en", "ar"])
        self.team.post(TEXT, event=event, countries=countries, sample=sample, lang=lang)

    def take(self, person=None, kind=None):
        person = person or self.dice.choice(self.people)
        member = person.member
        kinds = ["linking"] + ["labeling"] * member.has_role("annotator") + ["review"] * member.oversees
        kind = kind or self.dice.choice(kinds)
        held = set(member.assignments.filter(state="leased").values_list("pk", flat=True))
        item = person.next(kind, "?ahead=1" if self.dice.random() < 0.1 else "")
        if item:
            self.items.append((person, kind, item))
            if item["id"] not in held:
                self.check_lease(member, Assignment.objects.get(pk=item["id"]).task)
        return item and self.items[-1]

    def check_lease(self, member, task):
        self.project.refresh_from_db()
        assert member.serves(task.event) and task.lang in (member.languages or ["en", "ar"])
        assert member.has_role(ROLE_FOR[task.stage]) or (member.oversees and ROLE_FOR[task.stage] != "annotator")
        earlier = member.assignments.votes().filter(task__in=task.on_same_item().filter(round=task.round))
        assert self.project.small_team or not earlier.exclude(task__stage=task.stage).exists()

    def work(self):
        if taken := self.take():
            self.answer(*taken)

    def answer_an_old_item(self):
        if self.items:
            self.answer(*self.dice.choice(self.items[-25:]))

    def answer(self, person, kind, item, plainly=False):
        if kind != "linking":
            essence = self.dice.choice(WAYS)
            body = {"spans": essence}
        elif not plainly and self.dice.random() < 0.2:
            essence = self.dice.choice([[], [{**item["mention"], "type": "oth"}], WAYS[3], [OTHER]])
            body = {"correction": {"spans": essence, "reason": "Why not"}}
        else:
            essence = self.dice.choice([self.places[0]] * 4 + [self.places[1], None])
            also = [other["id"] for other in item["same_name"] if self.dice.random() < 0.5]
            body = {"toponym": essence, "confidence": self.dice.choice([1, 2, 3, 3, 3]), "also": also}
        response = person.put(kind, item, **body)
        assert response.status_code in ((200,) if plainly else (200, 400, 404, 409)), response.content
        self.happened[kind, response.status_code] += 1
        if response.status_code == 200:
            applied = set(body.get("also", [])) - set(response.json().get("left_out", []))
            group = [person.member.assignments.filter(task__mention=pk, group=item["id"]).get().pk for pk in applied]
            self.acknowledged |= dict.fromkeys([item["id"], *group], essence)

    def skip(self):
        if self.items:
            person, kind, item = self.dice.choice(self.items[-5:])
            assert person.client.post(f"/api/{kind}/{item['id']}/skip/", {}, format="json").status_code in (
                204,
                404,
                409,
            )

    def expire(self):
        Assignment.objects.filter(state="leased").update(expires_at=timezone.now() - timedelta(seconds=1))

    def reopen(self):
        items = [(reopen_post, post) for post in self.project.posts.order_by("pk")]
        items += [(reopen_link, mention) for mention in Mention.objects.order_by("pk")]
        reopen, item = self.dice.choice(items)
        with contextlib.suppress(Conflict):
            reopen(item, from_start=self.dice.random() < 0.5)

    def replace_member(self):
        leaver = self.people.pop(self.dice.randrange(1, len(self.people)))
        self.admin.client.post(f"/p/flood/members/{leaver.member.pk}/", {"roles": leaver.member.roles, "remove": ""})
        serves = self.dice.choice([{}, {}, {"countries": ["US"]}, {"languages": ["en"]}])
        self.people.append(self.team.person(*leaver.member.roles, **serves))

    def change_settings(self):
        form = {"name": "Flood", "control_share": 0.1, "order": "random", "lease_minutes": 30}
        form |= {"annotators": self.dice.randint(1, 4), "disputes": self.dice.choice(["review", "drop"])}
        form |= {"small_team": "on"} if self.dice.random() < 0.3 else {}
        assert self.admin.client.post("/p/flood/settings/", form).status_code == 302
        self.project.refresh_from_db()

    def finish(self):
        """Nothing is stranded: once everyone else has gone, new admins can decide all that is left."""
        for person in self.people[1:]:
            self.admin.client.post(f"/p/flood/members/{person.member.pk}/", {"roles": ["annotator"], "remove": ""})
        self.expire()
        for admin in (self.team.person("admin"), self.team.person("admin")):
            for kind in ("review", "linking"):
                while item := admin.next(kind):
                    self.answer(admin, kind, item, plainly=True)


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_hold_after_every_step_and_all_work_can_be_finished(db, seed):
    machine = Machine(seed)
    for _ in range(200):
        machine.step()
        rules.check(machine.project, machine.acknowledged)
    machine.finish()
    rules.check(machine.project, machine.acknowledged)
    assert not machine.project.tasks.filter(state__in=rules.OPEN).exists()
    assert all(machine.happened[kind, 200] for kind in ("labeling", "review", "linking"))
