"""All that a report says of one finding, gathered from its task folder."""

from dataclasses import dataclass
from pathlib import Path

from broker.records import Attempt, Group, Reduction, Result
from farm.collector import folder
from farm.collector.summary import Finding
from farm.report.text import clock
from worker.differential.judge import last_step


@dataclass(frozen=True)
class Dossier:
    finding: Finding
    source: str
    expected: str | None
    attempt: Attempt
    reduction: Reduction | None

    def behaviours(self) -> list[tuple[list[str], Result]]:
        """The results, with those that behaved alike shown once."""
        alike: dict[tuple[object, ...], tuple[list[str], Result]] = {}
        for result in self.attempt.results:
            key = (result.status, result.stdout, result.diagnosis)
            alike.setdefault(key, ([], result))[0].append(result.configuration)
        return list(alike.values())

    def reduction_note(self) -> str:
        if self.reduction is None:
            return "not reduced"
        reduction = self.reduction
        before, after = reduction.cost_before[0], reduction.cost_after[0]
        return (
            f"{1 - after / before:.0%} of {reduction.cost_model[0]} removed ({before} to {after})"
            f" in {clock(reduction.elapsed_ms / 1000)}, {len(reduction.trials)} candidates"
        )


def open_dossier(root: Path, finding: Finding) -> Dossier:
    attempt = root / finding.evidence
    if (attempt / "group.json").exists():
        members = folder.load(attempt / "group.json", Group).members.values()
        candidates = [attempt.parents[1] / member for member in members]
        source = folder.read_bytes(root / finding.reproducer)
        attempt = next(path for path in candidates if folder.read_bytes(path / "main.mbt") == source)
    return Dossier(
        finding=finding,
        source=_text(root / finding.reproducer),
        expected=_text(root / finding.expected) if finding.expected else None,
        attempt=folder.load(attempt / "attempt.json", Attempt),
        reduction=folder.load(root / finding.reduction, Reduction) if finding.reduction else None,
    )


def trouble(result: Result) -> str | None:
    """What went wrong with a result that is not valid, in one line."""
    step = last_step(result)
    if result.status == "valid":
        return None
    if result.diagnosis:
        return f"{result.status}: {result.diagnosis.message}"
    if step.status == "timed-out":
        return f"{result.status}: the {'run' if result.run else 'build'} took over {step.timeout_ms} ms"
    return f"{result.status}: {step.stderr.strip()}".removesuffix(": ")


def _text(path: Path) -> str:
    return folder.read_bytes(path).decode(errors="replace")
