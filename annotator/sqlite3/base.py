"""Django's SQLite backend, with transactions that queue for the write lock.

SQLite's own writers sleep and try again, so under load the lock lies idle and some wait far longer
than others.
"""

import fcntl
from pathlib import Path
from typing import IO

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    _lock_file: IO[str] | None = None

    def _start_transaction_under_autocommit(self) -> None:
        self._lock_file = Path(f"{self.settings_dict['NAME']}-turn").open("a")  # noqa: SIM115  (closed as it ends)
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX)
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release_lock()
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        """Django calls this after every commit and rollback of an outermost block."""
        self._release_lock()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._release_lock()

    def _release_lock(self) -> None:
        if self._lock_file:
            self._lock_file.close()
            self._lock_file = None
