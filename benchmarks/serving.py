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
        figures["next_and_submit_ms"] = median_ms([timed(work, people[0], "labeling", gold) for _ in range(300)])
        deadline = time.perf_counter() + 15

        def flat_out(client):
            took = []
            while time.perf_counter() < deadline:
                took.append(timed(work, client, "labeling", gold))
            return took

        with ThreadPoolExecutor(len(people)) as pool:
            took = [seconds for run in pool.map(flat_out, people) for seconds in run]
        figures["submits_a_second"] = round(len(took) / (time.perf_counter() - deadline + 15), 1)
        figures |= {"p95_of_8_clients_ms": p95_ms(took), "posts_over_three": len(site.sql(OVER_THREE))}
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
