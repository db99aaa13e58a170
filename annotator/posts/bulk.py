"""Inserting many rows several times faster than `bulk_create`, which spends its time on model instances."""

import itertools
from collections.abc import Sequence
from typing import Any

from django.db import connection, models

_ROWS = 250


def insert_like(template: models.Model, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert copies of an unsaved instance that differ in the named fields, whose values are ready for the database."""
    meta, quote = template._meta, connection.ops.quote_name
    fields = {field.attname: field for field in meta.concrete_fields if field is not meta.auto_field}
    varying = [fields.pop(name) for name in names]
    same = [field.get_db_prep_save(field.pre_save(template, add=True), connection) for field in fields.values()]
    columns = [quote(str(field.column)) for field in (*varying, *fields.values())]
    one = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS):
            some = rows[start : start + _ROWS]
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES {', '.join([one] * len(some))}",
                list(itertools.chain.from_iterable((*row, *same) for row in some)),
            )
