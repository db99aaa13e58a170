"""What every `toponymist` command shares."""

import json
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Project


def prepare_database() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def project_named(slug: str) -> Project:
    try:
        return Project.objects.get(slug=slug)
    except Project.DoesNotExist:
        known = ", ".join(Project.objects.values_list("slug", flat=True)) or "none yet"
        raise CommandError(f"There is no project {slug!r} in {settings.HOME}. Projects: {known}.") from None


class Command(BaseCommand):
    """Prepares the database, offers `--json`, and turns refused input into one line and exit status 1."""

    requires_system_checks = ()
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.as_json = options.get("json", False)
        prepare_database()
        try:
            return super().execute(*args, **options)
        except (ValidationError, Conflict) as error:
            raise CommandError(in_words(error)) from error
        except OSError as error:
            raise CommandError(str(error)) from error

    def reply(self, result: dict[str, Any], text: str) -> None:
        self.stdout.write(json.dumps(result, allow_nan=False) if self.as_json else text)
