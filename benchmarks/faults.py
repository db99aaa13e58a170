"""Break each part of an installation while people work, and see that nothing is lost.

    python -m benchmarks.faults [--stacks sqlite postgres] [--only WORD]

It starts servers of its own and mounts a small file system, so run it as root on Linux.
A killed worker's job is taken up after half a minute of silence, so a stack takes some five minutes.
"""

import argparse
import contextlib
import signal
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator

from tests.installation import Installation, wait_for
from tests.operations.breaking import Servers, SmallDisk, kill
from tests.operations.load import API, Load, harm, imported, job_state, one, python, set_up, upload, wait_for_job

PEOPLE, POSTS, UPLOADED = 8, 8000, 8000
_DECIDE = """
from annotator.importing.running import import_rows
from tests.learning.made import sentences
made = ((text, [{"text": village, "type": "ctc"}]) for text, village in sentences(COUNT, seed=COUNT))
rows = [{"id": f"gold{COUNT}-{n}", "text": text, "location_mentions": marks} for n, (text, marks) in enumerate(made)]
import_rows(Project.objects.get(), rows, event="Floods", labels="gold")
"""
# A tiny transformer with random weights.
_TRAIN = """
from annotator.jobs.queueing import start
from tests.learning.made import tiny_transformer
tiny_transformer(FOLDER)
print(start("train", Project.objects.get(), {"lang": "en", "posts": COUNT}).pk)
"""
COMMANDS = {"web": ["serve", "--no-worker", "--no-demo", "--port"], "worker": ["worker"]}


class Rig(contextlib.ExitStack):
    """An installation whose data all lies on one small disk."""

    def build(self, stack: str) -> None:
        self.disk = self.enter_context(SmallDisk(800))
        self.servers = self.enter_context(Servers(self.disk.folder)) if stack == "postgres" else None
        env = self.servers.env if self.servers else {"DATABASE_URL": "", "CELERY_BROKER_URL": ""}
        env |= {"TOPONYMIST_MODEL_EN": "off", "TOPONYMIST_MODEL_AR": "off", "TOPONYMIST_TUNE_AFTER": str(10**9)}
        self.site = Installation(self.disk.folder / "home", **env)
        admin, self.tokens = set_up(self.site, PEOPLE, POSTS)
        self.admin = self.enter_context(self.site.client(admin))
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.start("web", "worker")

    def start(self, *names: str) -> None:
        for name in names:
            port = [self.site.port] if name == "web" else []
            self.processes[name] = self.enter_context(self.site.start(*COMMANDS[name], *port))
        wait_for(self.site.healthy, 300)

    def restart(self, *names: str) -> None:
        kill(*(self.processes[name].pid for name in names))
        self.start(*names)

    def under_way(self, job: int, condition: str = "done > 0") -> None:
        """Wait until the job is well begun. It is an error if it ends first, as the fault would then miss it."""
        query = (
            f"SELECT count(*) FROM jobs_job WHERE id = {job} AND (state NOT IN ('queued', 'running') OR {condition})"
        )
        while not one(self.site, query):
            time.sleep(0.02)
        assert job_state(self.site, job) == "running", "the job ended before the fault"

    def finish(self, job: int) -> str:
        """Wait for the job, press Try again if it failed, and say how it went."""
        story = ""
        if wait_for_job(self.site, job, 600) == "failed":
            story = f"failed (“{self.admin.get(f'{API}/jobs/{job}/').json()['message']}”), retried, "
            self.admin.post(f"{API}/jobs/{job}/retry/").raise_for_status()
        assert wait_for_job(self.site, job, 600) == "done", self.admin.get(f"{API}/jobs/{job}/").text
        return f"{story}done at attempt {one(self.site, f'SELECT attempt FROM jobs_job WHERE id = {job}')}"

    def import_through(self, prefix: str, fault: Callable[[], object]) -> str:
        job = upload(self.admin, UPLOADED, prefix)
        self.under_way(job)
        fault()
        story = self.finish(job)
        result = self.admin.get(f"{API}/jobs/{job}/").json()["result"]
        assert (imported(self.site, prefix), result["added"], result.get("duplicates", 0)) == (UPLOADED, UPLOADED, 0)
        return story


def web_server(rig: Rig, load: Load) -> str:
    for _ in range(3):
        rig.restart("web")
        load.wait_for_more(30)
    return ""


def worker_in_an_import(rig: Rig, load: Load) -> str:
    return rig.import_through("worker", lambda: rig.restart("worker"))


def worker_in_training(rig: Rig, load: Load) -> str:
    load.pause = 2  # Training takes only the CPU that the web server leaves.
    rig.site.env["TOPONYMIST_MODEL_EN"] = folder = str(rig.disk.folder / "tiny")
    rig.restart("worker")
    job = int(python(rig.site, f"COUNT, FOLDER = 200, {folder!r}{_DECIDE}{_TRAIN}"))
    rig.under_way(job, "done > 0 AND message LIKE 'Fine-tuning%'")
    rig.restart("worker")
    story = rig.finish(job)
    rig.site.env["TOPONYMIST_MODEL_EN"] = "off"
    (file,) = (file for (file,) in rig.site.sql("SELECT file FROM learning_version WHERE kind = 'transformer'"))
    assert zipfile.ZipFile(rig.site.home / "files" / file).testzip() is None
    return story


def worker_in_a_release(rig: Rig, load: Load) -> str:
    python(rig.site, f"COUNT = 2000{_DECIDE}")
    decided = one(rig.site, "SELECT count(*) FROM posts_post WHERE decided_at IS NOT NULL")
    job = rig.admin.post(f"{API}/releases/", json={"version": "1"}).json()["id"]
    rig.under_way(job, "total > 0")
    rig.restart("worker")
    story = rig.finish(job)
    assert len(rig.admin.get(f"{API}/releases/").json()) == len(list(rig.site.home.glob("files/releases/*/*"))) == 1
    rig.site.run("release", "flood", "1", "--out", out := rig.disk.folder / "out")  # which checks each file's checksum
    assert sum(len((out / f"{split}.jsonl").read_bytes().splitlines()) for split in ("train", "dev", "test")) >= decided
    return story


def broker(rig: Rig, load: Load) -> str:
    """One job runs as the broker dies, one is started while it is down, and one after it is back."""
    if not rig.servers:  # The file broker is no process. What a crash can do to it is leave half a message.
        torn = rig.site.home / "broker" / "1_torn.default.msg"
        story = rig.import_through("broker", lambda: torn.write_text('{"body": "W1'))
    else:
        story = rig.import_through("broker", lambda: rig.servers.kill("redis"))
        rig.finish(upload(rig.admin, 10, "meanwhile"))
        rig.servers.start()
    rig.finish(upload(rig.admin, 10, "afterwards"))
    return story


def database(rig: Rig, load: Load) -> str:
    def crash() -> None:
        if not rig.servers:  # SQLite is whichever processes have it open.
            rig.restart("web", "worker")
            return
        rig.servers.kill("postgres")
        wait_for(lambda: load.statuses[503] > 5 * PEOPLE)
        rig.servers.start()

    return rig.import_through("database", crash)


def full_disk(rig: Rig, load: Load) -> str:
    def fill() -> None:
        with rig.disk.full():
            wait_for(lambda: load.statuses[503] > 5 * PEOPLE, 300)
            time.sleep(5)
        if rig.servers:
            rig.servers.start()  # It shuts down if it cannot write its journal.

    return rig.import_through("disk", fill)


FAULTS = [web_server, worker_in_an_import, worker_in_training, worker_in_a_release, broker, database, full_disk]


def run(stack: str, faults: list[Callable[[Rig, Load], str]]) -> Iterator[tuple[bool, list[object]]]:
    with Rig() as rig:
        rig.build(stack)
        acknowledged = {}
        for fault in faults:
            began = time.monotonic()
            with Load([rig.site.client(token) for token in rig.tokens], pause=0.5) as load:
                load.wait_for_more(30)
                try:
                    story = fault(rig, load)
                    load.wait_for_more(30)
                except Exception:
                    print(rig.site.output[-6000:], file=sys.stderr)
                    raise
            acknowledged |= load.acknowledged
            wrong = dict(harm(rig.site, acknowledged))
            wrong |= {status: n for status, n in load.statuses.items() if status not in (200, 503, "unreachable")}
            counts = [len(load.acknowledged), load.statuses[503], load.statuses["unreachable"]]
            name, seconds = fault.__name__.replace("_", " "), round(time.monotonic() - began)
            yield not wrong, [stack, name, *counts, wrong or "none", story, seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stacks", nargs="+", choices=["sqlite", "postgres"], default=["sqlite", "postgres"])
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="the faults with one of these words")
    options, sound = parser.parse_args(), True
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers stop and the disk is unmounted
    faults = [fault for fault in FAULTS if any(word in fault.__name__ for word in options.only)]
    print("| Stack | Fault | Acknowledged | 503 | No reply | Harm | Job | Seconds |\n" + "|---" * 8 + "|")
    for stack in options.stacks:
        for unharmed, cells in run(stack, faults):
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            sound &= unharmed
    sys.exit(not sound)


if __name__ == "__main__":
    main()
