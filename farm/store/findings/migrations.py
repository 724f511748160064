"""The numbered steps from an empty file to today's schema. A step that has been released never changes."""

import re
import sqlite3

import msgspec
from msgspec.structs import replace

from broker.model.campaign import Campaign
from broker.model.messages import PairWork
from broker.model.pair_records import PairAttempt
from broker.model.programs import Known
from broker.model.records import Attempt, Signature, sha256
from farm.store.opening import NOT_REDUCED, with_todays
from worker.pipeline.identity import IdentityRules
from worker.targets import planner_of

APPLICATION_ID = int.from_bytes(b"moon")
_FIRST_SCHEMA = """
CREATE TABLE compilers (id INTEGER PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, toolchain TEXT NOT NULL, version TEXT);
CREATE TABLE campaigns (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL UNIQUE, name TEXT NOT NULL, started TEXT NOT NULL,
    compiler INTEGER REFERENCES compilers, samples INTEGER NOT NULL, busy_ms INTEGER NOT NULL,
    last_check INTEGER NOT NULL);
CREATE TABLE findings (id TEXT PRIMARY KEY, ignored TEXT, upstream TEXT);
CREATE TABLE reproducers (
    id TEXT PRIMARY KEY, finding TEXT NOT NULL REFERENCES findings, is_anchor INTEGER NOT NULL, suite TEXT,
    kind TEXT NOT NULL, title TEXT NOT NULL, signatures JSON TEXT NOT NULL, size INTEGER NOT NULL,
    added TEXT NOT NULL, seed INTEGER, worker TEXT, evidence TEXT);
CREATE TABLE programs (
    id TEXT PRIMARY KEY REFERENCES reproducers, source TEXT NOT NULL, expected TEXT, known_valid INTEGER NOT NULL,
    attempt TEXT NOT NULL, note TEXT NOT NULL);
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY, campaign INTEGER NOT NULL REFERENCES campaigns, bucket TEXT NOT NULL,
    reproducer TEXT NOT NULL REFERENCES reproducers, samples INTEGER NOT NULL);
CREATE TABLE checks (
    id INTEGER PRIMARY KEY, reproducer TEXT NOT NULL REFERENCES reproducers, compiler INTEGER REFERENCES compilers,
    at TEXT NOT NULL, outcome TEXT NOT NULL, is_confirmation INTEGER NOT NULL, is_nightly INTEGER NOT NULL,
    cells JSON TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE nights (
    id TEXT PRIMARY KEY, directory TEXT NOT NULL, seed_start INTEGER NOT NULL, seed_end INTEGER NOT NULL,
    is_closed INTEGER NOT NULL);
CREATE TABLE digests (id INTEGER PRIMARY KEY, last_check INTEGER NOT NULL, text TEXT NOT NULL, is_sent INTEGER NOT NULL)
"""

_THIRD_SCHEMA = """
CREATE TABLE aliases (id TEXT NOT NULL, reproducer TEXT NOT NULL REFERENCES reproducers);
ALTER TABLE reproducers ADD COLUMN target TEXT NOT NULL DEFAULT 'moonbit';
UPDATE reproducers SET target = 'aotjit' WHERE suite IS NOT NULL
"""
_FOURTH_SCHEMA = """
ALTER TABLE findings ADD COLUMN owner TEXT;
ALTER TABLE reproducers ADD COLUMN is_untrusted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE findings ADD COLUMN note TEXT;
ALTER TABLE findings ADD COLUMN severity TEXT;
ALTER TABLE findings ADD COLUMN component TEXT;
ALTER TABLE reproducers ADD COLUMN triage JSON
"""
_FILE_NAME = re.compile(r" \((?:[^ ()]+|(?:[^()]|\([^()]*\))*\.mbtx?)\)$")
_ENGLISH_NAME = re.compile(r"[ `]|^(interpolation|indexing|comparison|negation|arithmetic)$")


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in (*_FIRST_SCHEMA.split(";"), f"PRAGMA application_id = {APPLICATION_ID}"):
        connection.execute(statement)


def _note_reductions_and_tell_pairs_apart(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE reproducers ADD COLUMN reduction TEXT NOT NULL DEFAULT 'none'")
    connection.execute(
        """UPDATE reproducers SET reduction = iif(signatures LIKE '%"unfinished-%', 'partial', 'minimal')
        WHERE id IN (SELECT id FROM programs WHERE note NOT IN ('not reduced', 'added from a file'))"""
    )
    unnamed = Campaign()
    query = "SELECT id, attempt FROM reproducers JOIN programs USING (id) WHERE suite = ?"
    for reproducer, attempt in connection.execute(query, (unnamed.name,)).fetchall():
        work = PairWork(suite=msgspec.json.decode(attempt, type=PairAttempt).suite)
        name = planner_of(work.kind).suite_name(unnamed, work)
        connection.execute("UPDATE reproducers SET suite = ? WHERE id = ?", (name, reproducer))


def _name_targets_and_renew_signatures(connection: sqlite3.Connection) -> None:
    for statement in _THIRD_SCHEMA.split(";"):
        connection.execute(statement)
    query = "SELECT * FROM reproducers JOIN programs USING (id) ORDER BY reproducers.rowid"
    for row in connection.execute(query).fetchall():
        planner = planner_of(row["target"])
        attempt = msgspec.json.decode(row["attempt"], type=planner.attempt)
        if isinstance(attempt, Attempt) and not row["known_valid"]:
            known = Known(passes_its_tests=attempt.program.known.passes_its_tests)
            attempt = replace(attempt, program=replace(attempt.program, known=known))
        stored = msgspec.convert(row["signatures"], tuple[Signature, ...])
        signatures = with_todays(planner.recording(attempt, row["source"], row["expected"]), stored)
        connection.execute("UPDATE programs SET attempt = ? WHERE id = ?", (_json(attempt), row["id"]))
        connection.execute("UPDATE reproducers SET signatures = ? WHERE id = ?", (_json(signatures), row["id"]))
        if row["seed"] is None:
            connection.execute("INSERT INTO aliases VALUES (?, ?)", (_first_id(stored[0], planner.identity), row["id"]))
    connection.execute("ALTER TABLE programs DROP COLUMN known_valid")


def _add_triage(connection: sqlite3.Connection) -> None:
    for statement in _FOURTH_SCHEMA.split(";"):
        connection.execute(statement)
    for row in connection.execute("SELECT * FROM reproducers JOIN programs USING (id)").fetchall():
        planner = planner_of(row["target"])
        attempt = msgspec.json.decode(row["attempt"], type=planner.attempt)
        recording = planner.recording(attempt, row["source"], row["expected"])
        known = msgspec.convert(row["signatures"], tuple[Signature, ...])[0]
        title = recording.title(known)
        connection.execute(
            "UPDATE reproducers SET title = ?, triage = ? WHERE id = ?",
            (title + _remark_of(row) if title else row["title"], _json(recording.triage(known)), row["id"]),
        )


def _note_imports_and_shared_seeds(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE reproducers ADD COLUMN import_number INTEGER NOT NULL DEFAULT 0")
    connection.execute("ALTER TABLE sightings ADD COLUMN shared_seeds JSON NOT NULL DEFAULT '[]'")


def _remark_of(row: sqlite3.Row) -> str:
    """Return what follows a stored title: that it is not reduced, or the name of the file that a person added."""
    if row["title"].endswith(NOT_REDUCED):
        return NOT_REDUCED
    name = _FILE_NAME.search(row["title"]) if row["seed"] is None else None
    return name[0] if name else ""


def _first_id(signature: Signature, rules: IdentityRules) -> str:
    """Return the id that was printed for an added program. The first release left a failed build's backends out."""
    has_failed_to_build = signature.kind in ("compiler-crash", "invalid-artifact") or signature.message == "build"
    if not (has_failed_to_build and signature.essence and _ENGLISH_NAME.search(signature.essence[0])):
        return rules.id_of(signature)
    family = "bare exception" if signature.kind == "compiler-crash" else f"{signature.kind}: {signature.message}"
    return sha256("\n".join((family, *signature.essence)))[:10]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


_STEPS = (
    _create_tables,
    _note_reductions_and_tell_pairs_apart,
    _name_targets_and_renew_signatures,
    _add_triage,
    _note_imports_and_shared_seeds,
)
SCHEMA_VERSION = len(_STEPS)


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Bring a database from that version to today's, within the caller's transaction."""
    for step in _STEPS[version:]:
        step(connection)
    connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
