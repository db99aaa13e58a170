"""A release's files while they are being written."""

import contextlib
import hashlib
import io
import tempfile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.releases.models import Release

BUFFER_BYTES = 2**18


class Draft(contextlib.ExitStack):
    """The files have no name on disk, so a killed job leaves none behind."""

    def __init__(self) -> None:
        super().__init__()
        self._files: dict[tuple[str, str], io.BufferedRandom] = {}

    def file(self, edition: str, name: str) -> io.BufferedRandom:
        # The system's temporary folder is not used, since it may be held in memory.
        raw = tempfile.TemporaryFile(dir=settings.HOME, buffering=0)  # noqa: SIM115
        file = io.BufferedRandom(raw, BUFFER_BYTES)
        self._files[edition, name] = file
        return self.enter_context(file)

    def store(self, release: Release, edition: str) -> None:
        """Move the edition's files so far into storage, and list them in `release.files`."""
        names = [name for file_edition, name in self._files if file_edition == edition]
        for name in sorted(names):
            with self._files.pop((edition, name)) as written:
                written.seek(0)
                checksum = hashlib.file_digest(written, "sha256").hexdigest()
                release.files.setdefault(edition, {})[name] = {"bytes": written.tell(), "sha256": checksum}
                default_storage.save(release.path(edition, name), File(written, name))
