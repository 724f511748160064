"""Decide whether a finding is fit to file and, if not, say what it lacks and which command supplies that."""

from dataclasses import dataclass
from pathlib import Path

from broker import folder
from broker.model.reductions import Reduction
from broker.text import command_line
from farm.store.findings.database import Database
from farm.store.findings.programs import extent_of
from farm.store.findings.rows import ReductionExtent
from farm.store.findings.snapshot import TrackedFinding
from farm.store.summary import Finding
from worker.planning.recording import Description

# A person may bring a program that is small already.
_MOST_LINES_UNREDUCED = 20
INJECTED = "This fault was injected on purpose, so there is nothing to file."
_UNCONFIRMED_IN_MODULE = (
    "This is unconfirmed: it has not failed a second time. Paste its test into your module, and run it as shown below."
)
_OUTSIDE_CONTRACT = "The library does not promise any result for this call, so it is not offered as a bug."


@dataclass(frozen=True)
class Readiness:
    """What is known of a finding's program."""

    kind: str
    description: Description
    extent: ReductionExtent
    is_confirmed: bool


def why_unfit(readiness: Readiness, reduce: str, confirm: str) -> str | None:
    """Return why the program should not be filed, or None. `reduce` and `confirm` are the commands to suggest."""
    lines = len(readiness.description.source.splitlines())
    if readiness.kind == "outside-contract":
        return _OUTSIDE_CONTRACT
    if invalidity := readiness.description.invalidity:
        return f"Do not file this. {invalidity}"
    if readiness.extent == "awaited" or (readiness.extent != "minimal" and lines > _MOST_LINES_UNREDUCED):
        how_far = "only partly reduced" if readiness.extent == "partial" else "not reduced"
        return f"Do not file this yet: it is {how_far}, and may be a known bug. Run: {reduce}"
    return None if readiness.is_confirmed else f"Do not file this yet: it is not confirmed. Run: {confirm}"


def command_to_shrink(description: Description, finding: str, evidence: Path | None) -> str:
    """Return the command that cuts a hunt's test and its module down. `evidence` is its attempt, which is a module."""
    test = ("--test", description.test_file) if evidence and description.test_file else ()
    toolchain = ("--set", f"execution.toolchain={description.versions['toolchain']}")
    return command_line("farm", "reduce", evidence or "YOUR_MODULE", *test, *toolchain, "--output", f"small-{finding}")


def _how_to_file(description: Description, finding: str, evidence: Path | None) -> str:
    assert description.ownership
    step = "Run" if evidence else "Paste the test into your module, and run"
    command = command_to_shrink(description, finding, evidence)
    return (
        f"It is {description.ownership.words}, but do not file this yet: it needs your whole module. {step}: {command}"
    )


def why_tracked_is_unfit(tracked: TrackedFinding, description: Description, database: Database) -> str | None:
    if tracked.state == "fixed":
        return "A later compiler has fixed this, so there is nothing to file."
    if description.vendors_fault:
        evidence = database.real_path(stored) if (stored := tracked.best_reproducer.evidence) else None
        return _how_to_file(description, tracked.row.id, evidence if evidence and evidence.exists() else None)
    flags = ("--db", database.path.resolve())
    is_confirmed = tracked.history.rate_of(tracked.best_reproducer.id)[0] > 0
    if description.ownership:
        return None if is_confirmed else _UNCONFIRMED_IN_MODULE
    return why_unfit(
        Readiness(tracked.best_reproducer.kind, description, tracked.best_reproducer.reduction, is_confirmed),
        reduce=command_line("farm", "reduce", tracked.row.id, *flags),
        confirm=command_line("farm", "findings", "recheck", tracked.row.id, *flags),
    )


def why_untracked_is_unfit(root: Path, finding: Finding, description: Description) -> str | None:
    """Return why a campaign's finding that no database has should not be filed, or None."""
    if description.vendors_fault:
        return _how_to_file(description, finding.id, root / finding.evidence)
    if description.ownership:
        return None if finding.confirmed else _UNCONFIRMED_IN_MODULE
    reduction = folder.load(root / finding.reduction, Reduction) if finding.reduction else None
    expect = ("--expect", root / finding.expected) if finding.expected else ()
    return why_unfit(
        Readiness(finding.kind, description, extent_of(reduction), finding.confirmed),
        reduce=command_line("farm", "reduce", root / finding.reproducer, *expect),
        confirm=command_line("farm", "replay", root / finding.evidence),
    )
