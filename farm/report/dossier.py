"""All that a report says of one finding, gathered from its task folder. It is the same for every kind of campaign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from broker.aotjit import SIDES
from broker.records import Attempt, Group, PairAttempt, Reduction, Result
from farm.collector import folder
from farm.collector.summary import Finding
from farm.report.rows import difference_line
from farm.report.text import clock, command_line
from worker.differential.judge import last_step

_MOST_DIFFS = 10


@dataclass(frozen=True)
class Behaviour:
    """What some configurations all did."""

    where: tuple[str, ...]
    output: str
    trouble: str | None = None
    injected: bool = False


@dataclass(frozen=True)
class Dossier:
    source: str
    language: str
    expected: str | None
    behaviours: tuple[Behaviour, ...]
    notes: tuple[str, ...]
    recipe: tuple[str, ...]
    """The commands that show it without the farm. The last note leads into them."""
    reduction_note: str
    differences: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exhibit:
    """The one program that shows a finding, and how it ran."""

    attempt: Attempt | PairAttempt
    source: str
    expected: str | None
    note: str


def open_exhibit(root: Path, finding: Finding) -> Exhibit:
    evidence, source = root / finding.evidence, _text(root / finding.reproducer)
    note = _reduction_note(folder.load(root / finding.reduction, Reduction) if finding.reduction else None)
    if (evidence / "group.json").exists():
        members = (
            evidence.parents[1] / member for member in folder.load(evidence / "group.json", Group).members.values()
        )
        evidence = next(path for path in members if _text(path / "main.mbt") == source)
    expected = _text(root / finding.expected) if finding.expected else None
    return Exhibit(folder.load_attempt(evidence / "attempt.json"), source, expected, note)


def open_dossier(root: Path, finding: Finding) -> Dossier:
    return dossier_of(open_exhibit(root, finding), finding.configurations[0])


def dossier_of(exhibit: Exhibit, failing_configuration: str) -> Dossier:
    attempt, source, note = exhibit.attempt, exhibit.source, exhibit.note
    if isinstance(attempt, PairAttempt):
        return _of_pair(attempt, source, note)
    target, _, mode = failing_configuration.rpartition("-")
    versions = ", ".join(f"{name} {version or 'unknown'}" for name, version in attempt.versions.items())
    return Dossier(
        source=source,
        language="moonbit",
        expected=exhibit.expected,
        behaviours=_grouped(attempt),
        notes=(
            f"Toolchain {attempt.compiler.toolchain}: {versions}.",
            "With moon alone: save the program as main.mbt in an executable package, and run:",
        ),
        recipe=(f"moon run . --target {target} --{mode}",),
        reduction_note=note,
    )


def behaviour_of(result: Result, where: Sequence[str]) -> Behaviour:
    return Behaviour(tuple(where), result.stdout or "", _trouble(result), result.injected)


def pair_behaviours(attempt: PairAttempt) -> Iterator[Behaviour]:
    if attempt.row is None:
        build = attempt.builds[-1]
        ending = f"{build.status} {'' if build.code is None else build.code}".strip()
        yield Behaviour(("aot",), "", f"{PurePath(build.command[0]).name} {ending}: {build.stderr.strip()}")
        return
    for name, side in zip(SIDES, (attempt.row.aot, attempt.row.jit), strict=True):
        trouble = f"{side.spawn_error or side.ending}\n{side.stderr}".strip()
        yield Behaviour((name,), side.stdout, None if side.exit_code == 0 else trouble)


def _of_pair(attempt: PairAttempt, source: str, note: str) -> Dossier:
    suite, name = attempt.suite, attempt.specimen.file_name
    commands = [*suite.build, (str(suite.aot_exe), *suite.aot_args), (suite.jit_spec.cmd, *suite.jit_spec.args)]
    values = {"{source}": str(name), "{exe}": "./aot", "{dir}": ".", "{seed}": str(attempt.specimen.seed)}

    def filled(word: str) -> str:
        for placeholder, value in values.items():
            word = word.replace(placeholder, value)
        return word

    hashes = ", ".join(f"{program} {str(digest)[:12]}" for program, digest in attempt.versions.items())
    return Dossier(
        source=source,
        language=PurePath(attempt.subject).suffix.removeprefix("."),
        expected=None,
        behaviours=tuple(pair_behaviours(attempt)),
        notes=(
            f"Programs, by SHA-256: {hashes}.",
            f"Save it as {name or 'request.json'}, and run:",
        ),
        recipe=tuple(command_line(*map(filled, words)) for words in commands)
        if name
        else ("farm compare request.json",),
        differences=tuple(map(difference_line, attempt.row.diffs[:_MOST_DIFFS] if attempt.row else ())),
        reduction_note=note,
    )


def _grouped(attempt: Attempt) -> tuple[Behaviour, ...]:
    alike: dict[tuple[object, ...], list[Result]] = {}
    for result in attempt.results:
        alike.setdefault((result.status, result.stdout, result.diagnosis), []).append(result)
    return tuple(behaviour_of(group[0], [result.configuration for result in group]) for group in alike.values())


def _reduction_note(reduction: Reduction | None) -> str:
    if reduction is None:
        return "not reduced"
    before, after = reduction.cost_before[0], reduction.cost_after[0]
    return (
        f"{100 * (before - after) // max(before, 1)}% of {reduction.cost_model[0]} removed ({before} to {after})"
        f" in {clock(reduction.elapsed_ms / 1000)}, {len(reduction.trials)} candidates"
    )


def _trouble(result: Result) -> str | None:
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
