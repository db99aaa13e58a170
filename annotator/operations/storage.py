import os
from typing import Any

from django.core.files.storage import FileSystemStorage

from annotator.outages import DISK_FULL, outage


class Storage(FileSystemStorage):
    def _save(self, name: str, content: Any) -> str:
        """Flush the file to the disk before a row can name it.

        If the disk fills, delete the partial file.
        """
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            with self.open(name) as saved:
                os.fsync(saved.fileno())
        except OSError as error:
            if outage(error) == DISK_FULL:
                self.delete(name)
            raise
        return name
