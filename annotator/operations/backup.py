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
TRIES = 5
Manifest = dict[str, Any]


class _FileWent(Exception):
    """A job deleted a stored file, which our moment of the database may still need."""


def back_up(path: Path, progress: Progress) -> Manifest:
    """The archive appears at `path` only once it is whole and on the disk."""
    if path.exists():
        raise ValidationError(f"{path} exists already. Give a new name, or a folder.")
    check_outside_storage(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(TRIES):
        with contextlib.suppress(_FileWent), _whole_or_absent(path) as archive:
            return _write(archive, progress)
    raise ValidationError("Stored files were deleted faster than they could be copied. Try again when fewer jobs run.")


def summary(manifest: Manifest) -> tuple[dict[str, Any], str]:
    rows = {name: table["rows"] for name, table in manifest["tables"].items()}
    held = {"projects": rows["projects_project"], "posts": rows["posts_post"], "files": len(manifest["files"])}
    in_words = ", ".join(f"{count:,} {what if count != 1 else what[:-1]}" for what, count in held.items())
    return held | {"rows": sum(rows.values()), "created_at": manifest["created_at"]}, in_words


def check_outside_storage(path: Path) -> None:
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise ValidationError(f"Keep backups outside {settings.MEDIA_ROOT}: a restore replaces all that is there.")


def stored_files() -> dict[str, os.stat_result]:
    """A name at the top that starts with a dot is a lock, or a restore's scratch folder."""
    root, found = Path(settings.MEDIA_ROOT), {}
    for folder, _, names in os.walk(root, onerror=_unless_gone):
        for path in (Path(folder, name) for name in names):
            if not (name := path.relative_to(root).as_posix()).startswith("."):
                with contextlib.suppress(FileNotFoundError):
                    found[name] = path.stat()
    return found


def _unless_gone(error: OSError) -> None:
    """A folder that cannot be read must not be left out in silence. A volume's own `lost+found` is not ours."""
    if not isinstance(error, FileNotFoundError) and Path(error.filename).name != "lost+found":
        raise error


def _write(archive: zipfile.ZipFile, progress: Progress) -> Manifest:
    # A row is written after its file and deleted before it, so these two lists hold every file that a row names.
    files = stored_files()
    with _one_moment():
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
        for name, table in tables.tables_after(loader, loader.applied_migrations).items():
            rows = 0
            with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as entry:
                for line in tables.dump(table):
                    entry.write(line)
                    rows += 1
            manifest["tables"][name] = {
                "columns": [*tables.columns(table)],
                "rows": rows,
                "last_id": tables.last_id(table),
            }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _add_file(archive: zipfile.ZipFile, name: str) -> None:
    path = Path(settings.MEDIA_ROOT, name)
    try:
        with path.open("rb") as file, archive.open(f"files/{name}", "w", force_zip64=True) as entry:
            shutil.copyfileobj(file, entry)
    except FileNotFoundError:
        raise _FileWent from None


@contextlib.contextmanager
def _one_moment() -> Iterator[None]:
    begin_snapshot(connection)
    try:
        yield
    finally:
        connection.close()


@contextlib.contextmanager
def _whole_or_absent(path: Path) -> Iterator[zipfile.ZipFile]:
    descriptor, part = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")  # its owner's alone
    try:
        with os.fdopen(descriptor, "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            file.flush()
            os.fsync(descriptor)
        Path(part).rename(path)
    finally:
        Path(part).unlink(missing_ok=True)
