"""One zip of the database at one moment and of the stored files, made while people work."""

import contextlib
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotator.database import begin_snapshot
from annotator.operations import tables
from annotator.projects.commands import refuse_later_version
from modelserver.progress import Progress

FORMAT = 1
MANIFEST = "toponymist-backup.json"
MAX_ATTEMPTS = 5
Manifest = dict[str, Any]


class _FileDeleted(Exception):
    """A job deleted a stored file, which our snapshot of the database may still refer to."""


def back_up(path: Path, progress: Progress) -> Manifest:
    """The archive appears at `path` only once it is whole and on the disk."""
    if path.exists():
        raise ValidationError(f"{path} exists already. Give a new name, or a folder.")
    check_outside_storage(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(MAX_ATTEMPTS):
        with contextlib.suppress(_FileDeleted), _atomic_archive(path) as archive:
            return _write(archive, progress)
    raise ValidationError("Stored files were deleted faster than they could be copied. Try again when fewer jobs run.")


def summary(manifest: Manifest) -> tuple[dict[str, Any], str]:
    """What the archive holds, for `--json` and in words."""
    rows = {name: table["rows"] for name, table in manifest["tables"].items()}
    counts = {"projects": rows["projects_project"], "posts": rows["posts_post"], "files": len(manifest["files"])}
    phrases = []
    for plural, count in counts.items():
        noun = plural.removesuffix("s") if count == 1 else plural
        phrases.append(f"{count:,} {noun}")
    result = counts | {"rows": sum(rows.values()), "created_at": manifest["created_at"]}
    return result, ", ".join(phrases)


def check_outside_storage(path: Path) -> None:
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise ValidationError(f"Keep backups outside {settings.MEDIA_ROOT}: a restore replaces all that is there.")


def stored_files() -> dict[str, os.stat_result]:
    root = Path(settings.MEDIA_ROOT)
    files = {}
    for folder, _subfolders, file_names in os.walk(root, onerror=_raise_unless_missing):
        for file_name in file_names:
            path = Path(folder, file_name)
            name = path.relative_to(root).as_posix()
            # A name at the top that starts with a dot is a lock, or a restore's scratch folder.
            if name.startswith("."):
                continue
            with contextlib.suppress(FileNotFoundError):
                files[name] = path.stat()
    return files


def _raise_unless_missing(error: OSError) -> None:
    """A folder that cannot be read must not be left out in silence.

    A volume's own `lost+found` is not ours.
    """
    if not isinstance(error, FileNotFoundError) and Path(error.filename).name != "lost+found":
        raise error


def _write(archive: zipfile.ZipFile, progress: Progress) -> Manifest:
    # A row is written after its file and deleted before it. So listing the files both before and
    # after the snapshot starts finds every file that a row names.
    files = stored_files()
    with _database_snapshot():
        loader = MigrationLoader(connection)
        files |= stored_files()
        refuse_later_version(loader, loader.applied_migrations, "The database")
        manifest: Manifest = {
            "format": FORMAT,
            "created_at": timezone.now().isoformat(timespec="seconds"),
            "migrations": sorted(loader.applied_migrations),
            # The newest first, as they are the likeliest to go.
            "files": sorted(files, key=lambda name: -files[name].st_mtime),
            "tables": {},
        }
        progress(0, 0, f"Copying {len(files):,} stored files")
        for name in manifest["files"]:
            _add_file(archive, name)
        progress(0, 0, "Copying the database")
        for name, table in _tables_to_copy(loader).items():
            manifest["tables"][name] = _add_table(archive, name, table)
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _tables_to_copy(loader: MigrationLoader) -> dict[str, tables.Table]:
    """While a model moves between apps, the migrations describe only some of its table's columns."""
    found = tables.models_after(loader, loader.applied_migrations)
    is_current = all(node in loader.applied_migrations for node in loader.graph.leaf_nodes())
    if not is_current and any(map(tables.has_unknown_columns, found.values())):
        raise ValidationError("An upgrade of the database was cut short. Finish it with `toponymist migrate` first.")
    return found


def _add_table(archive: zipfile.ZipFile, name: str, table: tables.Table) -> dict[str, Any]:
    """Returns the table's entry in the manifest."""
    rows = 0
    with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as entry:
        for line in tables.dump(table):
            entry.write(line)
            rows += 1
    return {"columns": list(tables.columns(table)), "rows": rows, "last_id": tables.last_id(table)}


def _add_file(archive: zipfile.ZipFile, name: str) -> None:
    path = Path(settings.MEDIA_ROOT, name)
    try:
        with path.open("rb") as file, archive.open(f"files/{name}", "w", force_zip64=True) as entry:
            shutil.copyfileobj(file, entry)
    except FileNotFoundError:
        raise _FileDeleted from None


@contextlib.contextmanager
def _database_snapshot() -> Iterator[None]:
    begin_snapshot(connection)
    try:
        yield
    finally:
        connection.close()


@contextlib.contextmanager
def _atomic_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Write to a temporary file, which only its owner can read, and rename that once it is whole."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            file.flush()
            os.fsync(descriptor)
        Path(temporary).rename(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
