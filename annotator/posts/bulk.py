"""Bulk lookups and inserts. The ORM's work on each value would be most of an import's time."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import connection, models
from django.db.models.expressions import RawSQL

from modelserver.slicing import slices

ROWS_PER_INSERT = 250


def among(values: Collection[int] | Collection[str]) -> Any:
    """For an `__in` lookup with many values, which the ORM would otherwise prepare one by one."""
    if not values:
        return []
    return RawSQL(_placeholders(len(values)), list(values))


def insert_like(template: models.Model, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert copies of an unsaved instance that differ in the named fields.

    Each row holds those fields' values, as the database takes them.
    """
    meta = template._meta
    fields = {field.attname: field for field in meta.concrete_fields if field is not meta.auto_field}
    varying_fields = [fields[name] for name in names]
    shared_fields = [field for name, field in fields.items() if name not in names]
    shared_values = []
    for field in shared_fields:
        value = field.pre_save(template, add=True)
        shared_values.append(field.get_db_prep_save(value, connection))

    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in varying_fields + shared_fields]
    insert = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES "
    row_placeholder = f"({_placeholders(len(columns))})"
    with connection.cursor() as cursor:
        for statement_rows in slices(rows, ROWS_PER_INSERT):
            values: list[Any] = []
            for row in statement_rows:
                values += row
                values += shared_values
            cursor.execute(insert + ", ".join([row_placeholder] * len(statement_rows)), values)


def _placeholders(count: int) -> str:
    return ", ".join(["%s"] * count)
