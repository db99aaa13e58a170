import os
from typing import Any

from django.core.files.storage import FileSystemStorage

from annotator.outages import DISK_FULL, outage


class Storage(FileSystemStorage):
    def _save(self, name: str, content: Any) -> str:
        """On the disk before a row names it. Half a file is not left to keep a full disk full."""
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            with self.open(name) as saved:
                os.fsync(saved.fileno())
        except OSError as error:
            if outage(error) == DISK_FULL:
                self.delete(name)
            raise
        return name
