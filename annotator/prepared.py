"""Queries that are built once and run often. Building one takes the ORM ten times as long as running it."""

from collections.abc import Callable, Hashable
from copy import copy
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, QuerySet

Given = ParamSpec("Given")
Row = TypeVar("Row")


def prepared(build: Callable[Given, QuerySet[Any, Row]]) -> Callable[Given, list[Row]]:
    """Turns a function that gives a queryset into one that gives its rows, and calls it once for each shape.

    Positional arguments are the shape: the function may do anything with them, and must depend on nothing else.
    Keyword arguments are ids, strings, times or lists of them, which it may only hand to a filter.
    """

    @lru_cache(maxsize=256)
    def compiled(shape: tuple[Hashable, ...], sizes: tuple[tuple[str, int | None], ...]) -> Any:
        queryset = build(*shape, **{name: _Blank(name, size) for name, size in sizes})  # type: ignore[arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            return queryset, compiler, *compiler.as_sql()
        except EmptyResultSet:
            return queryset, compiler, "", ()

    @wraps(build)
    def rows(*shape: Any, **values: Any) -> list[Row]:
        queryset, compiler, sql, params = compiled(shape, tuple((name, _size(it)) for name, it in values.items()))
        if not sql:
            return []
        queryset, compiler = queryset.all(), copy(compiler)
        compiler.connection = connection = connections[DEFAULT_DB_ALIAS]  # Each thread has its own.
        params = [it.filled(values, connection) if isinstance(it, _Param) else it for it in params]
        compiler.as_sql = lambda: (sql, params)
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)

    return rows


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def _size(value: object) -> int | None:
    """A list is filled out to a power of two with its last item, so that a few queries serve every length."""
    if not isinstance(value, list):
        return None
    return 1 << (len(value) - 1).bit_length() if value else 0


class _Param(NamedTuple):
    name: str
    at: int | None = None

    def filled(self, values: dict[str, Any], connection: Any) -> Any:
        value = values[self.name]
        if self.at is not None:
            value = value[min(self.at, len(value) - 1)]
        if isinstance(value, datetime):
            return connection.ops.adapt_datetimefield_value(value)
        # An id from an address can be too large for the database, and then it is no row's.
        return None if isinstance(value, int) and abs(value) >= 2**63 else value


class _Blank(Expression):
    """Stands for a value, or a list of so many, until the query is run."""

    def __init__(self, name: str, size: int | None) -> None:
        super().__init__()
        self.name, self.size = name, size

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if self.size == 0:
            raise EmptyResultSet
        params = [_Param(self.name)] if self.size is None else [_Param(self.name, at) for at in range(self.size)]
        return f"({', '.join(['%s'] * len(params))})", params

    def get_group_by_cols(self) -> list[Any]:
        return []
