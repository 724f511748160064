"""Read, fill and join findings databases."""

import json
import sqlite3
from contextlib import closing

from click.testing import CliRunner
from msgspec.structs import replace

from broker.model.triage import Triage
from farm.cli.findings import findings
from farm.store.findings.database import reading, writing
from farm.store.findings.foreign import read_foreign
from farm.store.findings.joining import join
from farm.store.findings.rows import CampaignRow, Check, CompilerRow, FindingRow, Reproducer, SightingRow
from farm.store.findings.snapshot import FindingsSnapshot


def run(db, *words):
    ran = CliRunner().invoke(findings, [*map(str, words), "--db", str(db)], catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.stdout


def listed(db, *filters):
    return {each["id"]: each for each in json.loads(run(db, "list", "--json", *filters))}


def snapshot(db):
    with reading(db) as database:
        return FindingsSnapshot(database)


def dump(db):
    with closing(sqlite3.connect(db)) as connection:
        return list(connection.iterdump())


def take(db, other):
    theirs = read_foreign(other)
    with writing(db) as database:
        return join(database, theirs)


def open_moonbit_ids(db):
    return [name for name, each in snapshot(db).findings.items() if not (each.best_reproducer.suite or each.is_closed)]


def store(path, template, finding, name, constructs=("loop",), severity="high", why="", **fields):
    """Store a confirmed reproducer. By the rules of identity, all of these are one bug."""
    reproducer, program = template
    signatures = (replace(reproducer.signatures[0], message="bug", essence=(), constructs=constructs),)
    triage = Triage(severity=severity, why=why)
    fields = {"is_anchor": True, "target": reproducer.target, "size": 50} | fields
    with writing(path) as database:
        if not database.select(CompilerRow):
            database.insert(CompilerRow(sha256="0", toolchain="aotjit", version=None))
        if not database.select(FindingRow, id=finding):
            database.insert(FindingRow(id=finding))
        database.insert(
            replace(reproducer, id=name, finding=finding, title=name, signatures=signatures, triage=triage, **fields)
        )
        database.insert(replace(program, id=name))
        database.insert(
            Check(
                reproducer=name,
                compiler=1,
                at=reproducer.added,
                outcome="fails",
                is_confirmation=True,
                is_nightly=False,
            )
        )


def grouping(db):
    return {name: each["reproducers"] for name, each in listed(db).items()}


def hunt(database, template, time, bug, variant):
    """Store a campaign that sees one bug twice, through one of its programs, on a build of its own."""
    reproducer, program = template
    at, name, bucket = f"2030-01-01T00:00:{time:02}+00:00", f"program{bug}{variant}", f"bug{bug}"
    compiler = database.insert(CompilerRow(sha256=str(time), toolchain="aotjit", version=None))
    campaign = CampaignRow(task=f"task-{time}", name="", started=at, compiler=compiler, samples=9, busy_ms=1)
    if not database.select(Reproducer, id=name):
        known = FindingsSnapshot(database).by_id.get(bucket)
        finding = known.row.id if known else bucket
        if not known:
            database.insert(FindingRow(id=bucket))
        signatures = (replace(reproducer.signatures[0], message=bucket, essence=(), constructs=()),)
        database.insert(replace(reproducer, id=name, finding=finding, is_anchor=not known, signatures=signatures))
        database.insert(replace(program, id=name))
    database.insert(SightingRow(campaign=database.insert(campaign), bucket=bucket, reproducer=name, samples=2))
    database.insert(
        Check(reproducer=name, compiler=compiler, at=at, outcome="fails", is_confirmation=True, is_nightly=False)
    )
