"""Put findings in the order in which to fix them, and say their triage in a few words."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from broker.model.triage import SEVERITIES, Severity, Triage
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from farm.store.summary import Finding, Summary


def component_words(triage: Triage) -> str:
    """Return the component for a table's cell, where `?` marks a guess."""
    return triage.component + "?" * (triage.is_guess and triage.component != "unknown")


def triage_words(triage: Triage) -> str:
    """Return words such as `critical, probably in js`."""
    if triage.component == "unknown":
        return f"{triage.severity}, component unknown"
    return f"{triage.severity}, {'probably ' * triage.is_guess}in {triage.component}"


def severity_counts(severities: Iterable[Severity]) -> dict[Severity, int]:
    """Count each severity that occurs, from the worst."""
    counts = Counter(severities)
    return {severity: counts[severity] for severity in SEVERITIES if counts[severity]}


def tracked_findings(snapshot: FindingsSnapshot, task: str) -> dict[str, TrackedFinding]:
    """Return the database's findings by the ids that this campaign gave them."""
    sightings = (each for tracked in snapshot.findings.values() for each in tracked.sightings)
    return {
        each.bucket: snapshot.by_reproducer[each.reproducer]
        for each in sorted(sightings, key=lambda each: -each.id)
        if snapshot.campaigns[each.campaign].task == task
    }


def ranked(summary: Summary, snapshot: FindingsSnapshot | None) -> Summary:
    """Return the summary to show: its findings have the database's triage, and the worst comes first."""
    tracked_as = tracked_findings(snapshot, summary.task) if snapshot else {}

    def urgency(finding: Finding) -> tuple[object, ...]:
        tracked = tracked_as.get(finding.id)
        is_closed = tracked.is_closed if tracked else finding.state == "ignored"
        severity, *within = min(finding.rank, tracked.rank) if tracked else finding.rank
        return is_closed, severity, finding.state == "unconfirmed", *within

    findings = (
        replace(each, triage=tracked_as[each.id].triage) if each.id in tracked_as else each for each in summary.findings
    )
    return replace(summary, findings=tuple(sorted(findings, key=urgency)))
