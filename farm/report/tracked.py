"""The database's findings as a table, as JSON and as Markdown."""

from collections.abc import Iterator, Sequence
from typing import get_args

from broker.errors import FarmError
from farm.evidence import folder
from farm.evidence.summary import Summary
from farm.findings.database import Database
from farm.findings.programs import stored_dossier, stored_exhibit
from farm.findings.register import Register, State, Tracked, compiler_name
from farm.findings.rows import Check
from farm.report.markdown import block, bug_report, escaped, finding_parts, table
from farm.text import one_line, plural

_COMPILERS_SHOWN = 8


def by_attention(register: Register) -> list[Tracked]:
    return sorted(register.findings.values(), key=lambda t: (get_args(State).index(t.state), -t.count, t.row.id))


def listed(tracked: Tracked) -> dict[str, object]:
    rate, fixed_by = tracked.history.flaky_rate, tracked.history.fixed_by
    return {
        "id": tracked.row.id,
        "state": tracked.state,
        "kind": tracked.lead.kind,
        "title": tracked.lead.title,
        "count": tracked.count,
        "first_seen": tracked.first_seen,
        "last_seen": tracked.last_seen,
        "confirmed": tracked.history.is_confirmed,
        "last_check": tracked.checks[-1].outcome,
        "fixed_in": fixed_by and compiler_name(fixed_by),
        "flaky_rate": rate and {"failures": rate[0], "confirmations": rate[1]},
        "ignored": tracked.row.ignored,
        "upstream": tracked.row.upstream,
        "reproducers": [reproducer.id for reproducer in tracked.reproducers],
    }


def table_lines(findings: Sequence[Tracked]) -> Iterator[str]:
    yield f"{'ID':10}  {'STATE':9}  {'KIND':16}  {'COUNT':>6}  {'FIRST SEEN':10}  {'LAST SEEN':10}  TITLE"
    for t in findings:
        figures = f"{t.lead.kind:16}  {t.count:6}  {t.first_seen[:10]}  {t.last_seen[:10]}"
        yield one_line(f"{t.row.id:10}  {t.state:9}  {figures}  {t.lead.title}" + f" [{t.remark}]" * bool(t.remark))


def recheck_line(tracked: Tracked, check: Check) -> str:
    where = f" on {compiler_name(tracked.register.compilers[check.compiler])}" if check.compiler else ""
    where += ", which is older than the fix" * (tracked.state == "fixed" and check.outcome == "fails")
    outcome = f"{check.outcome}{where}" + f": {check.detail}" * bool(check.detail)
    return one_line(f"{tracked.row.id}  {tracked.state:9}  {outcome}  ({tracked.lead.title})")


def shown_matrix(tracked: Tracked) -> tuple[list[str], dict[str, list[str]]]:
    """The compilers' names, newest first, and for each configuration a cell under each."""
    columns = list(reversed(tracked.matrix().items()))[:_COMPILERS_SHOWN]
    configurations = dict.fromkeys(name for _, cells in columns for name in cells)
    rows = {name: [cells.get(name, "") for _, cells in columns] for name in configurations}
    return [compiler_name(compiler) for compiler, _ in columns], rows


def report_of(database: Database, name: str) -> str:
    """A campaign also lists failures that it had no time to reduce. Those are found in its task folder."""
    register = Register(database)
    try:
        return finding_report(database, register.find(name))
    except FarmError:
        for campaign in reversed(register.campaigns.values()):
            root = database.real_path(campaign.task)
            findings = folder.load(root / "summary.json", Summary).findings if (root / "summary.json").exists() else ()
            if found := next((finding for finding in findings if finding.id == name), None):
                why = f"It is not tracked: it was not reduced, and may be a known bug. It is in {escaped(str(root))}."
                return "\n\n".join((f"# {escaped(found.title)}", why, *finding_parts(root, found)))
        raise


def finding_report(database: Database, tracked: Tracked) -> str:
    lead, (compilers, rows) = tracked.lead, shown_matrix(tracked)
    dossier = stored_dossier(database, lead)
    facts = [
        f"Finding {tracked.row.id}: {tracked.state}" + f" ({tracked.remark})" * bool(tracked.remark),
        f"Seen in {plural(tracked.count, 'sample')}, from {tracked.first_seen[:10]} to {tracked.last_seen[:10]}",
        f"Reproducer {lead.id}" + ("" if lead.seed is None else f", from seed {lead.seed}"),
        *([f"Upstream: {tracked.row.upstream}"] if tracked.row.upstream else []),
    ]
    parts = [
        f"# {escaped(lead.title)}",
        *bug_report(dossier),
        table(["", *compilers], ([name, *cells] for name, cells in rows.items())),
        escaped(". ".join(facts)),
    ]
    for other in tracked.reproducers:
        if other != lead:
            parts += [f"## Reproducer {other.id}: {escaped(other.title)}"]
            parts += [block(stored_exhibit(database, other).source, dossier.language)]
    return "\n\n".join(parts)
