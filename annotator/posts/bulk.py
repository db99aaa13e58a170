"""Two ways round the ORM's cost for each value, which is most of an import's time."""

import itertools
from collections.abc import Collection, Sequence
from typing import Any

from django.db import connection, models
from django.db.models.expressions import RawSQL

from modelserver.slicing import slices

_ROWS = 250


def among(values: Collection[int] | Collection[str]) -> Any:
    """The right side of an `__in`."""
    return RawSQL(", ".join(["%s"] * len(values)), list(values)) if values else []


def insert_like(template: models.Model, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert copies of an unsaved instance that differ in the named fields, whose values are ready for the database."""
    meta, quote = template._meta, connection.ops.quote_name
    fields = {field.attname: field for field in meta.concrete_fields if field is not meta.auto_field}
    varying = [fields.pop(name) for name in names]
    same = [field.get_db_prep_save(field.pre_save(template, add=True), connection) for field in fields.values()]
    columns = [quote(str(field.column)) for field in (*varying, *fields.values())]
    one = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for some in slices(rows, _ROWS):
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES {', '.join([one] * len(some))}",
                list(itertools.chain.from_iterable((*row, *same) for row in some)),
            )
