"""The pausing rule alone, on a thousand simulated workers of each kind: too many to run through the database.

    python -m benchmarks.crowd_rule IDRISI [--tune]

`--tune` ranks rules on the train split of every other event. Without it, the defaults meet the dev split of the rest.
"""

import argparse
import itertools
import random
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks.crowd import BATCH, CHECKS, new_project, sample, when  # first: it sets Django up

# isort: split
from annotator.crowd import scoring
from annotator.crowd.models import Check, Rule
from annotator.projects.commands import prepare_database
from benchmarks.crowd_workers import BAD, HABITS, Worker
from modelserver.text.spans import load_spans


def scores_on_checks(clone: Path, tuning: bool, seed: int, workers: int) -> dict[str, list[list[float]]]:
    """For each kind, what each of many workers would score on a run of the product's own checks."""
    random.seed(seed)
    project = new_project(sample(clone, tuning, 500, seed), [], 200)
    checks = [
        (it.task.post.masked, load_spans(it.answer()["spans"]), load_spans(it.carries.get("suggestions", [])))
        for it in Check.objects.filter(task__project=project).with_answers().order_by("pk")
    ]
    scores = defaultdict(list)
    for kind, number in itertools.product(HABITS, range(workers)):
        worker = Worker(kind, f"{seed} {kind} {number}")
        scores[kind].append([scoring.span_score(worker.label(*it), it[1]) for it in random.sample(checks, CHECKS)])
    return scores


def paused_at(runs: list[list[float]], rule: Rule, items: int) -> list[int]:
    """The rule alone, without the database: after how many items those who are paused are."""
    chance, at = random.Random(0), []
    for scores in runs:
        had, share = 0, scoring.chance_of_check([], rule.share, rule.bar)
        for item in range(items):
            if chance.random() < share and had < len(scores):
                had += 1
                if scoring.shortfall(scores[:had], rule.bar) > rule.allowance:
                    at.append(item + 1)
                    break
                share = scoring.chance_of_check(scores[:had], rule.share, rule.bar)
    return at


def report_rule(clone: Path, workers: int = 1000) -> None:
    rule = Rule()
    print(f"\nThe rule alone (bar {rule.bar}, allowance {rule.allowance}), on {workers} workers of each kind:")
    for kind, runs in scores_on_checks(clone, False, 100, workers).items():
        batch, long = paused_at(runs, rule, BATCH), paused_at(runs, rule, 500)
        print(f"  {kind}: mean score {statistics.fmean(itertools.chain(*runs)):.2f};", end="")
        print(f" {len(batch) / workers:.1%} paused within {BATCH} items{when(batch)}", end="")
        print(f", {len(long) / workers:.1%} within 500")


def tune(clone: Path, workers: int = 500) -> None:
    """Best first: the most bad workers paused in a batch, among rules that pause at most 1% of careful ones in 500
    items and, as real people may err more than we assume, 2% of those with twice the errors in a batch."""
    scores, rows = scores_on_checks(clone, True, 1, workers), []
    for bar, allowance in itertools.product((0.6, 0.65, 0.7, 0.75, 0.8), (0.5, 0.75, 1, 1.25, 1.5, 2, 2.5)):
        rule = Rule(bar=bar, allowance=allowance)
        wrongly = len(paused_at(scores["careful"], rule, 500)) / workers
        caught = statistics.fmean(len(paused_at(scores[kind], rule, BATCH)) / workers for kind in BAD)
        noisier = len(paused_at(scores["careful, twice the errors"], rule, BATCH)) / workers
        said = f"bar {bar}, allowance {allowance}: bad {caught:.1%}, careful {wrongly:.1%}, noisier {noisier:.1%}"
        rows.append((wrongly <= 0.01 and noisier <= 0.02, caught, said))
    print(*(said for *_, said in sorted(rows, reverse=True)), sep="\n")
    for mark in (0.5, 0.55, 0.6, 0.65, 0.7):
        failing = {kind: sum(statistics.fmean(run[:5]) < mark for run in runs) for kind, runs in scores.items()}
        print(
            f"pass mark {mark}:", ", ".join(f"{kind} {count / workers:.1%}" for kind, count in failing.items()), "fail"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("idrisi", type=Path)
    parser.add_argument("--tune", action="store_true")
    given = parser.parse_args()
    prepare_database()
    (tune if given.tune else report_rule)(given.idrisi)
