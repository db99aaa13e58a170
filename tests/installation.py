"""A real installation in a folder of its own: commands, web server and worker, each a process."""

import atexit
import contextlib
import json
import os
import secrets
import socket
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg2

ROOT = Path(__file__).parents[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.1)
    return result


def new_database(server):
    """The URL of an empty database on a PostgreSQL server. It is dropped when this process ends."""
    name = f"test_installation_{secrets.token_hex(6)}"

    def execute(sql):
        with contextlib.closing(psycopg2.connect(urlsplit(server)._replace(path="/postgres").geturl())) as connection:
            connection.autocommit = True
            connection.cursor().execute(sql)

    def drop():
        with contextlib.suppress(psycopg2.OperationalError):  # A throwaway server may be gone by then.
            execute(f"DROP DATABASE {name} WITH (FORCE)")

    execute(f"CREATE DATABASE {name}")
    atexit.register(drop)
    return urlsplit(server)._replace(path=f"/{name}").geturl()


class Installation:
    """On SQLite and the file broker or, given TEST_DATABASE_URL and TEST_CELERY_BROKER_URL, on those servers."""

    def __init__(self, home, weights=False, **env):
        # Broker keys start with the database's name, so a new database is a new namespace in Redis too.
        if "DATABASE_URL" not in env and (server := os.environ.get("TEST_DATABASE_URL")):
            env["DATABASE_URL"] = new_database(server)
        self.home, self.port = Path(home), free_port()
        self.home.mkdir(parents=True, exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, str(ROOT / "manage.py")]
        self.env = os.environ | {
            "PYTHONPATH": str(ROOT),
            "TOPONYMIST_HOME": str(home),
            "TOPONYMIST_URL": self.url,
            "TOPONYMIST_TILES": "off",
            "TOPONYMIST_NOMINATIM": "",
            "TOPONYMIST_FILES": "",
            "DATABASE_URL": "",
            "CELERY_BROKER_URL": os.environ.get("TEST_CELERY_BROKER_URL", ""),
            # No weights unless a test asks for them, so that no test downloads or trains by accident.
            **({} if weights else {"HF_HOME": str(self.home / "no-weights"), "HF_HUB_OFFLINE": "1"}),
            **env,
        }
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # Only the tests' own process needs it.

    def run(self, *args, check=True):
        done = subprocess.run([*self.command, *map(str, args)], env=self.env, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *args):
        return json.loads(self.run(*args, "--json").stdout)

    def sql(self, statement):
        """The rows of one statement, sent straight to the database."""
        url = self.env["DATABASE_URL"]
        file = self.home / "toponymist.sqlite3"
        connection = psycopg2.connect(url) if url.startswith("postgres") else sqlite3.connect(file, timeout=60)
        with contextlib.closing(connection), connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def client(self, token):
        return httpx.Client(base_url=self.url, headers={"Authorization": f"Token {token}"}, timeout=60)

    def healthy(self):
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", timeout=90).status_code == 200

    @property
    def output(self):
        return (self.home / "output.log").read_text()

    @contextlib.contextmanager
    def start(self, *args):
        with (self.home / "output.log").open("a") as log:
            process = subprocess.Popen([*self.command, *map(str, args)], env=self.env, stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.terminate()
            process.wait(30)

    @contextlib.contextmanager
    def serve(self, *options):
        with self.start("serve", "--port", self.port, *options) as process:
            wait_for(lambda: process.poll() is not None or self.healthy(), 300)
            assert process.poll() is None, self.output
            yield process
