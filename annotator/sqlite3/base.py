"""Django's SQLite backend, with transactions that queue for the write lock.

SQLite's own writers sleep and try again, so under load the lock lies idle and some wait far longer than others.
"""

import fcntl
from pathlib import Path
from typing import IO

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    _turn: IO[str] | None = None

    def _start_transaction_under_autocommit(self) -> None:
        self._turn = Path(f"{self.settings_dict['NAME']}-turn").open("a")  # noqa: SIM115  (closed as it ends)
        try:
            fcntl.flock(self._turn, fcntl.LOCK_EX)
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        """Django calls this after every commit and rollback of an outermost block."""
        self._end_turn()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._turn:
            self._turn.close()
            self._turn = None
