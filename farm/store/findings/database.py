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

from broker import folder
from broker.errors import FarmError
from broker.model.observations import Compiler
from farm.store.findings.migrations import APPLICATION_ID, SCHEMA_VERSION, migrate
from farm.store.findings.rows import CampaignRow, Check, CompilerRow, NumberedRow, TableRow
from farm.store.opening import how_to_finish_a_campaign_in

FILE_NAME = "findings.db"
_WAIT_SECONDS = 300
_ANOTHER_DB = "name another file with --db"

R = TypeVar("R", bound=TableRow)
sqlite3.register_converter("JSON", json.loads)


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.path = path
        self._folder = path.resolve().parent

    def select(self, row_type: type[R], **equal: object) -> list[R]:
        """Return the rows whose columns have these values, oldest first."""
        conditions = " AND ".join(["1", *(f"{column} = :{column}" for column in equal)])
        rows = self._connection.execute(f"SELECT * FROM {row_type.table} WHERE {conditions} ORDER BY rowid", equal)
        return msgspec.convert(list(map(dict, rows)), list[row_type], strict=False)  # type: ignore[valid-type]

    def insert(self, row: TableRow, number: int | None = None) -> int:
        """Add a row. A numbered one gets `number`, or else the next."""
        values = _columns(msgspec.to_builtins(row))
        if isinstance(row, NumberedRow):
            values["id"] = number or max(self.last_id(type(row)), 0) + 1
        names = ", ".join(values), ", ".join(f":{name}" for name in values)
        cursor = self._connection.execute(f"INSERT INTO {row.table} ({names[0]}) VALUES ({names[1]})", values)
        return cursor.lastrowid or 0

    def update(self, row_type: type[TableRow], key: object, **changes: object) -> None:
        settings = ", ".join(f"{column} = :{column}" for column in changes)
        values = _columns(msgspec.to_builtins(changes)) | {"key": key}
        self._connection.execute(f"UPDATE {row_type.table} SET {settings} WHERE id = :key", values)

    def repoint(self, row_type: type[TableRow], column: str, old: object, new: object) -> None:
        """Change a column in every row where it has the old value."""
        self._connection.execute(f"UPDATE {row_type.table} SET {column} = ? WHERE {column} = ?", (new, old))

    def insert_compiler(self, row: CompilerRow, before: int | None) -> None:
        """Add a compiler as if it had been seen before the one with that id, or else after all."""
        if before is not None:
            self._connection.execute("PRAGMA defer_foreign_keys = ON")
            for number in range(self.last_id(CompilerRow), before - 1, -1):
                for row_type, column in ((CompilerRow, "id"), (Check, "compiler"), (CampaignRow, "compiler")):
                    self.repoint(row_type, column, number, number + 1)
        self.insert(row, before)

    def delete(self, row_type: type[TableRow], key: object) -> None:
        self._connection.execute(f"DELETE FROM {row_type.table} WHERE id = ?", (key,))

    def last_id(self, row_type: type[NumberedRow]) -> int:
        """Return the highest number in use. A deleted check's still counts while a digest or campaign refers to it."""
        marks = ("SELECT last_check FROM digests", "SELECT last_check FROM campaigns") if row_type is Check else ()
        numbers = " UNION ALL ".join((f"SELECT max(id) AS id FROM {row_type.table}", *marks))
        return int(self._connection.execute(f"SELECT coalesce(max(id), 0) FROM ({numbers})").fetchone()[0])

    def compiler_id(self, compiler: Compiler) -> int:
        """Return the id of the compiler's row, which is added if there is none."""
        known = self.select(CompilerRow, sha256=compiler.sha256)
        earlier = self.select(CompilerRow, sha256=compiler.binary_sha256) if compiler.binary_sha256 else []
        # Two releases on npm may share a binary, so there the name must match too.
        earlier = [row for row in earlier if row.toolchain == compiler.toolchain or not row.toolchain.startswith("npm")]
        if not known and (known := earlier):
            # It was recorded without its library. As a new row it would count as a later compiler, which fixes bugs.
            self.update(CompilerRow, known[0].id, sha256=compiler.sha256)
        row = CompilerRow(sha256=compiler.sha256, toolchain=compiler.toolchain, version=compiler.version)
        return known[0].id if known else self.insert(row)

    def stored_path(self, path: Path) -> str:
        """Return the path to store. It is relative where it can be, so that an output directory may be moved."""
        path = path.resolve()
        return (path.relative_to(self._folder) if path.is_relative_to(self._folder) else path).as_posix()

    def real_path(self, stored: str) -> Path:
        return self._folder / stored


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """Open the database to read. An earlier release's is migrated in memory, so that the file stays as it is."""
    require(path)
    with _translating_errors(path), closing(_connect(path)) as connection:
        connection.execute("BEGIN")
        if (version := _version_of(connection, path)) == SCHEMA_VERSION:
            yield Database(connection, path)
            return
        with closing(_connect(":memory:")) as copy:
            connection.backup(copy)
            connection.execute("COMMIT")
            migrate(copy, version)
            yield Database(copy, path)


@contextmanager
def copy_in_memory(path: Path, or_else: str = _ANOTHER_DB) -> Iterator[Database]:
    """Open a copy that may be changed, and is then thrown away. The file is only read, and may be a stranger's.

    `or_else` is the advice to give if it is the wrong file.
    """
    require(path)
    with _translating_errors(path, or_else), closing(_connect(":memory:")) as copy:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=_WAIT_SECONDS)) as file:
            file.backup(copy)
        copy.execute("PRAGMA trusted_schema = OFF")
        version = _version_of(copy, path, or_else)
        if copy.execute("SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')").fetchone():
            raise FarmError(f"{path} has views or triggers, which the farm never writes", "name another file")
        migrate(copy, version)
        yield Database(copy, path)


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """Open or create the database for one transaction. An earlier release's is backed up, and then migrated."""
    with folder.saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with _translating_errors(path), closing(_connect(path)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        if (version := _version_of(connection, path)) < SCHEMA_VERSION:
            if version:
                _back_up(path, path.with_name(f"{path.name}.schema-{version}"))
            migrate(connection, version)
        yield Database(connection, path)
        connection.execute("COMMIT")


def require(path: Path) -> None:
    if not os.path.lexists(path):
        cure = how_to_finish_a_campaign_in(path.parent) or "run a campaign first, or name one with --db"
        raise FarmError(f"there is no findings database at {path}", cure)


def check_usable(path: Path) -> None:
    """Raise if the database exists and cannot be opened, before long work whose results would have nowhere to go."""
    if os.path.lexists(path):
        with reading(path):
            pass


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=_WAIT_SECONDS, detect_types=sqlite3.PARSE_DECLTYPES, isolation_level=None
    )
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


def _back_up(path: Path, backup: Path) -> None:
    """Copy the database with its permissions, since it may hold secrets that an earlier release did not withhold."""
    with folder.saving(backup):
        backup.touch(mode=path.stat().st_mode)
    with closing(_connect(path)) as original, closing(_connect(backup)) as copy:
        original.backup(copy)


@contextmanager
def _translating_errors(path: Path, or_else: str = _ANOTHER_DB) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, msgspec.DecodeError, json.JSONDecodeError) as error:
        raise FarmError(
            f"cannot use the findings database {path}: {error}",
            f"check its path, its permissions and the free space; if it is damaged, restore it or {or_else}",
        ) from None


def _version_of(connection: sqlite3.Connection, path: Path, or_else: str = _ANOTHER_DB) -> int:
    """Return its schema's number, which is 0 for an empty file."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application, version, tables) != (0, 0, 0):
        raise FarmError(f"{path} is not a findings database", or_else)
    if version > SCHEMA_VERSION:
        raise FarmError(
            f"{path} is from a newer release: its schema is {version}, and this one knows {SCHEMA_VERSION}",
            f"upgrade moonfarm, or {or_else}",
        )
    return int(version)


def _columns(values: dict[str, object]) -> dict[str, object]:
    return {name: json.dumps(v) if isinstance(v, dict | list | tuple) else v for name, v in values.items()}
