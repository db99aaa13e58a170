"""How long `import_posts` takes, start-up included: `python -m benchmarks.importing IDRISI_CLONE [--million]`.

Prints one JSON object. Each run is a fresh process on SQLite, with the default options.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import idrisi

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
RUNS = 3


def tweets(clone: Path) -> list[dict[str, Any]]:
    """IDRISI-R's labelled posts, English and Arabic, as they are published."""
    rows = []
    for lang in ("en", "ar"):
        for file in sorted(idrisi.folder(clone, lang).glob("*/*.jsonl")):
            rows += [json.loads(line) for line in file.read_bytes().splitlines()]
    return [row for row in rows if "location_mentions" in row]


def made_up(real: list[dict[str, Any]], first: int, count: int) -> Iterator[dict[str, Any]]:
    """The real posts over again, each with a number that keeps it from being a copy, and ids in no order."""
    draw = random.Random(first)
    for number, row in zip(range(first, first + count), itertools.cycle(real)):
        yield row | {"tweet_id": str(draw.randrange(10**18, 2 * 10**18)), "text": f"{row['text']} n{number:x}"}


def write(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path


def command(home: Path, *args: object) -> dict[str, float]:
    env = os.environ | {"TOPONYMIST_HOME": str(home), "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
    began = time.perf_counter()
    process = subprocess.Popen([*MANAGE, *map(str, args)], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{args[0]} failed")
    return {"s": time.perf_counter() - began, "cpu_s": usage.ru_utime + usage.ru_stime, "mb": usage.ru_maxrss / 1024}


def median(runs: list[dict[str, float]]) -> dict[str, float]:
    return {name: round(statistics.median(run[name] for run in runs), 2) for name in runs[0]}


def measure(clone: Path, large: int, folder: Path) -> dict[str, Any]:
    real = tweets(clone)
    empty = folder / "empty"
    command(empty, "create_project", "speed", "--types", "idrisi")
    homes = (shutil.copytree(empty, folder / f"home{n}") for n in itertools.count())

    def load(home: Path, rows: Iterable[dict[str, Any]]) -> dict[str, float]:
        return command(home, "import_posts", "speed", write(folder / "posts.jsonl", rows))

    def add_thousands(home: Path) -> dict[str, float]:
        return median([load(home, made_up(real, 10**7 + 1000 * run, 1000)) for run in range(RUNS)])

    plain = [{"tweet_id": row["tweet_id"], "text": row["text"]} for row in real]
    figures = {
        "one post": median([load(next(homes), plain[:1]) for _ in range(RUNS)]),
        f"{len(real)} posts": median([load(next(homes), plain) for _ in range(RUNS)]),
        f"{len(real)} posts with dates and suggestions": median([load(next(homes), real) for _ in range(RUNS)]),
        "1000 into an empty project": add_thousands(next(homes)),
    }
    for size in (large // 10, large):
        home = next(homes)
        figures[f"{size} posts with dates and suggestions"] = median([load(home, made_up(real, 0, size))])
    return figures | {f"1000 into a project of {large}": add_thousands(home)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--million", action="store_true", help="make the large project a million posts, not 200,000")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(args.clone, 10**6 if args.million else 200_000, Path(scratch)), indent=2))
