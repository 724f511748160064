"""The database's findings as a table, as JSON and as Markdown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import get_args

import msgspec

from broker.model.pair_records import PairAttempt
from broker.model.triage import Triage
from broker.text import one_line, plural
from farm.report.columns import aligned_lines, entry_lines, screen_width, wrapped
from farm.report.filing import INJECTED, why_tracked_is_unfit, why_untracked_is_unfit
from farm.report.issues import issue_for
from farm.report.markdown import block, escaped, finding_parts, table, triage_sentences, without_repeated_reason
from farm.report.plain_text import plain_text
from farm.report.ranking import component_words, triage_words
from farm.store.findings.database import Database
from farm.store.findings.history import is_later
from farm.store.findings.joining import JoinOutcome
from farm.store.findings.lookup import look_up
from farm.store.findings.programs import open_description, stored_description, stored_recording
from farm.store.findings.rows import Check, CompilerRow, Reproducer
from farm.store.findings.snapshot import FindingsSnapshot, State, TrackedFinding, compiler_label, compiler_name
from farm.store.opening import NOT_REDUCED
from worker.planning.recording import Description
from worker.targets import planner_of

_COMPILERS_SHOWN = 8
_NARROWEST_TABLE = 150
_DIFFERS = "An output differs from the right one or, if that is not known, from another row's."


def sorted_by_urgency(snapshot: FindingsSnapshot) -> list[TrackedFinding]:
    """Return the worst first, and the fixed and ignored last. Within a severity, the unreduced come last."""
    return sorted(
        snapshot.findings.values(),
        key=lambda tracked: (
            tracked.is_closed,
            tracked.rank[0],
            tracked.awaits_reduction,
            tracked.rank,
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
        "last_check": tracked.last_check.outcome,
        "introduced_in": introduced_by and compiler_name(introduced_by),
        "fixed_in": fixed_by and compiler_name(fixed_by),
        "flaky_rate": rate and {"failures": rate[0], "confirmations": rate[1]},
        "ignored": tracked.row.ignored,
        "upstream": tracked.row.upstream,
        "reproducers": [reproducer.id for reproducer in tracked.reproducers],
        **_triage_json(tracked.triage),
        "overruled": [mark for mark in ("severity", "component") if getattr(tracked.row, mark)],
        "backends": tracked.backends,
        "owner": tracked.row.owner,
        "note": tracked.row.note,
    }


def _triage_json(triage: Triage) -> dict[str, object]:
    return {
        "severity": triage.severity,
        "component": triage.component,
        "component_is_guess": triage.is_guess,
        "component_why": triage.why,
    }


def table_lines(findings: Sequence[TrackedFinding]) -> Iterator[str]:
    """Yield a table. A terminal that is too narrow for one gets each finding's facts below its title."""
    if (screen := screen_width()) and screen < _NARROWEST_TABLE:
        for tracked in findings:
            yield from entry_lines(tracked.row.id, tracked.best_reproducer.title, _facts_line(tracked))
        return
    heading = ("ID", "SEVERITY", "COMPONENT", "STATE", "OWNER", "KIND", "COUNT", "FIRST SEEN", "LAST SEEN", "TITLE")
    rows = [
        (
            tracked.row.id,
            tracked.triage.severity,
            component_words(tracked.triage),
            _state_words(tracked),
            tracked.row.owner or "-",
            tracked.best_reproducer.kind,
            tracked.count,
            tracked.first_seen[:10],
            tracked.last_seen[:10],
            tracked.best_reproducer.title + f" [{_remarks(tracked)}]" * bool(_remarks(tracked)),
        )
        for tracked in findings
    ]
    yield from aligned_lines([heading, *rows], optional=(7, 5, 8))


def _state_words(tracked: TrackedFinding) -> str:
    return tracked.state + ", filed" * bool(tracked.row.upstream)


def _remarks(tracked: TrackedFinding) -> str:
    """Return its remark. Of a program that is not reduced, also say whether it is surely a bug of its own."""
    best, identity = tracked.best_reproducer, None
    if tracked.state == "unreduced":
        identity = "may be a known bug"
    elif best.title.endswith(NOT_REDUCED) and planner_of(best.target).identity.names_its_bug(best.signatures[0]):
        identity = "identified by its message"
    return "; ".join(filter(None, (tracked.remark, identity)))


def _facts_line(tracked: TrackedFinding) -> str:
    facts = (
        triage_words(tracked.triage),
        _state_words(tracked) + f" ({_remarks(tracked)})" * bool(_remarks(tracked)),
        plural(tracked.count, "sample") if tracked.count else None,
        tracked.row.owner and f"owner {tracked.row.owner}",
    )
    return "; ".join(filter(None, facts))


def join_lines(outcome: JoinOutcome) -> Iterator[str]:
    """Say what `farm findings import` did."""
    yield wrapped(
        f"{plural(outcome.added, 'finding')} added, and {outcome.shared} here already;"
        f" {plural(outcome.campaigns, 'campaign')} and {plural(outcome.checks, 'check')} added"
    )
    yield from (wrapped(change, "changed: ", "  ") for change in outcome.changes)
    yield from (wrapped(conflict, "conflict: ", "  ") for conflict in outcome.conflicts)
    yield from (wrapped(doubt, "check: ", "  ") for doubt in outcome.doubts)
    if outcome.untrusted:
        yield wrapped(
            f"The commands of {plural(outcome.untrusted, 'reproducer')} will not be run until you agree."
            " Read them with `farm findings show ID`, and then run `farm findings mark ID --trust`."
        )


def reproducer_line(reproducer: Reproducer) -> str:
    """Say which program an id has led to."""
    return one_line(f"reproducer {reproducer.id} of finding {reproducer.finding}: {reproducer.title}")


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


def report_of(database: Database, name: str, *, is_for_a_tracker: bool = True) -> str:
    """Return `farm findings show`: Markdown to paste into a tracker, or else plain text to read."""
    found = look_up(database, FindingsSnapshot(database), name)
    if isinstance(found, TrackedFinding):
        markdown = _finding_report(database, found, has_facts_first=not is_for_a_tracker)
    else:
        why = INJECTED if found.is_injected else "It is not tracked: it was not reduced, and may be a known bug."
        parts = (f"# {escaped(found.finding.title)}", escaped(f"{why} It is in {found.root}."))
        markdown = "\n\n".join((*parts, *finding_parts(found.root, found.finding)))
    return markdown if is_for_a_tracker else plain_text(markdown)


def json_of(database: Database, name: str) -> dict[str, object]:
    """Return the JSON of `farm findings show`."""
    found = look_up(database, FindingsSnapshot(database), name)
    if isinstance(found, TrackedFinding):
        description, (compilers, rows) = _description_of(database, found), matrix_to_show(found, compiler_name)
        checks = {compiler: {row: cells[at] for row, cells in rows.items()} for at, compiler in enumerate(compilers)}
        facts, is_generated = finding_json(found) | {"compilers": checks}, found.best_reproducer.seed is not None
        why_unfit = why_tracked_is_unfit(found, description, database)
    else:
        description, is_generated = open_description(found.root, found.finding), True
        facts = {"id": found.finding.id, "state": None, "kind": found.finding.kind, "title": found.finding.title}
        facts |= _triage_json(found.finding.shown_triage)
        why_unfit = INJECTED if found.is_injected else why_untracked_is_unfit(found.root, found.finding, description)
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


def _finding_report(database: Database, tracked: TrackedFinding, *, has_facts_first: bool) -> str:
    """Return the issue's text, and below a rule what else the farm knows. A reader may want the triage first."""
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
    triage = list(_triage_parts(tracked, description))
    parts = [
        f"# {escaped(issue.title)}",
        *(triage if has_facts_first else ()),
        issue.body,
        "---",
        *(() if has_facts_first else triage),
        table(["", *compilers], ([name, *cells] for name, cells in rows.items())),
        *([_DIFFERS] if any("differs" in cells for cells in rows.values()) else ()),
        escaped(". ".join(facts)),
    ]
    for other in tracked.reproducers:
        if other != best:
            parts += [f"## Reproducer {other.id}: {escaped(other.title)}"]
            parts += [block(stored_recording(database, other).source, description.language)]
    parts += _untrusted_parts(database, tracked)
    if why_unfit := why_tracked_is_unfit(tracked, description, database):
        parts.insert(1, block(why_unfit))
    elif issue.url and not tracked.row.upstream:
        parts.append(issue.invitation)
    return "\n\n".join(parts)


def _triage_parts(tracked: TrackedFinding, description: Description) -> Iterator[str]:
    row = tracked.row
    triage = without_repeated_reason(tracked.triage, description)
    lines = [*triage_sentences(triage, is_overruled=row.severity is not None)]
    lines += [f"Owner: {row.owner}"] if row.owner else []
    lines += [f"Note: {line}" for line in (row.note or "").splitlines()]
    yield "\n".join(f"- {escaped(line)}" for line in lines)


def _untrusted_parts(database: Database, tracked: TrackedFinding) -> Iterator[str]:
    """Show all that an imported reproducer would run, and all that it asks to be allowed."""
    for reproducer in (each for each in tracked.reproducers if each.is_untrusted):
        attempt = stored_recording(database, reproducer).attempt
        settings = (attempt.suite, attempt.specimen) if isinstance(attempt, PairAttempt) else (attempt.execution,)
        yield (
            f"Reproducer {reproducer.id} came from another database. It is not run until you agree to these"
            f" commands and settings, with `farm findings mark {tracked.row.id} --trust`:"
        )
        yield block("\n".join(msgspec.json.encode(each).decode() for each in settings), "json", is_whole=True)
