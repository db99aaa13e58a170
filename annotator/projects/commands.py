"""What every `toponymist` command shares."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from annotator.outages import describe, outage
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Project

# Any number will do, so long as every machine asks PostgreSQL for the same lock.
_SETTING_UP = 0x746F706F


@contextlib.contextmanager
def setting_up() -> Iterator[None]:
    """One process at a time, of all that share the database."""
    if connection.vendor == "sqlite":
        with FileLock(f"{connection.settings_dict['NAME']}.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_SETTING_UP])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_SETTING_UP])


def prepare_database() -> None:
    executor = MigrationExecutor(connection)
    refuse_later_version(executor.loader, executor.loader.applied_migrations, "The database")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        # `migrate` plans afresh, so whoever waited for the lock finds nothing left to do.
        with setting_up():
            call_command("migrate", verbosity=0, skip_checks=True)


def refuse_later_version(loader: MigrationLoader, applied: Iterable[tuple[str, str]], what: str) -> None:
    known = set(loader.disk_migrations)
    for migration in loader.disk_migrations.values():
        known.update(migration.replaces)
    if unknown := set(applied) - known:
        raise ValidationError(
            f"{what} was written by a later version of Toponymist, with the migration {'.'.join(min(unknown))}. "
            "Install that version."
        )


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
        try:
            self.prepare()
            return super().execute(*args, **options)
        except (ValidationError, Conflict) as error:
            raise CommandError(in_words(error)) from error
        except OSError as error:
            raise CommandError(str(error)) from error
        except Error as error:
            if why := outage(error):
                raise CommandError(f"{why} {describe(error)}") from error
            raise

    def prepare(self) -> None:
        prepare_database()

    def reply(self, result: dict[str, Any], text: str) -> None:
        self.stdout.write(json.dumps(result, allow_nan=False) if self.as_json else text)
