"""Reading several models from one plain SQL statement.

The ORM takes ten times as long to build a wide join as the database takes to run it. So the two that every submit makes
are written by hand. Anything else should use `select_related`.
"""

from collections.abc import Sequence
from datetime import UTC
from typing import Any

from django.db import connection, models


class JoinedRows:
    """`tables` maps each alias in `from_clause` to its model."""

    def __init__(self, from_clause: str, **tables: type[models.Model]) -> None:
        self.tables = tables
        columns = []
        for alias, model in tables.items():
            columns += [f'{alias}."{field.column}"' for field in model._meta.concrete_fields]
        self.select = f"SELECT {', '.join(columns)} FROM {from_clause}"

    def fetch(self, where: str, params: Sequence[Any]) -> list[dict[str, Any]]:
        """Each row as its instances, by alias. An outer join that found nothing gives None."""
        with connection.cursor() as cursor:
            cursor.execute(f"{self.select} WHERE {where}", params)
            rows = cursor.fetchall()
        # Rows of a join repeat their parents, and each should be one object.
        instances: dict[tuple[str, Any], models.Model | None] = {}
        return [self._split(row, instances) for row in rows]

    def _split(self, row: Sequence[Any], instances: dict[tuple[str, Any], models.Model | None]) -> dict[str, Any]:
        found = {}
        start = 0
        for alias, model in self.tables.items():
            end = start + len(model._meta.concrete_fields)
            primary_key = row[start]
            if (alias, primary_key) not in instances:
                instances[alias, primary_key] = None if primary_key is None else _instance(model, row[start:end])
            found[alias] = instances[alias, primary_key]
            start = end
        return found


def _instance(model: type[models.Model], columns: Sequence[Any]) -> models.Model:
    fields = model._meta.concrete_fields
    values = []
    for field, value in zip(fields, columns, strict=True):
        if isinstance(field, models.JSONField):
            value = field.from_db_value(value, None, connection)  # type: ignore[arg-type]
        elif isinstance(field, models.DateTimeField) and value is not None and value.tzinfo is None:
            # SQLite stores times in UTC, without saying so.
            value = value.replace(tzinfo=UTC)
        values.append(value)
    return model.from_db(connection.alias, [field.attname for field in fields], values)
