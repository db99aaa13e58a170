"""Times every dashboard on generated projects: `python -m benchmarks.dashboards 16000 1000000`.

Each size gets a SQLite database and a process of its own. A page's time is the median CPU time of its requests,
database, middleware and templates included. Where a job works out its figures, the job's CPU time is given beside.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

REQUESTS = 7


def measure(posts: int, only: list[str]) -> dict[str, Any]:
    import django

    django.setup()
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from annotator.jobs.running import claim, run
    from annotator.projects.commands import prepare_database
    from annotator.projects.models import Project
    from annotator.site.job_kinds import WORK
    from annotator.workflow.pilots import start_round
    from benchmarks.large_project import large_project

    prepare_database()
    project = Project.objects.filter(slug="large").first() or large_project("large", posts)
    if not project.pilot_rounds.exists():
        start_round(project, 10)
    project.snapshots.all().delete()
    event = project.events.all()[1]
    mention = event.mentions.earliest("pk")
    pages = [
        *(f"{name}/" for name in ("agreement", "progress", "statistics", "inconsistencies", "map", "pilot", "posts")),
        f"statistics/?event={event.pk}",
        f"map/?event={event.pk}&type=ctc",
        f"posts/{mention.post_id}/",
        f"posts/?after={project.posts.latest('pk').pk - 100}",
        f"posts/?q=bridge&event={event.pk}",
        "posts/?q=nowhere",
        "posts/?state=review",
        "posts/?state=outdated",
        "posts/?state=unresolvable",
        "posts/?marked=lan&other=oth",
        f"posts/?by={project.members.get(name='expert').pk}",
        f"posts/?event={event.pk}&name={mention.key}",
        "posts/?toponym=osm:N1",
        "types/merge/",
    ]
    client = Client(headers={"host": "localhost"})
    client.force_login(project.members.get(name="admin").user)

    def request(page: str) -> float:
        started = time.process_time()
        assert client.get(f"/p/large/{page}").status_code == 200, page
        return time.process_time() - started

    rows = []
    for page in pages:
        if not page.startswith(tuple(only)):
            continue
        request(page)
        started = time.process_time()
        jobs = list(project.jobs.filter(state="queued"))
        for job in jobs:
            if claim(job):
                run(job, WORK[job.kind])
        seconds = time.process_time() - started if jobs else None
        assert not project.jobs.filter(state="failed").exists()
        with CaptureQueriesContext(connection) as queries:
            request(page)
            count = len(queries)
        median = statistics.median(request(page) for _ in range(REQUESTS))
        rows.append({"page": page, "ms": 1000 * median, "queries": count, "job": seconds})
        print(posts, rows[-1], file=sys.stderr)
    return {"pages": rows, "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def _cell(row: dict[str, Any]) -> str:
    job = f"; {row['job']:.1f} s" if row["job"] else ""
    return f"{row['ms']:.0f} ({row['queries']}{job}) |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="+", type=int, help="numbers of posts")
    parser.add_argument("--keep", type=Path, help="keep the generated databases in this folder, and reuse them")
    parser.add_argument("--only", nargs="+", default=[""], help="time only the pages that start with one of these")
    parser.add_argument("--here", action="store_true", help="measure one size in TOPONYMIST_HOME, and print JSON")
    args = parser.parse_args()
    if args.here:
        print(json.dumps(measure(args.sizes[0], args.only)))
        return
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for size in args.sizes:
            own = {"TOPONYMIST_HOME": f"{args.keep or scratch}/{size}", "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
            env = os.environ | own | {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
            command = [sys.executable, "-m", "benchmarks.dashboards", "--here", str(size), "--only", *args.only]
            results.append(json.loads(subprocess.check_output(command, env=env)))

    print("| Page |", *(f"{size:,} posts: ms (queries; job) |" for size in args.sizes), "Last / first |")
    print("|---" * (len(args.sizes) + 2) + "|")
    for rows in zip(*(result["pages"] for result in results), strict=True):
        cells = [_cell(row) for row in rows]
        print(f"| `{rows[0]['page']}` |", *cells, f"{rows[-1]['ms'] / rows[0]['ms']:.1f} |")
    print("Peak memory, jobs included:", ", ".join(f"{result['peak_mb']:.0f} MB" for result in results))


if __name__ == "__main__":
    main()
