"""What has been written since the last commit, kept so that a full disk loses none of it."""

import sqlite3
from collections.abc import Sequence

Rows = Sequence[Sequence[object]]


class Transaction:
    """Only a commit touches the disk. One that fails is rolled back, so its statements are run again."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        connection.executescript("PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY")
        self._connection = connection
        self._statements: list[tuple[str, Rows]] = []
        self._measured = self._size = 0

    @property
    def size(self) -> int:
        """Returns roughly how many bytes its texts and pictures take."""
        for _, rows in self._statements[self._measured :]:
            self._size += sum(len(each) for row in rows for each in row if isinstance(each, str | bytes))
        self._measured = len(self._statements)
        return self._size

    def write(self, statement: str, rows: Rows) -> None:
        self._connection.executemany(statement, rows)
        self._statements.append((statement, rows))

    def commit(self) -> None:
        """If it raises, this connection still reads all that was written, and may commit it later."""
        try:
            self._connection.commit()
        except sqlite3.OperationalError:
            self._connection.rollback()
            self._run_on(self._connection)
            raise
        self._statements = []
        self._measured = self._size = 0

    def copy_all_into(self, copy: sqlite3.Connection) -> None:
        # SQLite makes no backup from a connection that is writing.
        self._connection.rollback()
        try:
            self._connection.backup(copy)
            self._run_on(copy)
            copy.commit()
        finally:
            self._run_on(self._connection)

    def _run_on(self, connection: sqlite3.Connection) -> None:
        for statement, rows in self._statements:
            connection.executemany(statement, rows)
