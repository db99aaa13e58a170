"""Everything that people and admins can do to the workflow, in a seeded order."""

import contextlib
import json
import random
from collections import Counter
from datetime import timedelta

from django.test import TestCase
from django.utils import timezone

from annotator.crowd.making_checks import make_check
from annotator.crowd.models import Rule
from annotator.gazetteer.search import search
from annotator.importing.running import import_rows
from annotator.jobs.models import Job
from annotator.jobs.running import claim, run
from annotator.operations.removal import delete_posts, undo
from annotator.posts.models import Import, Mention
from annotator.projects.errors import Conflict
from annotator.reports.stuck import stuck
from annotator.site.job_kinds import WORK
from annotator.workflow.models import Assignment
from annotator.workflow.stages import STAGES
from tests.team import Team, span
from tests.workflow import rules

TEXT = "Port Arthur Texas and Beaumont flooded"
TOWN, STATE, OTHER = span(TEXT, "Port Arthur"), span(TEXT, "Texas", "sta"), span(TEXT, "Beaumont")
WHOLE = span(TEXT, "Port Arthur Texas")
ANNOTATIONS = [[TOWN, STATE]] * 6 + [
    [TOWN, OTHER],
    [TOWN, STATE | {"type": "reg"}],
    [WHOLE],
    [span(TEXT, "Arthur")],
    [],
]
ROLES = [["annotator"]] * 3 + [["annotator", "meta"], ["meta"], ["meta", "expert"]]
KINDS = {"label": "labeling", "review": "review", "link1": "linking", "link2": "linking", "link3": "linking"}
MERGES = [("reg", "sta"), ("oth", "ctc"), ("sta", "con")]


class Machine:
    def __init__(self, seed):
        random.seed(seed)  # the product's own draws
        self.dice = random.Random(seed)
        self.team = Team(control_share=0.1, annotators=self.dice.choice([1, 2, 3, 3]))
        self.project = self.team.project
        self.admin = self.team.person("admin")
        self.people = [self.team.person(*roles) for roles in ROLES]
        self.places = [search(self.project, name).toponyms[0] for name in ("Texas", "Beaumont")]
        self.items = []  # (person, kind, item), for all that anyone was given
        self.acknowledged = {}  # from an assignment to what the server said that it stored
        self.groups = {}  # from an assignment to the mentions that were answered with it
        self.set_aside = set()
        self.happened = Counter()
        self.add_post()
        self.add_post()
        self.world = rules.World()

    def actions(self):
        """Each with its weight."""
        return {
            self.work: 25, self.work_together: 18, self.take: 6, self.go_back: 10, self.skip: 2, self.expire: 3,
            self.add_post: 2, self.reopen: 3, self.replace_member: 1, self.change_settings: 1, self.offer_again: 1,
            self.toggle_set_aside: 4, self.toggle_pause: 1, self.merge: 1, self.pilot: 2, self.add_check: 1,
            self.delete_post: 0.5, self.import_labels: 2, self.undo_import: 1,
            self.set_aside_and_undo: 6, self.pause_and_resume: 1, self.import_and_undo: 2, self.change_and_revert: 3,
        }  # fmt: skip

    def step(self):
        weights = self.actions()
        action = self.dice.choices(list(weights), list(weights.values()))[0]
        self.happened[action.__name__] += 1
        self.do(action)

    def do(self, action, *args):
        with TestCase.captureOnCommitCallbacks(execute=True):
            action(*args)
        before, self.world = self.world, rules.World()
        self.acknowledged = {pk: answer for pk, answer in self.acknowledged.items() if not self._went(pk, before)}
        rules.check(self.world, before, self.acknowledged, self.set_aside)
        if self.dice.random() < 0.2:
            rules.check_blindness(self.world, self.dice.choice([self.admin, *self.people]).member)

    def _went(self, pk, before):
        """Whether the answer's post was deleted in this step."""
        tasks = [before.tasks[each.task_id] for each in before.assignments if each.id == pk]
        return bool(tasks) and tasks[0].post_id not in self.world.posts

    @contextlib.contextmanager
    def changes_nothing(self):
        before = self.world.outcome()
        yield
        after = self.world.outcome()
        changed = {
            key: (before.get(key), after.get(key)) for key in before | after if before.get(key) != after.get(key)
        }
        assert not changed, f"an action and its undo changed {changed}"

    def press(self, path, **form):
        response = self.admin.client.post(f"/p/flood/{path}", form)
        assert response.status_code == 302, response.content
        self.project.refresh_from_db()
        self.project.__dict__.pop("types_by_code", None)

    def retyped(self, value):
        text = json.dumps(value)
        for old, new in self.project.merged_types.items():
            text = text.replace(f'"{old}"', f'"{new}"')
        return json.loads(text)

    # What annotators do

    def offers(self):
        """Each person who, by the rules, can be given something, with the kind of work."""
        offers = set()
        for task in self.world.wanting():
            if not task.mention_id or self.world.posts[task.post_id].decided_at:
                offers |= {(member, KINDS[task.stage]) for member in self.world.takers(task)}
        people = {person.member.pk: person for person in self.people}
        return [(people[member], kind) for member, kind in sorted(offers)]

    def take(self, offer=None, may_look_ahead=True):
        offers = self.offers()
        if offer is None and offers and self.dice.random() < 0.85:
            offer = self.dice.choice(offers)
        # Otherwise a meta-annotator or admin looks for stranded work.
        person, kind = offer or (
            self.dice.choice([self.admin, *self.people[3:]]),
            self.dice.choice(["review", "linking"]),
        )
        member = person.member
        held = {each.id for each in self.world.assignments if each.state == "leased"}
        ahead = may_look_ahead and self.dice.random() < 0.1
        item = person.next(kind, "?ahead=1" if ahead else "")
        if item is None:
            assert ahead or (person, kind) not in offers, "whoever can take an item is given one"
            return None
        self.items.append((person, kind, item))
        if item["id"] not in held:
            self.check_lease(member, Assignment.objects.get(pk=item["id"]).task)
        return self.items[-1]

    def check_lease(self, member, task):
        assert member.serves(task.event)
        assert task.lang in (member.languages or ["en", "ar"])
        assert member.has_role(STAGES[task.stage].role) or (member.oversees and STAGES[task.stage].role != "annotator")
        if STAGES[task.stage].role != "annotator" and not self.project.small_team:
            earlier = member.assignments.votes().filter(task__in=task.on_same_item().filter(round=task.round))
            assert not earlier.exclude(task__stage=task.stage).exists()

    def work(self):
        if taken := self.take():
            self.answer(*taken)

    def work_together(self):
        """Several people give the same answer, so that runs reach the later stages."""
        kinds = sorted({kind for _person, kind in self.offers()} - {"review"})
        if not kinds:
            return self.add_post()
        kind = self.dice.choice(kinds)
        body = self.new_answer(kind, {"mention": TOWN, "same_name": []})
        for offer in [offer for offer in self.offers() if offer[1] == kind][:3]:
            if offer in self.offers() and (taken := self.take(offer, may_look_ahead=False)):
                self.do(self.answer, *taken, body)
        return None

    def go_back(self):
        if self.items:
            self.answer(*self.dice.choice(self.items[-20:]))

    def new_answer(self, kind, item):
        if kind != "linking":
            return {"spans": self.dice.choice(ANNOTATIONS), "flag": "Look" if self.dice.random() < 0.04 else ""}
        if self.dice.random() < 0.25:
            mention = item["mention"]
            spans = self.dice.choice([[], [mention | {"type": "oth"}], [WHOLE], [OTHER], [mention, OTHER]])
            return {"correction": {"spans": spans, "reason": "Why not"}}
        place = self.dice.choice([self.places[0]["id"]] * 4 + [self.places[1]["id"], None])
        also = [other["id"] for other in item["same_name"] if self.dice.random() < 0.6]
        return {"toponym": place, "confidence": self.dice.choice([1, 2, 3, 3, 3]), "also": also}

    def answer(self, person, kind, item, body=None):
        body = body or self.new_answer(kind, item)
        response = person.put(kind, item, **body)
        assert response.status_code in (200, 400, 404, 409), response.content
        self.happened[kind, response.status_code] += 1
        if response.status_code != 200:
            return False
        essence = self.retyped(rules.essence({"correction": None, "toponym": None, **body} | self._place_of(body)))
        self.acknowledged[item["id"]] = essence
        if "also" in body:
            self._note_group(person, item, response.json(), essence)
        return True

    def _place_of(self, body):
        return {"toponym": {"id": body["toponym"]}} if body.get("toponym") else {}

    def _note_group(self, person, item, reply, essence):
        own = Assignment.objects.filter(member=person.member, task__stage=f"link{item['phase']}")
        earlier = self.groups.get(item["id"], [])
        for withdrawn in own.filter(pk__in=earlier, answer__isnull=True):
            assert withdrawn.task.mention_id not in reply["also"] + reply["kept"]
            self.acknowledged.pop(withdrawn.pk, None)
            self.happened["withdrawn"] += 1
        group = list(own.filter(task__mention__in=reply["also"], group=item["id"]).values_list("pk", flat=True))
        self.acknowledged |= dict.fromkeys(group, essence)
        self.groups[item["id"]] = [*earlier, *group]

    def change_and_revert(self):
        answers = {each.id: each.answer for each in self.world.assignments if each.answer}
        labelled = [taken for taken in self.items if taken[1] != "linking" and taken[2]["id"] in answers]
        if not labelled:
            return
        taken = self.dice.choice(labelled[-8:])
        first = answers[taken[2]["id"]]
        with self.changes_nothing():
            self.do(self.answer, *taken)
            self.do(self.answer, *taken, first)

    def skip(self):
        if self.items:
            person, kind, item = self.dice.choice(self.items[-5:])
            response = person.client.post(f"/api/{kind}/{item['id']}/skip/", {}, format="json")
            assert response.status_code in (204, 404, 409)

    def expire(self):
        Assignment.objects.filter(state="leased").update(expires_at=timezone.now() - timedelta(seconds=1))

    # What admins do

    def add_post(self):
        event, countries = self.dice.choice([("Storm", ["US"])] * 3 + [("Blast", ["LB"])])
        sample = self.dice.choice(["pool"] * 5 + ["dev", "control"])
        lang = self.dice.choice(["en", "en", "ar"])
        self.team.post(TEXT, event=event, countries=countries, sample=sample, lang=lang)

    def some_post(self):
        return self.dice.choice(list(self.project.posts.order_by("pk")))

    def reopen(self):
        post = self.some_post()
        mention = self.dice.choice(["", *(f"{each.pk}/" for each in post.mentions.order_by("pk"))])
        self.press(f"posts/{post.pk}/reopen/{mention}", **self.dice.choice([{}, {"from_start": ""}]))

    def replace_member(self):
        place = self.dice.randrange(len(self.people))
        leaver = self.people[place].member
        self.press(f"members/{leaver.pk}/", roles=leaver.roles, remove="")
        serves = self.dice.choice([{}, {}, {"countries": ["US"]}, {"languages": ["en"]}])
        self.people[place] = self.team.person(*leaver.roles, **serves)

    def change_settings(self):
        form = {"name": "Flood", "control_share": 0.1, "order": "random", "lease_minutes": 30}
        form["annotators"] = self.dice.randint(1, 4)
        form["disputes"] = self.dice.choice(["review", "drop"])
        if self.dice.random() < 0.3:
            form["small_team"] = "on"
        self.press("settings/", **form)

    def offer_again(self):
        self.press("progress/offer-again/")

    def change_person(self, member, action):
        self.press(f"people/{member.pk}/", action=action)
        for job in Job.objects.filter(kind="set_aside", state="queued"):
            assert claim(job)
            run(job, WORK[job.kind])
            job.refresh_from_db()
            assert job.state == "done", job.message
        if action == "set_aside":
            self.set_aside.add(member.pk)
        elif action == "undo":
            self.set_aside.discard(member.pk)

    def toggle_set_aside(self):
        if self.set_aside and self.dice.random() < 0.6:
            self.change_person(self.project.members.get(pk=self.dice.choice(sorted(self.set_aside))), "undo")
        else:
            self.change_person(self.dice.choice(self.people).member, "set_aside")

    def set_aside_and_undo(self):
        """One or two people, restored in any order. An answer that an earlier undo left out might return now."""
        left_out = {each.member_id for each in self.world.assignments if each.answer and each.slot is None}
        members = [each.member for each in self.people if each.member.pk not in self.set_aside | left_out]
        chosen = self.dice.sample(members, min(len(members), self.dice.choice([1, 1, 2])))
        with self.changes_nothing():
            for member in chosen:
                self.do(self.change_person, member, "set_aside")
            for member in self.dice.sample(chosen, len(chosen)):
                self.do(self.change_person, member, "undo")

    def toggle_pause(self):
        member = self.dice.choice(self.people).member
        member.refresh_from_db()
        self.change_person(member, "resume" if member.paused else "pause")

    def pause_and_resume(self):
        member = self.dice.choice(self.people).member
        with self.changes_nothing():
            self.do(self.change_person, member, "pause")
            self.do(self.change_person, member, "resume")

    def merge(self):
        source, target = map(self.project.current_type, self.dice.choice(MERGES))
        if source == target:
            return
        self.press("types/merge/", source=source, target=target, sure="on")
        self.acknowledged = {pk: self.retyped(answer) for pk, answer in self.acknowledged.items()}
        self.world = rules.World()
        # Someone who holds a dispute answers it from a page that still has the old type.
        tasks = self.world.tasks
        held = {each.id for each in self.world.assignments if each.state == "leased" and tasks[each.task_id].slots == 1}
        for person, kind, item in self.items:
            if item["id"] in held:
                held.remove(item["id"])
                body = {"spans": [STATE | {"type": source}]} if kind != "linking" else self.plain_answer(kind)
                assert self.answer(person, kind, item, body)

    def pilot(self):
        last = self.project.pilot_rounds.last()
        if last and last.running:
            self.press(f"pilot/{last.pk}/close/")
        else:
            self.add_post()
            self.press("pilot/start/", posts=2)

    def add_check(self):
        post = self.some_post()
        mention = self.dice.choice([None, *Mention.objects.decided().filter(post=post).order_by("pk")])
        with contextlib.suppress(Conflict):
            make_check(post, mention)
        Rule.objects.update(share=0.3, allowance=0.5)

    def delete_post(self):
        post = self.some_post()
        delete_posts(self.project, {post.pk: post.external_id})
        self.add_post()

    def import_labels(self):
        """Labels for a post that is there, and sometimes a new post."""
        labels = self.dice.choice(["gold", "gold", "annotations", "annotations", "suggest"])
        post = self.some_post()
        ids = [post.external_id, *self.dice.choice([[], [f"new-{self.dice.random()}"]])]
        rows = []
        for external_id in ids:
            names = self.dice.sample(["ana", "bo", "cy"], self.dice.randint(1, 3)) if labels == "annotations" else [""]
            rows += [self.row(external_id, name) for name in names]
        return import_rows(self.project, rows, labels=labels, event=post.event.name)["id"]

    def row(self, external_id, annotator):
        mentions = []
        for marked in self.retyped(self.dice.choice(ANNOTATIONS)):
            mention = {"start_offset": marked["start"], "end_offset": marked["end"], "type": marked["type"]}
            mentions.append(mention | self.dice.choice([{}, {"toponym": self.places[0]}]))
        return {"tweet_id": external_id, "text": TEXT, "location_mentions": mentions, "annotator": annotator}

    def undo_import(self, batch=None):
        batches = Import.objects.filter(undone_at=None).order_by("pk")
        if batches:
            undo(batches.get(pk=batch) if batch else self.dice.choice(list(batches)), False, lambda *_: None)
        if not self.project.posts.exists():
            self.add_post()

    def import_and_undo(self):
        with self.changes_nothing():
            self.do(self.import_labels)
            self.do(self.undo_import, Import.objects.latest("pk").pk)

    # The end of a run

    def plain_answer(self, kind):
        return {"toponym": self.places[0]["id"], "confidence": 3} if kind == "linking" else {"spans": [TOWN]}

    def drain_team(self):
        while offers := self.offers():
            if taken := self.take(offers[0], may_look_ahead=False):
                assert self.answer(*taken, self.plain_answer(taken[1]))
            self.world = rules.World()

    def drain_stuck(self, admin):
        for kind in ("review", "linking"):
            while item := admin.next(kind):
                assert self.answer(admin, kind, item, self.plain_answer(kind))

    def finish(self):
        """Whatever the team cannot finish is listed as stuck, and new admins can decide it."""
        Rule.objects.update(share=0)
        self.do(self.expire)
        self.do(self.drain_team)
        assert bool(stuck(self.project)) == any(self.world.wanting())
        self.project.members.filter(kind="team").update(paused="Gone")
        # Nobody judges a mention in two phases, so it can take two admins.
        for _ in range(2):
            if any(self.world.wanting()):
                self.do(self.drain_stuck, self.team.person("admin"))
        assert not self.project.tasks.filter(state__in=rules.OPEN).exists()
