import json
import os
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connection

from annotator.gazetteer.offline import offline_index
from annotator.jobs.worker import TOPONYMIST
from annotator.projects import commands
from annotator.projects.tokens import LAST_ADDRESS, site_url
from annotator.site.first_run import set_up


class Command(commands.Command):
    help = "Run the web server and a worker, until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--web-workers", type=int, default=min(4, os.cpu_count() or 1), metavar="N")
        parser.add_argument("--no-demo", action="store_true", help="do not make the demo project on the first run")
        parser.add_argument("--no-worker", action="store_true", help="the web server alone")

    def handle(self, host: str, port: int, **options: Any) -> None:
        listener = _listen(host, port)
        LAST_ADDRESS.write_text(f"http://127.0.0.1:{listener.getsockname()[1]}")
        offline_index()
        # Several web machines may start for the first time at once.
        with commands.setting_up():
            sign_in_paths = set_up(demo=not options["no_demo"])
        self.announce(sign_in_paths)
        connection.close()

        children = [_gunicorn_command(listener, options["web_workers"])]
        if not options["no_worker"]:
            children.append([*TOPONYMIST, "worker"])
        # The supervisor needs no Django, so this process gives that memory back by becoming it.
        listener.set_inheritable(True)
        supervisor = [sys.executable, "-P", "-m", "annotator.site.supervisor"]
        os.execv(sys.executable, [*supervisor, json.dumps(children), str(listener.fileno())])

    def announce(self, sign_in_paths: dict[str, str]) -> None:
        links = {who: site_url() + path for who, path in sign_in_paths.items()}
        lines = [f"\nToponymist is at {site_url()} and keeps its data in {settings.HOME}. Ctrl-C stops it."]
        for who, url in links.items():
            lines.append(f"\nSign in as {who} (the link works once):\n  {url}")
        self.reply({"url": site_url(), "sign_in_urls": list(links.values())}, "\n".join(lines) + "\n")
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    """We hold the port ourselves, so that a taken one is reported at once, and a restart of gunicorn drops nothing."""
    try:
        return socket.create_server((host, port), backlog=1024)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error


def _gunicorn_command(listener: socket.socket, workers: int) -> list[str]:
    gunicorn = [sys.executable, "-P", "-m", "gunicorn", "annotator.wsgi", "--config", "python:annotator.site.gunicorn"]
    return [*gunicorn, "--bind", f"fd://{listener.fileno()}", "--workers", str(workers)]
