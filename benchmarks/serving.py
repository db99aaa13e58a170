"""Times the server over HTTP, as annotators' browsers and programs use it.

    python -m benchmarks.serving peers IDRISI_CLONE [--peers FILE]   16,000 real posts, beside other tools' figures
    python -m benchmarks.serving crowd IDRISI_CLONE                  100 people at a human pace while a model trains

FILE holds figures measured on the same machine, by tool, under the names that this prints:
{"Label Studio": {"next_and_submit_ms": 224, "submits_a_second": 3.7, "import_s": 3.4, "rss_mb": 300}}.
With TEST_DATABASE_URL and TEST_CELERY_BROKER_URL it runs on PostgreSQL and Redis.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from benchmarks import idrisi
from modelserver.text.spans import dump_spans
from tests.installation import Installation, wait_for

OVER_THREE = "SELECT task_id FROM workflow_assignment WHERE answer IS NOT NULL GROUP BY task_id HAVING COUNT(*) > 3"


def timed(action, *args):
    started = time.perf_counter()
    action(*args)
    return time.perf_counter() - started


def median_ms(seconds):
    return round(1000 * statistics.median(seconds), 1)


def p95_ms(seconds):
    return round(1000 * statistics.quantiles(seconds, n=20)[-1], 1)


def work(client, kind, answer):
    """One next and one submit. Any failure ends the benchmark."""
    item = client.post(f"/api/projects/bench/{kind}/next/").raise_for_status().json()
    client.put(f"/api/{kind}/{item['id']}/", json=answer(item)).raise_for_status()


class Annotator:
    """Labels as the page does when it holds no other post: each submit brings the next one back."""

    def __init__(self, client, answer):
        self.client, self.answer = client, answer
        self.item = None

    def work(self):
        item = self.item or self.client.post("/api/projects/bench/labeling/next/").raise_for_status().json()
        reply = self.client.put(f"/api/labeling/{item['id']}/?next=1", json=self.answer(item))
        self.item = reply.raise_for_status().json()["next"]


def flat_out(rounds, seconds=15):
    """Run each function over and over, all at once. Returns rounds a second, and how long each took."""
    started = time.perf_counter()

    def repeat(one_round):
        took = []
        while time.perf_counter() < started + seconds:
            took.append(timed(one_round))
        return took

    with ThreadPoolExecutor(len(rounds)) as pool:
        took = [each for run in pool.map(repeat, rounds) for each in run]
    return round(len(took) / (time.perf_counter() - started), 1), took


def first_candidate(item):
    return {"toponym": item["candidates"][0]["id"] if item["candidates"] else None, "confidence": 3}


def clients(site, count):
    program = f"""
from annotator.projects import models, services, tokens
for n in range({count}):
    print(tokens.new_token(services.add_member(models.Project.objects.get(), f"annotator{{n}}", ["annotator"]).user))"""
    return [site.client(token) for token in site.run("shell", "--no-imports", "-c", program).stdout.split()]


def english(clone, splits):
    """The files, and what gives a post's gold answer."""
    parts = [(event, split) for event in idrisi.events(clone, "en") for split in splits]
    gold = {tweet.id: dump_spans(tweet.spans) for part in parts for tweet in idrisi.read(clone, *part)}
    return [idrisi.path(clone, *part) for part in parts], lambda item: {"spans": gold[item["post"]["external_id"]]}


def idle(site):
    return not site.sql("SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')")


def peers(home, options):
    site = Installation(home, TOPONYMIST_MODEL_EN="off", TOPONYMIST_MODEL_AR="off")
    files, gold = english(options.clone, ("train", "dev", "test_unlabeled"))
    site.run("create_project", "bench", "--types", "idrisi")
    figures = {"import_s": round(timed(site.run, "import_posts", "bench", *files, "--labels", "ignore"), 2)}
    people = clients(site, 8)
    with site.serve("--no-demo") as server:
        wait_for(lambda: idle(site), 600)
        annotators = [Annotator(client, gold) for client in people]
        figures["next_and_submit_ms"] = median_ms([timed(annotators[0].work) for _ in range(300)])
        figures["submits_a_second"], took = flat_out([annotator.work for annotator in annotators])
        figures["p95_of_8_clients_ms"] = p95_ms(took)
        wait_for(lambda: idle(site), 600)
        in_two_requests = [partial(work, client, "labeling", gold) for client in people]
        figures["in_two_requests_ms"] = median_ms([timed(in_two_requests[0]) for _ in range(300)])
        figures["in_two_requests_a_second"], _took = flat_out(in_two_requests)
        figures["posts_over_three"] = len(site.sql(OVER_THREE))
        wait_for(lambda: idle(site), 600)
        figures["link_next_and_submit_ms"] = median_ms(
            [timed(work, people[0], "linking", first_candidate) for _ in range(100)]
        )
        wait_for(lambda: idle(site), 600)
        tree = [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]
        figures |= {
            f"{kind}_mb": round(sum(getattr(p.memory_full_info(), kind) for p in tree) / 1e6) for kind in ("rss", "pss")
        }
    figures["times_better_than"] = {
        tool: {
            name: round((theirs / figures[name]) ** (-1 if name == "submits_a_second" else 1), 1)
            for name, theirs in measured.items()
        }
        for tool, measured in (json.loads(options.peers.read_text()) if options.peers else {}).items()
    }
    return figures


def crowd(home, options):
    site = Installation(home, weights=True)
    files, gold = english(options.clone, ("train", "dev"))
    site.run("create_project", "bench", "--types", "idrisi")
    site.run("import_posts", "bench", *files[:4], "--labels", "gold")
    site.run("import_posts", "bench", *files[4:], "--labels", "ignore")
    people = clients(site, 100)

    def at_a_human_pace(client, seconds=60, pause=(4, 12)):
        dice, took, deadline = random.Random(people.index(client)), [], time.monotonic() + seconds
        time.sleep(dice.uniform(0, pause[1]))
        while time.monotonic() < deadline:
            took.append(timed(work, client, "labeling", gold))
            time.sleep(dice.uniform(*pause))
        return took

    def training():
        return site.sql("SELECT 1 FROM jobs_job WHERE state = 'running' AND queue = 'train' AND done > 0")

    with site.serve("--no-demo", "--no-worker"):
        alone = at_a_human_pace(people[0], 30, (0.2, 0.4))
        with site.start("worker"), ThreadPoolExecutor(len(people)) as pool:
            wait_for(training, 900)
            together = [seconds for run in pool.map(at_a_human_pace, people) for seconds in run]
            trained_throughout = bool(training())
    return {
        "p95_alone_ms": p95_ms(alone),
        "p95_of_100_ms": p95_ms(together),
        "median_of_100_ms": median_ms(together),
        "submits": len(together),
        "trained_throughout": trained_throughout,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parts = {part: commands.add_parser(part.__name__) for part in (peers, crowd)}
    for part, command in parts.items():
        command.set_defaults(part=part)
        command.add_argument("clone")
    parts[peers].add_argument("--peers", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for name, figure in options.part(home, options).items():
            print(f"{name}: {json.dumps(figure)}")


if __name__ == "__main__":
    main()
