"""Putting a backup in place of an installation's data, in one transaction."""

import json
import os
import shutil
import zipfile
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.utils import validate_file_name
from django.core.management import call_command
from django.db import DataError, IntegrityError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from annotator.jobs.models import HEARTBEAT_CUTOFF, Job
from annotator.operations import tables
from annotator.operations.backup import FORMAT, MANIFEST, Manifest, check_outside_storage, stored_files
from annotator.outages import describe
from annotator.projects.commands import refuse_later_version, setting_up
from annotator.projects.models import Project, User
from modelserver.progress import Progress

_DEADLOCK = "40P01"


def restore(path: Path, replace: bool, progress: Progress) -> Manifest:
    check_outside_storage(path)
    progress(0, 0, "Checking the archive")
    manifest = _read_manifest(path)
    scratch = Path(settings.MEDIA_ROOT, ".restoring")
    with setting_up(), zipfile.ZipFile(path) as archive:
        _check_may_overwrite(archive, replace)
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            progress(0, 0, f"Unpacking {len(manifest['files']):,} stored files")
            for name in manifest["files"]:
                _unpack(archive, name, scratch / name)
            # SQLite alters tables only with its foreign keys off, and cannot switch them inside a
            # transaction.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _lock_all_tables()
                # Check again, now that nobody can add anything.
                _check_may_overwrite(archive, replace)
                obsolete = stored_files().keys() - set(manifest["files"])
                progress(0, 0, "Loading the database")
                _replace_database(archive, manifest)
            _move_files_into_place(scratch, manifest["files"], obsolete)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return manifest


def _read_manifest(path: Path) -> Manifest:
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] == FORMAT:
                _check_contents(archive, manifest)
        except Exception as error:
            # zipfile raises half a dozen kinds of error, depending on which byte is wrong.
            raise ValidationError(f"{path} is damaged, or is not a Toponymist backup. Nothing was changed.") from error
    if manifest["format"] != FORMAT:
        raise ValidationError(f"{path} was written by a later version of Toponymist. Install that version.")
    manifest["migrations"] = set(map(tuple, manifest["migrations"]))
    refuse_later_version(MigrationLoader(None), manifest["migrations"], str(path))
    return manifest


def _check_contents(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    expected = [MANIFEST]
    expected += [f"files/{name}" for name in manifest["files"]]
    expected += [f"tables/{name}.jsonl" for name in manifest["tables"]]
    if archive.testzip() or sorted(expected) != sorted(archive.namelist()):
        raise zipfile.BadZipFile
    for name in manifest["files"]:
        validate_file_name(name, allow_relative_path=True)


def _check_may_overwrite(archive: zipfile.ZipFile, replace: bool) -> None:
    if not replace and _has_data_to_lose(archive):
        raise ValidationError(
            "This installation has data of its own. Back that up, then add --replace to overwrite it."
        )
    if job := Job.objects.filter(state=Job.State.RUNNING, beat_at__gt=HEARTBEAT_CUTOFF).first():
        raise ValidationError(f"Job {job.pk} ({job.kind}) is running. Let it end, cancel it, or stop the workers.")


def _has_data_to_lose(archive: zipfile.ZipFile) -> bool:
    if Project.objects.exists() or User.objects.exists():
        return True
    # Files that the archive has too are no loss: that is how a home moves from SQLite to
    # PostgreSQL.
    archived = {(entry.filename, entry.file_size) for entry in archive.infolist()}
    for name, stat in stored_files().items():
        if name != "secret_key" and (f"files/{name}", stat.st_size) not in archived:
            return True
    return False


def _unpack(archive: zipfile.ZipFile, name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600 if name == "secret_key" else 0o644)
    with archive.open(f"files/{name}") as entry, path.open("wb") as file:
        shutil.copyfileobj(entry, file)
        file.flush()
        os.fsync(file)


def _current_tables() -> dict[str, tables.Table]:
    loader = MigrationLoader(None)
    return tables.models_after(loader, loader.graph.nodes)


def _lock_all_tables() -> None:
    """In SQLite the transaction has locked them already.

    In PostgreSQL a request may hold one table and wait for another, so a deadlock is retried.
    """
    names = tables.quoted(*_current_tables())
    while True:
        try:
            with transaction.atomic():
                return _in_postgres(f"LOCK TABLE {names}")
        except OperationalError as error:
            if getattr(error.__cause__, "pgcode", None) != _DEADLOCK:
                raise


def _replace_database(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    """Build the tables as they were when the archive was made, fill them, and upgrade them as any database is."""
    # No id is given out twice, or a page left open would send its answer to some other post.
    last_ids = {name: tables.last_id(table) for name, table in _current_tables().items()}
    with connection.cursor() as cursor:
        for name in [*last_ids, "django_migrations"]:
            cursor.execute(connection.SchemaEditorClass.sql_delete_table % {"table": tables.quoted(name)})
    executor = MigrationExecutor(connection)
    plan = []
    for migration, backwards in executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if (migration.app_label, migration.name) in manifest["migrations"]:
            plan.append((migration, backwards))
    executor.migrate([], plan)

    # Tables are loaded in any order, but a constraint that a migration just added is checked at
    # once.
    _in_postgres("SET CONSTRAINTS ALL DEFERRED")
    for name, table in tables.models_after(executor.loader, manifest["migrations"]).items():
        description = manifest["tables"][name]
        with archive.open(f"tables/{name}.jsonl") as lines:
            try:
                tables.load(table, description["columns"], lines)
            except (DataError, IntegrityError, ValueError) as error:
                raise ValidationError(
                    f"A row of {name} was refused ({describe(error)}). Nothing was changed."
                ) from error
        tables.set_last_id(table, description["last_id"])
    connection.check_constraints()
    # Later migrations change rows and then their tables, which PostgreSQL refuses while checks are pending.
    _in_postgres("SET CONSTRAINTS ALL IMMEDIATE")
    call_command("migrate", verbosity=0, skip_checks=True)
    for name, table in _current_tables().items():
        tables.set_last_id(table, max(tables.last_id(table), last_ids[name]))
    # Without this, PostgreSQL would plan its first queries as if every table were empty.
    _in_postgres(f"ANALYZE {tables.quoted(*_current_tables())}")


def _in_postgres(statement: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(statement)


def _move_files_into_place(scratch: Path, names: list[str], obsolete: set[str]) -> None:
    root = Path(settings.MEDIA_ROOT)
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).replace(root / name)
    for name in obsolete - {"secret_key"}:
        (root / name).unlink(missing_ok=True)
