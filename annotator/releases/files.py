"""Handing out a release's stored files, and deleting those that belong to no release."""

import contextlib
import hashlib
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage

from annotator.releases.models import FULL, Release

_CHUNK_BYTES = 2**20
# A zip entry's attributes for a regular file with the mode rw-r--r--.
_FILE_ATTRIBUTES = 0o100644 << 16
_UNFINISHED = ".toponymist-part"


def check_folder(folder: Path, release: Release | None, edition: str = FULL) -> None:
    """Refuse a folder that holds anything but this release's files, as they were written."""
    if not folder.exists():
        return
    listed = release.files[edition] if release else {}
    for path in folder.iterdir():
        is_released_file = path.name in listed and _checksum(path) == listed[path.name]["sha256"]
        if not is_released_file and path.name != _UNFINISHED:
            raise ValidationError(f"{folder} holds something else ({path.name}). Give a new or empty folder.")


def copy_to(release: Release, folder: Path, edition: str = FULL) -> None:
    """The manifest comes last, so a folder that has one is whole. An interrupted copy can be run again."""
    check_folder(folder, release, edition)
    folder.mkdir(parents=True, exist_ok=True)
    for name in sorted(release.files[edition], key=lambda name: name == "manifest.json"):
        if not (folder / name).exists():
            with (folder / _UNFINISHED).open("wb") as copy:
                copy.writelines(read(release, edition, name))
            (folder / _UNFINISHED).rename(folder / name)


def read(release: Release, edition: str, name: str) -> Iterator[bytes]:
    checksum = hashlib.sha256()
    with default_storage.open(release.path(edition, name)) as stored:
        for chunk in stored.chunks(_CHUNK_BYTES):
            checksum.update(chunk)
            yield chunk
    if checksum.hexdigest() != release.files[edition][name]["sha256"]:
        raise OSError(f"{release.path(edition, name)} has been changed in storage. Restore it from a backup.")


def zipped(release: Release, edition: str) -> Iterator[bytes]:
    """A zip, made as it is sent. Every entry has the same date and mode, so its bytes never change."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, listed in sorted(release.files[edition].items()):
            entry = zipfile.ZipInfo(name)
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.file_size = listed["bytes"]
            entry.external_attr = _FILE_ATTRIBUTES
            with archive.open(entry, "w") as packed:
                for chunk in read(release, edition, name):
                    packed.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


def remove_unlisted(project_id: int) -> None:
    """Delete what a killed job, or a deleted project, left in storage."""
    listed = set(Release.objects.filter(project=project_id).values_list("folder", flat=True))
    root = f"releases/{project_id}"
    with contextlib.suppress(FileNotFoundError):
        folders, _ = default_storage.listdir(root)
        for name in folders:
            if f"{root}/{name}" not in listed:
                _remove(f"{root}/{name}")


def _remove(folder: str) -> None:
    folders, files = default_storage.listdir(folder)
    for name in folders:
        _remove(f"{folder}/{name}")
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)


def _checksum(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Pipe(io.RawIOBase):
    """Holds what is written until it is drained. It cannot seek, so zipfile never goes back to what has been sent."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, chunk: Any) -> int:
        self._chunks.append(chunk)
        return len(chunk)

    def drain(self) -> bytes:
        written = b"".join(self._chunks)
        self._chunks.clear()
        return written
