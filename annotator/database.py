"""Two things that the ORM has no call for."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet


def has_more_than(rows: QuerySet[Any], count: int) -> bool:
    """Reads no further than that."""
    return rows[count:].exists()


def begin_snapshot(connection: BaseDatabaseWrapper) -> None:
    """Until the connection is closed, its queries see the database as it is now, while others go on writing.

    `transaction.atomic` will not do. It takes SQLite's write lock, and in PostgreSQL it sees each later commit.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN")
        else:
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
