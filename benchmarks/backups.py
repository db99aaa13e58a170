"""What `backup` and `restore` cost as a project grows.

    python -m benchmarks.backups [POSTS ...]

It backs up SQLite, and restores to PostgreSQL if TEST_DATABASE_URL is set (see .ci/services), or else to SQLite.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.installation import Installation
from tests.operations.load import one, python


def cost(installation: Installation, *args: object) -> str:
    began = time.monotonic()
    process = subprocess.Popen([*installation.command, *map(str, args)], env=installation.env, stdout=sys.stderr)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds = time.monotonic() - began
    cpu_seconds = used.ru_utime + used.ru_stime
    return f"{seconds:.0f} s, {cpu_seconds:.1f} CPU s, {used.ru_maxrss // 1024} MB"


def main() -> None:
    print("| Posts | Archive | backup | restore |\n|---|---|---|---|")
    for posts in map(int, sys.argv[1:] or [16_000, 160_000]):
        with tempfile.TemporaryDirectory() as folder:
            old = Installation(Path(folder, "old"), DATABASE_URL="")
            new = Installation(Path(folder, "new"))
            old.run("migrate")
            python(old, f"from benchmarks.large_project import large_project; large_project('large', {posts})")
            archive = Path(folder, "backup.zip")
            backup = cost(old, "backup", archive)
            restore = cost(new, "restore", archive)
            assert one(new, "SELECT count(*) FROM posts_post") == posts
            print(f"| {posts:,} | {archive.stat().st_size / 2**20:.0f} MB | {backup} | {restore} |", flush=True)


if __name__ == "__main__":
    main()
