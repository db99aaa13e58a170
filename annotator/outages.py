"""Telling a full disk or an absent database from a fault of ours, and naming an error without its data."""

import errno
import os
from collections.abc import Iterator

from django.db import Error, InterfaceError

DISK_FULL = "The disk is full."
NO_DATABASE = "The database is not answering."
_DISK_FULL_CODES = ("ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100")
_SQLITE_UNAVAILABLE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_PROTOCOL")
# Classes of SQLSTATE: connection lost, transaction rolled back, out of resources, shutting down,
# I/O error.
_POSTGRES_UNAVAILABLE = ("08", "40", "53", "57", "58")


def outage(error: BaseException | None) -> str | None:
    """DISK_FULL or NO_DATABASE, if that is what lies behind the error."""
    for cause in causes(error):
        code = _code(cause)
        if code in _DISK_FULL_CODES:
            return DISK_FULL
        if code.startswith(_SQLITE_UNAVAILABLE + _POSTGRES_UNAVAILABLE):
            return NO_DATABASE
        if isinstance(cause, InterfaceError) or _is_connection_failure(cause):
            return NO_DATABASE
    return None


def describe(error: BaseException) -> str:
    """For logs. An error's own message is left out, as it may quote a post, a token or a whole row."""
    name = type(error).__name__
    if isinstance(error, Error):
        error = error.__cause__ or error
    facts = []
    if _is_connection_failure(error) or hasattr(error, "sqlite_errorname"):
        # These messages name only servers, tables and columns.
        facts = [str(error).partition("\n")[0]]
    elif diagnostics := getattr(error, "diag", None):
        facts = [type(error).__name__, diagnostics.table_name, diagnostics.column_name, diagnostics.constraint_name]
    elif isinstance(error, OSError) and error.errno:
        facts = [os.strerror(error.errno)]
    return ": ".join(filter(None, dict.fromkeys([name, *facts])))


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _code(error: BaseException) -> str:
    if isinstance(error, OSError):
        return errno.errorcode.get(error.errno or 0, "")
    return getattr(error, "sqlite_errorname", None) or getattr(error, "pgcode", None) or ""


def _is_connection_failure(error: BaseException) -> bool:
    """psycopg2's error when no server answered it."""
    return getattr(error, "pgcode", "") is None and type(error).__name__ in ("OperationalError", "DatabaseError")
