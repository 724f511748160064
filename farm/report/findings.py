"""The database's findings as a table, as JSON and as Markdown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from broker import folder
from broker.errors import FarmError
from broker.text import one_line, plural
from farm.report.columns import aligned_lines
from farm.report.filing import why_tracked_is_unfit, why_untracked_is_unfit
from farm.report.issues import issue_for
from farm.report.markdown import block, escaped, finding_parts, table
from farm.store.findings.database import Database
from farm.store.findings.history import is_later
from farm.store.findings.programs import open_description, stored_description, stored_recording
from farm.store.findings.rows import Check, CompilerRow
from farm.store.findings.snapshot import FindingsSnapshot, State, TrackedFinding, compiler_label, compiler_name
from farm.store.summary import Finding, Summary
from worker.planning.recording import Description

_COMPILERS_SHOWN = 8


def sorted_by_urgency(snapshot: FindingsSnapshot) -> list[TrackedFinding]:
    return sorted(
        snapshot.findings.values(),
        key=lambda tracked: (
            tracked.best_reproducer.kind == "outside-contract",
            get_args(State).index(tracked.state),
            -tracked.count,
            tracked.row.id,
        ),
    )


def finding_json(tracked: TrackedFinding) -> dict[str, object]:
    """Return a finding as an item of `farm findings list --json`."""
    rate, fixed_by = tracked.history.flaky_rate, tracked.history.fixed_by
    introduced_by = tracked.history.introduced_by
    return {
        "id": tracked.row.id,
        "state": tracked.state,
        "kind": tracked.best_reproducer.kind,
        "title": tracked.best_reproducer.title,
        "count": tracked.count,
        "first_seen": tracked.first_seen,
        "last_seen": tracked.last_seen,
        "confirmed": tracked.history.is_confirmed,
        "last_check": tracked.checks[-1].outcome,
        "introduced_in": introduced_by and compiler_name(introduced_by),
        "fixed_in": fixed_by and compiler_name(fixed_by),
        "flaky_rate": rate and {"failures": rate[0], "confirmations": rate[1]},
        "ignored": tracked.row.ignored,
        "upstream": tracked.row.upstream,
        "reproducers": [reproducer.id for reproducer in tracked.reproducers],
    }


def table_lines(findings: Sequence[TrackedFinding]) -> Iterator[str]:
    rows = [
        (
            tracked.row.id,
            tracked.state,
            tracked.best_reproducer.kind,
            tracked.count,
            tracked.first_seen[:10],
            tracked.last_seen[:10],
            tracked.best_reproducer.title + f" [{tracked.remark}]" * bool(tracked.remark),
        )
        for tracked in findings
    ]
    return aligned_lines(
        [("ID", "STATE", "KIND", "COUNT", "FIRST SEEN", "LAST SEEN", "TITLE"), *rows], optional=(4, 2, 5)
    )


def recheck_line(tracked: TrackedFinding, check: Check) -> str:
    where = f" on {compiler_label(tracked.snapshot.compilers[check.compiler])}" if check.compiler else ""
    where += ", which is older than the fix" * (tracked.state == "fixed" and check.outcome == "fails")
    outcome = f"{check.outcome}{where}" + f": {check.detail}" * bool(check.detail)
    return one_line(f"{tracked.row.id}  {tracked.state:9}  {outcome}  ({tracked.best_reproducer.title})")


def matrix_to_show(
    tracked: TrackedFinding, name_of: Callable[[CompilerRow], str] = compiler_label
) -> tuple[list[str], dict[str, list[str]]]:
    """Return the latest compilers' names, newest first, and for each configuration a cell under each."""
    columns = list(reversed(tracked.matrix().items()))[:_COMPILERS_SHOWN]
    configurations = dict.fromkeys(name for _, cells in columns for name in cells)
    rows = {name: [cells.get(name, "") for _, cells in columns] for name in configurations}
    return [name_of(compiler) for compiler, _ in columns], rows


def report_of(database: Database, name: str) -> str:
    """Return the Markdown of `farm findings show`."""
    found = _look_up(database, name)
    if isinstance(found, TrackedFinding):
        return _finding_report(database, found)
    root, finding = found
    why = f"It is not tracked: it was not reduced, and may be a known bug. It is in {escaped(str(root))}."
    return "\n\n".join((f"# {escaped(finding.title)}", why, *finding_parts(root, finding)))


def json_of(database: Database, name: str) -> dict[str, object]:
    """Return the JSON of `farm findings show`."""
    found = _look_up(database, name)
    if isinstance(found, TrackedFinding):
        description, (compilers, rows) = _description_of(database, found), matrix_to_show(found, compiler_name)
        checks = {compiler: {row: cells[at] for row, cells in rows.items()} for at, compiler in enumerate(compilers)}
        facts, is_generated = finding_json(found) | {"compilers": checks}, found.best_reproducer.seed is not None
        why_unfit = why_tracked_is_unfit(found, description, database)
    else:
        description, is_generated = open_description(*found), True
        facts = {"id": name, "state": None, "kind": found[1].kind, "title": found[1].title}
        why_unfit = why_untracked_is_unfit(*found, description)
    issue = issue_for(str(facts["title"]), description, is_generated=is_generated)
    issue_json = {"repository": issue.repository, "title": issue.title, "body": issue.body, "url": issue.url}
    issue_json |= {"url": None, "why_unfit": why_unfit} if why_unfit else {}
    original = {} if description.original is None else {"original": description.original}
    if ownership := description.ownership:
        facts["ownership"] = {"owner": ownership.owner, "why": ownership.why}
    return facts | {"program": description.source, "expected": description.expected, "issue": issue_json} | original


def _description_of(database: Database, tracked: TrackedFinding) -> Description:
    """Describe the best reproducer's first run, with a note on the latest releases that still have the bug."""
    description = stored_description(database, tracked.best_reproducer)
    failed_on = list(tracked.history.failing.get(tracked.best_reproducer.id, {}).values())
    later = [each for each in failed_on if each.version and is_later(each, failed_on[0])]
    notes = [
        f"It still fails on {compiler_label(each)}."
        for each in later
        if not any(is_later(other, each) for other in later)
    ]
    return replace(description, notes=(*notes, *description.notes))


def _look_up(database: Database, name: str) -> TrackedFinding | tuple[Path, Finding]:
    """Find a finding in the database, or else among the unreduced failures in its campaigns' task folders."""
    snapshot = FindingsSnapshot(database)
    try:
        return snapshot.find(name)
    except FarmError:
        for campaign in reversed(snapshot.campaigns.values()):
            root = database.real_path(campaign.task)
            findings = folder.load(root / "summary.json", Summary).findings if (root / "summary.json").exists() else ()
            if found := next((finding for finding in findings if finding.id == name), None):
                return root, found
        raise


def _finding_report(database: Database, tracked: TrackedFinding) -> str:
    """Return the issue's text, and below a rule what else the farm knows."""
    best, (compilers, rows) = tracked.best_reproducer, matrix_to_show(tracked)
    description = _description_of(database, tracked)
    issue = issue_for(best.title, description, is_generated=best.seed is not None)
    dates = f"from {tracked.first_seen[:10]} to {tracked.last_seen[:10]}"
    facts = [
        f"Finding {tracked.row.id}: {tracked.state}" + f" ({tracked.remark})" * bool(tracked.remark),
        *([f"Seen in {plural(tracked.count, 'sample')}, {dates}"] if tracked.count else []),
        f"The program above is its reproducer {best.id}" + ("" if best.seed is None else f", from seed {best.seed}"),
        *([f"Upstream: {tracked.row.upstream}"] if tracked.row.upstream else []),
    ]
    parts = [
        f"# {escaped(issue.title)}",
        issue.body,
        "---",
        table(["", *compilers], ([name, *cells] for name, cells in rows.items())),
        escaped(". ".join(facts)),
    ]
    for other in tracked.reproducers:
        if other != best:
            parts += [f"## Reproducer {other.id}: {escaped(other.title)}"]
            parts += [block(stored_recording(database, other).source, description.language)]
    if why_unfit := why_tracked_is_unfit(tracked, description, database):
        parts.insert(1, block(why_unfit))
    elif issue.url and not tracked.row.upstream:
        parts.append(issue.invitation)
    return "\n\n".join(parts)
