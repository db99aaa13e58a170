"""A release's files while they are being written."""

import contextlib
import hashlib
import io
import tempfile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.releases.models import Release


class Draft(contextlib.ExitStack):
    """The files have no name on disk, so a killed job leaves none behind."""

    def __init__(self) -> None:
        super().__init__()
        self._files: dict[tuple[str, str], io.TextIOWrapper] = {}

    def file(self, edition: str, name: str) -> io.TextIOWrapper:
        # Not the system's temporary folder, which may be held in memory.
        raw = self.enter_context(tempfile.TemporaryFile(dir=settings.HOME, buffering=0))  # noqa: SIM115
        writer = io.TextIOWrapper(io.BufferedWriter(raw, 1 << 18), "utf-8", newline="")
        self._files[edition, name] = writer
        return self.enter_context(writer)

    def store(self, release: Release, edition: str) -> None:
        """Move the edition's files so far into storage, and list them in `release.files`."""
        for name in sorted(name for each, name in self._files if each == edition):
            with self._files.pop((edition, name)) as writer, open(writer.fileno(), "rb", closefd=False) as written:
                writer.flush()
                written.seek(0)
                checksum = hashlib.file_digest(written, "sha256").hexdigest()
                release.files.setdefault(edition, {})[name] = {"bytes": written.tell(), "sha256": checksum}
                default_storage.save(release.path(edition, name), File(written, name))
