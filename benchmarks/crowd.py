"""What check questions do for a release when 30% of the crowd is bad, on IDRISI with simulated workers.

    python -m benchmarks.crowd IDRISI [--posts 600] [--seeds 1] [--arms 0 1 2 3]

It uses the dev split of the events, and the seeds, that `benchmarks.crowd_rule --tune` did not see.
Workers join a study, get their items from the API's views and are paused by the product; the
F1 is that of the released files, without the gold posts that the checks were made from. Suggestions come from the
gazetteer tagger and stay fixed, and a careful meta-annotator settles disputes.
"""

import argparse
import io
import itertools
import json
import os
import random
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import django

os.environ |= {
    "DJANGO_SETTINGS_MODULE": "annotator.settings",
    "DATABASE_URL": "",
    "CELERY_BROKER_URL": "",
    "TOPONYMIST_HOME": (_home := tempfile.TemporaryDirectory()).name,
    "TOPONYMIST_FILES": "",
}
django.setup()
# ruff: noqa: E402
from django.core.management import call_command
from django.db import connection
from rest_framework.test import APIRequestFactory, force_authenticate

from annotator.crowd import participation, studies, suspension
from annotator.crowd.making_checks import make_checks
from annotator.crowd.models import Step, Study
from annotator.importing.running import import_rows
from annotator.jobs.running import claim, run
from annotator.learning.gazetteer_tagging import gazetteer_spans
from annotator.posts.models import Suggestion
from annotator.projects.commands import prepare_database
from annotator.projects.models import Member, Project
from annotator.projects.services import add_member, create_project
from annotator.projects.typesets import type_set
from annotator.site.job_kinds import WORK
from annotator.workbench import labeling_api
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from benchmarks import idrisi
from benchmarks.crowd_workers import BAD, Worker, arrivals
from modelserver.evaluation.span_scores import span_score
from modelserver.text.spans import Span, dump_spans, load_spans

GOLD, CHECKS, AT_ONCE, BATCH = 120, 60, 10, 50
# Whether there are checks; whether bad workers take care until they have qualified; whether the paused are set aside.
ARMS = {
    "no controls": (False, False, False),
    "all controls": (True, False, True),
    "bad workers qualify with care; pausing only": (True, True, False),
    "bad workers qualify with care; all controls": (True, True, True),
}
VIEWS = {
    Stage.LABEL: (labeling_api.next_to_label, labeling_api.labeling_item),
    Stage.REVIEW: (labeling_api.next_to_review, labeling_api.review_item),
}
_slugs = (f"p{number}" for number in itertools.count())


def sample(clone: Path, tuning: bool, count: int, seed: int) -> list[idrisi.Tweet]:
    events = [event for lang in ("en", "ar") for event in idrisi.events(clone, lang)[0 if tuning else 1 :: 2]]
    tweets = {t.id: t for event in events for t in idrisi.read(clone, event, "train" if tuning else "dev")}
    return random.Random(seed).sample(list(tweets.values()), min(count, len(tweets)))


def new_project(gold: list[idrisi.Tweet], todo: list[idrisi.Tweet], checks: int) -> Project:
    project = create_project(next(_slugs), type_set("idrisi"))
    for labels, tweets in (("gold", gold), ("ignore", todo)):
        for event in sorted({tweet.event for tweet in tweets}):
            rows = [_row(tweet) for tweet in tweets if tweet.event == event]
            import_rows(project, rows, event=event, countries=idrisi.COUNTRIES[event], labels=labels)
    posts = list(project.posts.filter(decided_at=None))
    Suggestion.objects.bulk_create(
        Suggestion(post=post, spans=dump_spans(spans), source="gazetteer")
        for post, spans in zip(posts, gazetteer_spans(project, posts), strict=True)
    )
    make_checks(project, Stage.LABEL, ["gold"], checks)
    return project


def _row(tweet: idrisi.Tweet) -> dict:
    marks = [{"text": tweet.text[a:b], "start_offset": a, "end_offset": b, "type": code} for a, b, code in tweet.spans]
    return {"id": tweet.id, "text": tweet.text, "location_mentions": marks}


def answer(member: Member, worker: Worker, gold: dict[str, list[Span]], stage: Stage = Stage.LABEL) -> bool:
    """One item, through the API's views. False if there was none."""
    next_view, item_view = VIEWS[stage]
    asking = APIRequestFactory().post("/")
    force_authenticate(asking, member.user)
    item = next_view(asking, slug=member.project.slug).data
    if item:
        post = item["post"]
        spans = worker.label(post["text"], gold[post["external_id"]], load_spans(item.get("suggestions", [])))
        spans = [span for span in spans if post["text"][span.start : span.end].strip()]
        giving = APIRequestFactory().put("/", {"spans": dump_spans(spans)}, format="json")
        force_authenticate(giving, member.user)
        assert item_view(giving, pk=item["id"]).status_code == 200
    return bool(item)


def run_study(project: Project, gold: dict, seed: int, cunning: bool, set_aside: bool) -> list[tuple[str, str, int]]:
    """Each worker's kind, how they ended, and after how many items of their batch."""
    study = studies.save_study(Study(project=project, name="Benchmark", items=BATCH, places=10_000))
    chance, coming, working, ended = random.Random(seed), enumerate(arrivals(seed)), [], []
    left = project.tasks.filter(stage=Stage.LABEL, state__in=["new", "started", "full"])
    while working or left.exists():
        if len(working) < AT_ONCE and left.exists():
            number, kind = next(coming)
            who = participation.join(study, participation.worker_name(f"{project.pk} {number}"), f"w{number}")
            participation.move(who, Step.QUALIFICATION)
            working.append((who, Worker(kind, f"{seed} {number}"), Worker("careful", f"{seed} {number} test")))
        who, worker, at_their_best = entry = chance.choice(working)
        if answer(who.member, at_their_best if cunning and who.step == Step.QUALIFICATION else worker, gold):
            continue
        who.member.refresh_from_db()
        participation.advance(who, has_work=False)
        if who.ended_at:
            working.remove(entry)
            paused = bool(who.member.paused) and who.step != Step.SCREENED_OUT
            ended.append((worker.kind, "paused" if paused else who.step, who.counts().done))
            if paused and set_aside and claim(job := suspension.set_aside(who.member)):
                run(job, WORK[job.kind])
    return ended


def released(project: Project, ids: set[str]) -> dict[str, list[Span]]:
    with tempfile.TemporaryDirectory() as out:
        call_command("release", project.slug, "v1", "--out", out, stdout=io.StringIO())
        lines = [
            line for name in ("train", "dev", "test") for line in Path(out, f"{name}.jsonl").read_bytes().splitlines()
        ]
    return {
        row["tweet_id"]: [
            Span(m["start_offset"], m["end_offset"], idrisi.CODES[m["type"]]) for m in row["location_mentions"]
        ]
        for row in map(json.loads, lines)
        if row["tweet_id"] in ids
    }


def report(clone: Path, posts: int, seeds: list[int], arms: list[int]) -> None:
    for arm, (checks, cunning, set_aside) in (list(ARMS.items())[number] for number in arms):
        wanted, found, ended, cost = [], [], [], Counter()
        for seed in seeds:
            random.seed(seed)
            tweets = sample(clone, False, GOLD + posts, seed)
            gold = {tweet.id: tweet.spans for tweet in tweets}
            project = new_project(tweets[:GOLD], tweets[GOLD:], CHECKS if checks else 0)
            todo = set(
                project.tasks.filter(stage=Stage.LABEL, post__decided_at=None).values_list(
                    "post__external_id", flat=True
                )
            )
            ended += run_study(project, gold, seed, cunning, set_aside)
            cost["answers"] += Assignment.objects.filter(task__project=project, state="submitted").count()
            meta, reviewer = add_member(project, "meta", ["meta"]), Worker("careful", f"{seed} meta")
            while answer(meta, reviewer, gold, Stage.REVIEW):
                cost["reviews"] += 1
            release = released(project, todo)
            assert release.keys() == todo
            wanted += [gold[id] for id in release]
            found += release.values()
        score = span_score(wanted, found)
        errors = score.predicted + score.gold - 2 * score.correct
        print(f"\n{arm}: F1 {score.f1:.4f}, {errors} spans wrong or missing", end="")
        print(f" ({len(wanted)} posts, {score.gold} gold spans); {cost['answers']} answers, {cost['reviews']} reviews")
        for kind in ("careful", *BAD) if checks else ():
            own = [(how, done) for each, how, done in ended if each == kind]
            at = [done for how, done in own if how == "paused"]
            failed = sum(how == Step.SCREENED_OUT for how, _ in own)
            print(
                f"  {kind}: {len(own)} came, {failed} failed the qualification, {len(at)} paused{when(at)}", flush=True
            )


def when(items: list[int]) -> str:
    return f" after a median of {statistics.median(items):g} items" if items else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("idrisi", type=Path)
    parser.add_argument("--posts", type=int, default=600)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--arms", type=int, nargs="+", choices=range(len(ARMS)), default=range(len(ARMS)))
    given = parser.parse_args()
    prepare_database()
    connection.cursor().execute("PRAGMA synchronous=OFF")
    report(given.idrisi, given.posts, list(range(101, 101 + given.seeds)), given.arms)


if __name__ == "__main__":
    main()
