"""Saving a row with SQL that is written once.

Writes take turns, and `Model.save` would spend a third of a claim's or a submit's turn on writing its SQL.
"""

from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections
from django.db.models import Field, Model

Row = TypeVar("Row", bound=Model)


def save(row: Row, *names: str) -> Row:
    """As `row.save(update_fields=names or None)`, for values that are not expressions."""
    connection, adding = connections[DEFAULT_DB_ALIAS], row.pk is None
    sql, fields = _insert(type(row)) if adding else _update(type(row), names)
    # A related row that was saved after it was assigned gives its id now, and an unsaved one is refused.
    row._prepare_related_fields_for_save("save")  # type: ignore[attr-defined]
    values = [field.get_db_prep_save(field.pre_save(row, adding), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, values if adding else [*values, row.pk])
        if adding:
            row.pk = cursor.fetchone()[0] if cursor.description else cursor.lastrowid
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        elif not cursor.rowcount:
            raise DatabaseError(f"{type(row).__name__} {row.pk} no longer exists.")
    return row


@cache
def _insert(model: type[Model]) -> tuple[str, list[Field]]:
    fields = _fields(model, ())
    columns, values = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    returning = " RETURNING id" if connections[DEFAULT_DB_ALIAS].vendor == "postgresql" else ""
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({values}){returning}', fields


@cache
def _update(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Field]]:
    fields = _fields(model, names)
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE id = %s', fields


def _fields(model: type[Model], names: tuple[str, ...]) -> list[Any]:
    every = [field for field in model._meta.concrete_fields if not field.primary_key]
    return list(map(model._meta.get_field, names)) or every
