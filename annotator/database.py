"""What the ORM has no call for."""

from typing import Any

from django.db import connection as default_connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model, QuerySet


def has_more_than(rows: QuerySet[Any], count: int) -> bool:
    """Reads no further than that."""
    return rows[count:].exists()


def lock_row(model: type[Model], pk: int) -> None:
    """Lock a row until the transaction ends, without reading it."""
    # SQLite has no row locks. Its transactions hold the one write lock from their start.
    if default_connection.features.has_select_for_update:
        list(model._base_manager.select_for_update(no_key=True).filter(pk=pk).order_by().values_list("pk"))


def begin_snapshot(connection: BaseDatabaseWrapper) -> None:
    """Until the connection is closed, its queries see the database as it is now, while others go on writing.

    `transaction.atomic` will not do. It takes SQLite's write lock, and in PostgreSQL it sees each later commit.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN")
        else:
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
