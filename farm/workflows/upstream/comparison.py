"""Have a tracker's issues replayed, say how each stands, and suggest links to findings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.observations import Compiler
from broker.model.records import DEFAULT_KIND
from broker.text import command_line, compiler_words
from farm.report.upstream import IssueStanding, Standing, SuggestedLink, UpstreamReport
from farm.store.findings import DEFAULT_DATABASE
from farm.store.findings.database import Database, reading, writing
from farm.store.findings.history import is_later, release_order
from farm.store.findings.programs import stored_recording
from farm.store.findings.rows import CompilerRow, FindingRow
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from farm.workflows.upstream.tracker import Issue, Tracker
from worker.planning.issues import IssueMatch, IssueReplayer, IssueTrial, KnownReproducer, OtherRelease
from worker.sandbox.confinement import can_block_sockets, landlock


def require_confinement() -> None:
    if not (landlock.version() and can_block_sockets()):
        raise FarmError(
            "the programs in a tracker are strangers' code, and this machine cannot confine them",
            "use Linux 5.13 or newer with Landlock and seccomp (see `farm doctor`), or add --allow-unconfined",
        )


def compare_with_tracker(tracker: Tracker, db: Path, replayer: IssueReplayer) -> UpstreamReport:
    with reading(db) as database:
        snapshot = FindingsSnapshot(database)
        findings = [each for each in snapshot.findings.values() if each.best_reproducer.target == DEFAULT_KIND]
        known = [reproducer for each in findings for reproducer in _reproducers_of(each, database)]
    today = replayer.compiler()
    seen_on = _other_releases(findings, today)
    installed = set(replayer.installed()) if seen_on else set()
    others = [each for each in seen_on if each.toolchain in installed]
    absent = [each.toolchain for each in seen_on if each not in others]
    trials = replayer.try_all([issue.text for issue in tracker.issues], known, others)
    tried = list(zip(tracker.issues, trials, strict=True))
    # If several issues show one finding, the open one is the link to keep.
    links = (
        _link(issue, snapshot.findings[match.finding], match, db)
        for issue, trial in sorted(tried, key=lambda pair: (not pair[0].is_open, pair[0].is_pull_request))
        for match in trial.matches
    )
    return UpstreamReport(
        compiler=compiler_words(today.toolchain, today.version),
        other_compilers=tuple(each.toolchain for each in others),
        links=tuple(links),
        issues=tuple(_standing_of(issue, trial, findings) for issue, trial in tried),
        notes=(*tracker.notes, *(f"findings were seen on {name}, which is not installed" for name in absent)),
    )


def accept_links(report: UpstreamReport, db: Path) -> UpstreamReport:
    """Store the suggested links. A finding that has a link keeps it."""
    links = []
    with writing(db) as database:
        snapshot = FindingsSnapshot(database)
        current = {name: tracked.row.upstream for name, tracked in snapshot.findings.items()}
        for link in report.links:
            name = snapshot.find(link.finding).row.id
            if link.url and current[name] is None:
                database.update(FindingRow, name, upstream=link.url)
                current[name] = link.url
                links.append(replace(link, status="accepted", linked_to=link.url))
            else:
                links.append(_beside(link, current[name]))
    return replace(report, links=tuple(links))


def standing(issue: Issue, trial: IssueTrial) -> Standing:
    if trial.outcome == "fails":
        return "fails again" if issue.was_fixed and trial.fails_as_stated else "fails"
    if trial.outcome == "passes":
        return "no longer fails" if issue.is_open else "stays closed"
    return "could not tell"


def _standing_of(issue: Issue, trial: IssueTrial, findings: Sequence[TrackedFinding]) -> IssueStanding:
    linked = (each.row.id for each in findings if issue.link and each.row.upstream == issue.link)
    remarks = [] if trial.fails_as_stated else ["That is not the failure that the issue states."]
    if trial.outcome == "fails" and not (issue.is_open or issue.was_fixed):
        remarks.append("It was closed without a fix.")
    return IssueStanding(
        issue=issue.name,
        number=issue.number,
        title=issue.title or "",
        url=issue.link,
        state=issue.state and issue.state.lower(),
        standing=standing(issue, trial),
        reason=" ".join([trial.reason, *remarks]),
        findings=tuple(dict.fromkeys([*(match.finding for match in trial.matches), *linked])),
        program=trial.program,
        skipped=trial.skipped,
    )


def _link(issue: Issue, tracked: TrackedFinding, match: IssueMatch, db: Path) -> SuggestedLink:
    flags = () if db == DEFAULT_DATABASE else ("--db", db)
    command = command_line("farm", "findings", "mark", tracked.row.id, "--upstream", issue.link, *flags)
    link = SuggestedLink(
        finding=tracked.row.id,
        finding_title=tracked.best_reproducer.title,
        reproducer=match.reproducer,
        reproducer_title=next(each.title for each in tracked.reproducers if each.id == match.reproducer),
        issue=issue.name,
        issue_title=issue.title or "",
        url=issue.link,
        evidence=match.evidence,
        status="suggested",
        linked_to=None,
        command=command if issue.link else None,
    )
    return _beside(link, tracked.row.upstream)


def _beside(link: SuggestedLink, current: str | None) -> SuggestedLink:
    """Return the suggestion as it stands beside the link that its finding has."""
    if current is None:
        return link
    return replace(link, status="linked already" if current == link.url else "linked elsewhere", linked_to=current)


def _compilers_of(tracked: TrackedFinding) -> set[CompilerRow]:
    failures = (check for check in tracked.checks if check.outcome == "fails")
    return {tracked.snapshot.compilers[check.compiler] for check in failures if check.compiler}


def _reproducers_of(tracked: TrackedFinding, database: Database) -> Iterator[KnownReproducer]:
    failed_on = frozenset(compiler.sha256 for compiler in _compilers_of(tracked))
    for each in tracked.reproducers:
        if each.is_anchor or each is tracked.best_reproducer:
            yield KnownReproducer(each.id, tracked.row.id, each.signatures, stored_recording(database, each), failed_on)


def _other_releases(findings: Sequence[TrackedFinding], today: Compiler) -> list[OtherRelease]:
    """Return the other toolchains on which findings were seen, the newest first."""
    now = CompilerRow(sha256=today.sha256, toolchain=today.toolchain, version=today.version)
    rows = sorted({row for each in findings for row in _compilers_of(each)}, key=release_order, reverse=True)
    older = {row.toolchain: is_later(now, row) for row in rows if row.toolchain != today.toolchain}
    return [OtherRelease(toolchain, is_older) for toolchain, is_older in older.items()]
