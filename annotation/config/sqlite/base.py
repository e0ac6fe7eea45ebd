"""SQLite lets one transaction write at a time, and the others sleep and retry with growing pauses, so under
load an unlucky request waits for seconds. The threads of one process queue on a lock instead."""

import threading
from typing import Any

from django.db.backends.sqlite3 import base, features

_turn = threading.Lock()


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Django's regular expression takes longer than most of our queries do."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return str(super().convert_query(query, param_names=param_names))


class _Features(features.DatabaseFeatures):
    minimum_database_version = (3, 34)  # for the index of names


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = _Features
    _has_turn = False

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        # Only an optimisation: past the time-out, SQLite's own locking still decides.
        self._has_turn = _turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            _turn.release()
