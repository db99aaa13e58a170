"""Things to break: processes, servers and a disk that are the caller's own."""

import contextlib
import errno
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

from tests.installation import ROOT, wait_for


def kill(*pids):
    """kill -9 the processes and all that they started, at one moment, as a power cut would."""
    found, waiting = [], [psutil.Process(pid) for pid in pids]
    while waiting:
        with contextlib.suppress(psutil.NoSuchProcess):
            (process := waiting.pop()).suspend()
            found.append(process)
            waiting += process.children()
    for process in found:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, found)))


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


class Servers(contextlib.AbstractContextManager):
    """A PostgreSQL and a Redis that nobody else uses."""

    def __init__(self, within=None):
        self.folder = Path(tempfile.mkdtemp(prefix="toponymist-services-", dir=within))
        exports = dict(word.split("=", 1) for word in shlex.split(self.start())[1:])
        self.env = {name: exports[f"TEST_{name}"] for name in ("DATABASE_URL", "CELERY_BROKER_URL")}

    def __exit__(self, *_):
        self._script("stop")

    def start(self):
        return self._script("start")

    def kill(self, name):
        pid_file = self.folder / {"postgres": "postgres/postmaster.pid", "redis": "redis/redis.pid"}[name]
        kill(pid := int(pid_file.read_text().split()[0]))
        wait_for(lambda: not psutil.pid_exists(pid))  # PostgreSQL takes a zombie for a server that still runs.

    def _script(self, action):
        done = subprocess.run([ROOT / ".ci" / "services", action, self.folder], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout


class SmallDisk(contextlib.AbstractContextManager):
    """A file system in memory. Mounting it takes root on Linux, and raises OSError elsewhere."""

    def __init__(self, megabytes):
        self.folder = Path(tempfile.mkdtemp(prefix="toponymist-disk-"))
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", self.folder]
        if subprocess.run(mount, capture_output=True).returncode:
            self.folder.rmdir()
            raise OSError("A small file system cannot be mounted here.")

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)
        self.folder.rmdir()

    @contextlib.contextmanager
    def full(self):
        with tempfile.TemporaryFile(dir=self.folder, buffering=0) as ballast:
            while free := shutil.disk_usage(self.folder).free:
                try:
                    os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size, min(free, 2**22))
                except OSError as error:  # Someone else took some of it first.
                    if error.errno != errno.ENOSPC:
                        raise
            yield
