"""Turn the reductions in task folders into JSON lines, for the labelled corpus in `reproducers/`."""

from collections.abc import Iterator
from pathlib import Path

import click
import msgspec
from msgspec import Struct

from broker.model.observations import Diagnosis, Observation
from broker.model.records import Attempt, Case, FindingKind, Result, ResultStatus
from broker.model.reductions import Reduction

# A program that never ends prints without end. This much beyond the right output shows how it goes wrong.
_SPARE_CHARACTERS = 80


class Target(Struct, frozen=True):
    """The failure that the reduction kept."""

    kind: FindingKind
    configuration: str


class ShortResult(Struct, frozen=True, omit_defaults=True):
    configuration: str
    status: ResultStatus
    stdout: str | None = None
    """None if the build failed, so that nothing ran."""
    diagnosis: Diagnosis | None = None

    def rebuilt(self) -> Result:
        """As much of the result as its symptoms depend on. Commands, limits and exit codes are placeholders."""

        def step(*, failed: bool, stdout: str = "") -> Observation:
            code = 1 if failed else 0
            return Observation(command=(), timeout_ms=0, output_limit=0, status="exited", code=code, stdout=stdout)

        return Result(
            configuration=self.configuration,
            status=self.status,
            build=step(failed=self.stdout is None),
            run=None if self.stdout is None else step(failed=self.status != "valid", stdout=self.stdout),
            diagnosis=self.diagnosis,
        )


class Reproducer(Struct, frozen=True, kw_only=True):
    bug: str | None = None
    """The label, which is added afterwards."""
    seed: int
    source: str
    expected: str
    target: Target
    results: tuple[ShortResult, ...]


def shortened(result: Result, expected: str) -> ShortResult:
    stdout = result.stdout and result.stdout[: len(expected) + _SPARE_CHARACTERS]
    return ShortResult(result.configuration, result.status, stdout, result.diagnosis)


def reductions_of(task: Path) -> list[tuple[Path, Reduction]]:
    """Each with its case folder, in the order in which they ended."""
    paths = task.glob("cases/*/attempts/*/reduction*.json")
    found = [(path.parents[2], msgspec.json.decode(path.read_bytes(), type=Reduction)) for path in paths]
    return sorted(found, key=lambda each: each[1].recorded_ms)


def reproducer_of(case: Path, reduction: Reduction) -> Reproducer:
    attempt = msgspec.json.decode((case / reduction.best / "attempt.json").read_bytes(), type=Attempt)
    expected = (case / str(reduction.expected)).read_bytes().decode()
    return Reproducer(
        seed=msgspec.json.decode((case / "case.json").read_bytes(), type=Case).generation.seed,
        source=(case / reduction.reproducer).read_bytes().decode(),
        expected=expected,
        target=Target(reduction.target.signature.kind, reduction.target.result),
        results=tuple(shortened(result, expected) for result in attempt.results),
    )


def harvest(task: Path) -> Iterator[Reproducer]:
    """Those whose reduction ran to its end, and whose right output is known."""
    for case, reduction in reductions_of(task):
        if reduction.stop_reason in ("minimal", "already-known") and reduction.expected:
            yield reproducer_of(case, reduction)


@click.command()
@click.argument("tasks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(tasks: tuple[Path, ...]) -> None:
    """Print each distinct reproducer in the task folders TASKS, with no label."""
    seen: set[str] = set()
    for task in tasks:
        for reproducer in harvest(task):
            if reproducer.source not in seen:
                seen.add(reproducer.source)
                click.echo(msgspec.json.encode(reproducer))


if __name__ == "__main__":
    main()
