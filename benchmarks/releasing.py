"""Times `toponymist release`, start-up included, on IDRISI's posts with their gold mentions and links.

    python -m benchmarks.releasing IDRISI [--posts 1000000] [--annotators 3]

Beyond the clone's own posts, they are repeated under new ids. With --annotators, each post also has that many
made-up annotations, so that the release has agreement to measure.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import django

from benchmarks import idrisi
from modelserver.text.spans import dump_spans

MANAGE = Path(__file__).parents[1] / "manage.py"
BATCH = 10_000


def read_tweets(clone: Path) -> list[idrisi.Tweet]:
    """IDRISI-R's train and dev posts, in IDRISI-D's version where it has one."""
    found = {}
    for linked, lang, split in itertools.product((False, True), ("en", "ar"), ("train", "dev")):
        for event in idrisi.events(clone, lang, linked):
            if idrisi.path(clone, event, split, linked).exists():
                for tweet in idrisi.read(clone, event, split, linked):
                    found[tweet.event, tweet.id] = tweet
    return list(found.values())


def fill(clone: Path, count: int, annotators: int) -> None:
    django.setup()
    from django.db import transaction
    from django.utils import timezone

    from annotator.posts.models import Mention, Post
    from annotator.projects.commands import prepare_database
    from annotator.projects.services import add_member, create_project, event_named
    from annotator.projects.typesets import type_set
    from annotator.workflow.models import Assignment, Link, Task
    from modelserver.gazetteer.osm import from_nominatim

    prepare_database()
    tweets = read_tweets(clone)
    project = create_project("bench", type_set("idrisi"))
    now = timezone.now()
    generator = random.Random(1)
    events = {name: event_named(project, name) for name in {tweet.event for tweet in tweets}}
    members = [add_member(project, f"annotator{number}", ["annotator"]) for number in range(annotators)]
    for first in range(0, count, BATCH):
        rows: dict[type, list] = {Post: [], Mention: [], Link: [], Task: [], Assignment: []}
        for number in range(first, min(first + BATCH, count)):
            tweet = tweets[number % len(tweets)]
            shared = {"project": project, "event": events[tweet.event], "lang": tweet.lang, "sample": "pool"}
            post = Post(external_id=str(generator.getrandbits(60)), text=tweet.text, posted_at=now, **shared)
            post.copy_key = generator.getrandbits(63)
            post.decided_at = now
            post.decided_by = Post.DecidedBy.IMPORT
            rows[Post].append(post)
            for span, record in zip(tweet.spans, tweet.places, strict=True):
                rows[Mention].append(Mention(post=post, event=post.event, **span._asdict()))
                if record and "osm_id" in record:
                    rows[Link].append(Link(mention=rows[Mention][-1], toponym=from_nominatim(record), phase=0))
            if members:
                rows[Task].append(Task(post=post, stage="label", slots=annotators, state="done", rank=0, **shared))
            for slot, member in enumerate(members):
                answer = {"spans": dump_spans(span for span in tweet.spans if generator.random() < 0.9)}
                done = {"state": "submitted", "answer": answer, "leased_at": now, "expires_at": now}
                rows[Assignment].append(Assignment(task=rows[Task][-1], member=member, slot=slot, **done))
        with transaction.atomic():
            for model, made in rows.items():
                model.objects.bulk_create(made)  # type: ignore[attr-defined]


def release(version: str, out: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and peak memory in MB."""
    started = time.perf_counter()
    command = [sys.executable, MANAGE, "release", "bench", version, "--out", out]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The release failed.")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--posts", type=int, default=16_448)
    parser.add_argument("--annotators", type=int, default=0)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"TOPONYMIST_HOME": home, "TOPONYMIST_FILES": "", "DATABASE_URL": ""}
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
        # In a process of its own, because a child's peak memory counts its parent's.
        filling = multiprocessing.Process(target=fill, args=(args.clone, args.posts, args.annotators))
        filling.start()
        filling.join()
        runs = [release(str(run), Path(home, f"out{run}")) for run in range(args.runs)]
        size = sum(path.stat().st_size for path in Path(home, "out0").iterdir())
    clock, cpu, memory = zip(*runs, strict=True)
    print(
        f"{args.posts:,} posts, {args.annotators} annotations each: {statistics.median(clock):.2f} s "
        f"({statistics.median(cpu):.2f} s of CPU; median of {args.runs}), peak {max(memory):.0f} MB, "
        f"{size / 1e6:.0f} MB of files"
    )


if __name__ == "__main__":
    main()
