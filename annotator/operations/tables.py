"""Tables as lines of JSON, which read the same from SQLite and PostgreSQL."""

import base64
import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from modelserver.slicing import slices

Table = type[models.Model]
ROWS_AT_ONCE = 500
# JSON holds these as the database takes them. A JSONField travels as its text.
_PLAIN_FIELDS = (
    models.IntegerField,
    models.FloatField,
    models.BooleanField,
    models.CharField,
    models.TextField,
    models.JSONField,
)


def models_after(loader: MigrationLoader, applied: Collection[tuple[str, str]]) -> dict[str, Table]:
    """The models as these migrations left them, which need not be as they are in this version."""
    nodes: Any = [node for node in loader.graph.nodes if node in applied]
    all_models = loader.graph.make_state(nodes).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in all_models if not model._meta.proxy}


def columns(table: Table) -> dict[str, Any]:
    return {str(field.column): field for field in table._meta.local_concrete_fields}


def has_unknown_columns(table: Table) -> bool:
    with connection.cursor() as cursor:
        described = connection.introspection.get_table_description(cursor, table._meta.db_table)
    return any(column.name not in columns(table) for column in described)


def dump(table: Table) -> Iterator[bytes]:
    wanted = []
    for field in columns(table).values():
        is_json = isinstance(field, models.JSONField)
        wanted.append(Cast(field.name, models.TextField()) if is_json else field.attname)
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode
    for row in table._base_manager.order_by("pk").values_list(*wanted).iterator(ROWS_AT_ONCE):
        yield f"{encode(row)}\n".encode()


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def load(table: Table, names: list[str], lines: Iterable[bytes]) -> None:
    """Not through `bulk_create`, which would give every `auto_now_add` field today's date."""
    fields = [columns(table)[name] for name in names]
    to_convert = {}
    for index, field in enumerate(fields):
        # A foreign key holds the same kind of value as the field that it points to.
        value_field = getattr(field, "target_field", field)
        if not isinstance(value_field, _PLAIN_FIELDS):
            to_convert[index] = value_field

    insert = f"INSERT INTO {quoted(table._meta.db_table)} ({quoted(*names)}) VALUES "
    row_placeholder = f"({', '.join(['%s'] * len(names))})"
    size = min(ROWS_AT_ONCE, connection.ops.bulk_batch_size(fields, range(ROWS_AT_ONCE)))
    with connection.cursor() as cursor:
        for rows in slices(map(json.loads, lines), size):
            values = []
            for row in rows:
                for index, field in to_convert.items():
                    row[index] = field.get_db_prep_save(field.to_python(row[index]), cursor.db)
                values += row
            cursor.execute(insert + ", ".join([row_placeholder] * len(rows)), values)


def last_id(table: Table) -> int:
    """The highest id that was ever given out, even if its row is gone."""
    if table._meta.auto_field is None:
        return 0
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [name])
        else:
            column = table._meta.auto_field.column
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [name, column])
        return cursor.fetchone()[0] or 0


def set_last_id(table: Table, last: int) -> None:
    if not last or table._meta.auto_field is None:
        return
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, last])
        else:
            column = table._meta.auto_field.column
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [name, column, last])


def quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))
