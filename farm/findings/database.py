"""One SQLite file. Each command changes it in one transaction, so a kill leaves it whole and two writers take turns."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from broker.errors import FarmError
from broker.observations import Compiler
from farm.evidence import folder
from farm.findings.rows import SCHEMA, SCHEMA_VERSION, CompilerRow, NumberedRow, Row

FILE_NAME = "findings.db"
_APPLICATION_ID = int.from_bytes(b"moon")
_WAIT_SECONDS = 300

R = TypeVar("R", bound=Row)
sqlite3.register_converter("JSON", json.loads)


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._folder = path.resolve().parent

    def select(self, shape: type[R], **equal: object) -> list[R]:
        """Oldest first."""
        conditions = " AND ".join(["1", *(f"{column} = :{column}" for column in equal)])
        rows = self._connection.execute(f"SELECT * FROM {shape.table} WHERE {conditions} ORDER BY rowid", equal)
        return msgspec.convert(list(map(dict, rows)), list[shape], strict=False)  # type: ignore[valid-type]

    def insert(self, row: Row) -> int:
        values = _columns(msgspec.to_builtins(row))
        if isinstance(row, NumberedRow):
            del values["id"]
        names = ", ".join(values), ", ".join(f":{name}" for name in values)
        cursor = self._connection.execute(f"INSERT INTO {row.table} ({names[0]}) VALUES ({names[1]})", values)
        return cursor.lastrowid or 0

    def update(self, shape: type[Row], key: object, **changes: object) -> None:
        settings = ", ".join(f"{column} = :{column}" for column in changes)
        values = _columns(msgspec.to_builtins(changes)) | {"key": key}
        self._connection.execute(f"UPDATE {shape.table} SET {settings} WHERE id = :key", values)

    def delete(self, shape: type[Row], key: object) -> None:
        self._connection.execute(f"DELETE FROM {shape.table} WHERE id = ?", (key,))

    def last_id(self, shape: type[NumberedRow]) -> int:
        return int(self._connection.execute(f"SELECT coalesce(max(id), 0) FROM {shape.table}").fetchone()[0])

    def compiler_id(self, compiler: Compiler) -> int:
        known = self.select(CompilerRow, sha256=compiler.sha256)
        return known[0].id if known else self.insert(CompilerRow(**msgspec.structs.asdict(compiler)))

    def stored_path(self, path: Path) -> str:
        """Relative where it can be, so that an output directory may be moved."""
        path = path.resolve()
        return (path.relative_to(self._folder) if path.is_relative_to(self._folder) else path).as_posix()

    def real_path(self, stored: str) -> Path:
        return self._folder / stored


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    require(path)
    with _transaction(path, "DEFERRED") as database:
        yield database


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """Makes it if it is not there."""
    with folder.saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with _transaction(path, "IMMEDIATE") as database:
        yield database


def require(path: Path) -> None:
    if not os.path.lexists(path):
        raise FarmError(f"there is no findings database at {path}", "run a campaign first, or name one with --db")


def check_usable(path: Path) -> None:
    """Before long work whose results would have nowhere to go."""
    if os.path.lexists(path):
        with reading(path):
            pass


@contextmanager
def _transaction(path: Path, mode: str) -> Iterator[Database]:
    try:
        with closing(
            sqlite3.connect(path, timeout=_WAIT_SECONDS, detect_types=sqlite3.PARSE_DECLTYPES, isolation_level=None)
        ) as connection:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute(f"BEGIN {mode}")
            _prepare(connection, path)
            yield Database(connection, path)
            connection.execute("COMMIT")
    except (sqlite3.Error, msgspec.ValidationError, json.JSONDecodeError) as error:
        raise FarmError(
            f"cannot use the findings database {path}: {error}",
            "check its path, its permissions and the free space; if it is damaged, restore it or give another --db",
        ) from None


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application, version, tables) == (0, 0, 0):
        pragmas = f"PRAGMA application_id = {_APPLICATION_ID}", f"PRAGMA user_version = {SCHEMA_VERSION}"
        for statement in (*SCHEMA.split(";"), *pragmas):
            connection.execute(statement)
    elif application != _APPLICATION_ID:
        raise FarmError(f"{path} is not a findings database", "name another file with --db")
    elif version > SCHEMA_VERSION:
        raise FarmError(
            f"{path} is from a newer release: its schema is {version}, and this one knows {SCHEMA_VERSION}",
            "upgrade moonfarm, or name another file with --db",
        )


def _columns(values: dict[str, object]) -> dict[str, object]:
    return {name: json.dumps(v) if isinstance(v, dict | list | tuple) else v for name, v in values.items()}
