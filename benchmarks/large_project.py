"""A generated project of any size, a third of it done, written straight into the tables.

Its posts, places and people are all made up. Import this once Django is set up.
"""

import json
import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate, chain
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction

from annotator.gazetteer.search import adopt
from annotator.posts.models import Mention, Post
from annotator.projects.models import Project
from annotator.projects.services import add_member, create_project, event_named
from annotator.projects.typesets import type_set
from annotator.workflow.models import Assignment, Link, Task
from modelserver.text.names import stem

TABLES = (Post, Mention, Task, Assignment, Link)
EVENTS, ANNOTATORS, DAYS = 16, 12, 60
WORDS = {
    "en": "water is rising near the bridge and roads are shut please send boats food help for families tonight",
    "ar": "المياه ترتفع قرب الجسر والطرق مغلقة نرجو إرسال القوارب والطعام لمساعدة العائلات الليلة",
}
SYLLABLES = {"en": "ka lo mi ra ten vu sha dor pe ni", "ar": "با لو مي را تن فو شا دور بي ني"}
LEVELS = {"con": "country", "sta": "state", "reg": "region", "ctc": "city", "lan": "poi", "oth": "street"}
CODES = ["ctc", "sta", "ctc", "con", "lan", "ctc", "oth", "reg"]


def large_project(slug: str, posts: int, seed: int = 0) -> Project:
    """Its members are `annotator0` to `annotator11`, `meta`, `expert` and `admin`.

    Every third post has been labelled by three people, and a few of those wait for review. Four in five mentions
    have been judged by two people, and a few of those wait for phase 2.
    """
    project = create_project(slug, type_set("crisis"))
    generator = _Generator(project, posts, seed)
    for first in range(0, posts, 5000):
        for number in range(first, min(posts, first + 5000)):
            generator.post(number)
        generator.store()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), TABLES):
            cursor.execute(statement)
    links = Link.objects.filter(mention__event__project=project).exclude(toponym_id="")
    one_each = links.values("toponym_id").annotate(first=models.Min("pk")).values("first")
    adopt(project, Link.objects.filter(pk__in=one_each).values_list("toponym", flat=True))
    return project


class _Generator:
    def __init__(self, project: Project, posts: int, seed: int) -> None:
        self.project, self.size, self.rng = project, posts, random.Random(seed)
        self.people = [add_member(project, f"annotator{n}", ["annotator"]).pk for n in range(ANNOTATORS)]
        for role in ("meta", "expert", "admin"):
            add_member(project, role, [role])
        self.events = [event_named(project, f"Flood {n + 1}", ["IN" if n % 4 else "LB"]).pk for n in range(EVENTS)]
        # A few names are very common and most are rare, as in real events.
        self.popularity = list(accumulate(1 / rank for rank in range(1, max(20, posts // 300))))
        self.rows: dict[Any, list[dict[str, Any]]] = {model: [] for model in TABLES}
        self.last = {model: model.objects.aggregate(last=models.Max("pk"))["last"] or 0 for model in TABLES}
        self.start = datetime.now(UTC) - timedelta(days=DAYS)

    def row(self, model: Any, **fields: Any) -> int:
        self.last[model] += 1
        self.rows[model].append({"id": self.last[model], **fields})
        return self.last[model]

    def post(self, number: int) -> None:
        rng, event = self.rng, number * EVENTS // self.size
        lang, done = "en" if event % 4 else "ar", number % 3 == 0
        text, spans, places = self.text(event, lang)
        decided = done and not (spans and rng.random() < 0.03)
        self.now = connection.ops.adapt_datetimefield_value(self.start + timedelta(days=DAYS * rng.random()))
        sample = rng.choices(["control", "dev", "pool"], [10, 5, 85])[0]
        common = {"project_id": self.project.pk, "event_id": self.events[event], "lang": lang, "sample": sample}
        result = {"decided_at": self.now, "decided_by": "consensus", "revision": 1} if decided else {}
        identity = {"external_id": str(10**18 + number), "copy_key": rng.getrandbits(63)}
        item = {**common, "post_id": self.row(Post, text=text, posted_at=self.now, **identity, **common, **result)}
        if not done:
            self.task(item, "label", 3)
        elif not decided:
            retyped = [[{**spans[0], "type": code}, *spans[1:]] for code in rng.sample(list(LEVELS), 3)]
            self.task(item, "label", 3, [{"spans": marked} for marked in retyped])
            self.task(item, "review", 1, reason="disputed")
        else:
            slips = [{**span, "type": rng.choice(CODES)} if rng.random() < 0.3 else span for span in spans]
            third = [span for span in slips if rng.random() < 0.8]
            self.task(item, "label", 3, [{"spans": marked} for marked in (spans, spans, third)])
            for span, place in zip(spans, places, strict=True):
                self.mention(item, span, place)

    def text(self, event: int, lang: str) -> tuple[str, list[dict[str, Any]], list[dict[str, Any]]]:
        rng, text, spans, places = self.rng, "@someone", [], []
        for rank in rng.choices(range(len(self.popularity)), cum_weights=self.popularity, k=rng.choice([0, 1, 1, 2])):
            number = rank * EVENTS + event
            name = "".join(SYLLABLES[lang].split()[int(digit)] for digit in f"{number:03}").title()
            code = CODES[rank % len(CODES)] if rng.random() < 0.99 else rng.choice(CODES)
            text += f" {' '.join(rng.choices(WORDS[lang].split(), k=4))} {name}"
            spans.append({"start": len(text) - len(name), "end": len(text), "type": code})
            where = {"lat": 12 + event + number * 0.377 % 5, "lon": 74 + number * 0.613 % 9, "country_code": "IN"}
            address = {"country": "India"}
            places.append({"id": f"osm:N{number}", "name": name, "level": LEVELS[code], **where, "address": address})
        return f"{text} {' '.join(rng.choices(WORDS[lang].split(), k=10))}", spans, places

    def mention(self, post: dict[str, Any], span: dict[str, Any], place: dict[str, Any]) -> None:
        own = {"post_id": post["post_id"], "event_id": post["event_id"], "key": place["name"].lower()}
        own["stem"] = stem(own["key"])
        mention = self.row(Mention, made_by="consensus", created_at=self.now, **own, **span)
        item, draw = {**post, "mention_id": mention}, self.rng.random()
        if draw < 0.2:
            self.task(item, "link1", 2)
            return
        if draw > 0.99:
            place = {**place, "id": f"{place['id']}000000", "lat": -place["lat"]}
        features = {name: self.rng.choice(["yes", "no", "absent"]) for name in ("event", "hashtags", "other_lms")}
        said = {"confidence": 3, "keyword": place["name"], "features": features}
        chosen = [place, place] if draw > 0.26 else [self.rng.choice([place, None]), None]
        self.task(item, "link1", 2, [{"toponym": t, "comment": "", "correction": None, **said} for t in chosen])
        if draw > 0.26:
            self.row(
                Link, mention_id=mention, toponym=place, toponym_id=place["id"], phase=1, created_at=self.now, **said
            )
        else:
            self.task(item, "link2", 1, reason="different" if chosen[0] else "not_found")

    def task(self, item: dict[str, Any], stage: str, slots: int, answers: Any = (), reason: str = "") -> None:
        state = {"state": "done", "closed_at": self.now} if answers else {}
        task = self.row(Task, stage=stage, slots=slots, reason=reason, rank=self.rng.random(), **item, **state)
        times = dict.fromkeys(["leased_at", "expires_at", "submitted_at"], self.now)
        for slot, (member, answer) in enumerate(zip(self.rng.sample(self.people, len(answers)), answers, strict=True)):
            given = {"answer": answer, "state": "submitted", "seconds": 8, "shown": {"guidelines": 1}}
            self.row(Assignment, task_id=task, member_id=member, slot=slot, **given, **times)

    @transaction.atomic
    def store(self) -> None:
        """In plain SQL, as making a model of each of five million rows would take most of the time."""
        for model, rows in self.rows.items():
            fields, quote = model._meta.concrete_fields, connection.ops.quote_name
            defaults = {field.attname: field.get_default() for field in fields}
            insert = f"INSERT INTO {model._meta.db_table} ({', '.join(quote(field.column) for field in fields)}) VALUES"
            for first in range(0, len(rows), 500):
                batch = rows[first : first + 500]
                values = chain.from_iterable((defaults | row).values() for row in batch)
                with connection.cursor() as cursor:
                    cursor.execute(
                        insert + ",".join([f"({','.join(['%s'] * len(fields))})"] * len(batch)),
                        [json.dumps(value) if isinstance(value, dict | list) else value for value in values],
                    )
            rows.clear()
