"""A saved case, attempt or group, checked against its records before anything runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict, replace

from broker.errors import FarmError
from broker.messages import MoonBitWork, Replay, Replayed, Work
from broker.programs import Known, Program, Programs, one_file
from broker.records import Attempt, Case, FindingKind, Group, Result, Signature
from broker.settings import CONFIGURATIONS, Configuration, Plan
from farm.config.campaign import ExecutionSettings
from farm.evidence import folder
from farm.kinds.exhibit import Behaviour, Dossier, Exhibit, Place, Rerun, Saved, refusal
from farm.kinds.moonbit import moonsmith
from farm.kinds.moonbit.plan import override_execution, plan_needs, settle
from farm.text_files import read_text
from worker.differential.evidence import EQUIVALENCE
from worker.differential.judge import host_error, last_step
from worker.differential.saving import EXPECTED, listing_name, restored
from worker.differential.symptoms import signatures_of, symptoms_of
from worker.identity import is_same_failure


@dataclass(frozen=True)
class Replayable(Saved):
    programs: Programs
    execution: ExecutionSettings

    def rerun(self, overrides: Sequence[str], place: Place) -> Rerun:
        execution, first = override_execution(self.execution, overrides), self.programs[0]
        plan = settle(execution, place.offers(execution.toolchain))
        answer = place.perform(Replay(plan=plan, programs=self.programs), plan_needs(plan))
        if not (isinstance(answer, Replayed) and len(answer.attempts) == len(self.programs)):
            raise refusal(answer)
        pairs = zip(self.programs, answer.attempts, strict=True)
        results = [replace(result, member=program.member) for program, attempt in pairs for result in attempt.results]
        return Rerun(
            comparison=answer.comparison,
            finding=answer.finding,
            behaviours=tuple(_behaviour(result, [result.name]) for result in results),
            results=tuple({"configuration": r.name, "status": r.status, "stdout": r.stdout} for r in results),
            error=host_error(results),
            exhibit=ProgramExhibit(answer.attempts[0], first.listing, first.expected, "", first.known.is_valid),
            evidence=answer.evidence,
            files=answer.files,
        )


class ProgramExhibit(Exhibit[Attempt]):
    @property
    def program(self) -> Program:
        program = restored(self.attempt, self.source, self.expected)
        # A database of the first release said only this of a file that a person added.
        return program if self.known_valid else replace(program, known=Known())

    def failures(self) -> list[Signature]:
        return [symptom.signature for symptom in symptoms_of(self.attempt.results, self.program)]

    def signatures(self, like: Signature | None = None) -> list[Signature]:
        return signatures_of(like or self.failures()[0], self.attempt.results, self.program)

    def dossier(self, failing_configuration: str) -> Dossier:
        attempt = self.attempt
        target, mode = Configuration.named(failing_configuration)
        versions = ", ".join(f"{name} {version or 'unknown'}" for name, version in attempt.versions.items())
        main = next(package.folder or "." for package in attempt.program.packages if package.is_main)
        saving = "as main.mbt in an executable package" if attempt.program.is_one_file else "as the files that it names"
        return Dossier(
            source=self.source,
            language="moonbit",
            expected=self.expected,
            behaviours=_grouped(attempt),
            notes=(
                f"Toolchain {attempt.compiler.toolchain}: {versions}.",
                f"With moon alone: save the program {saving}, and run:",
            ),
            recipe=(f"moon run {main} --target {target} --{mode}",),
            reduction_note=self.note,
        )

    def statuses(self) -> dict[str, str]:
        failing = {name: failure.kind for failure in self.failures() for name in failure.configurations}
        return {
            result.configuration: failing.get(result.configuration, result.status) for result in self.attempt.results
        }

    def failures_like(self, known: Signature, kinds: set[FindingKind]) -> list[Signature]:
        now = (self.signatures(failure)[0] for failure in self.failures() if failure.kind in kinds)
        return [each for each in now if is_same_failure(known, each)]

    def repeats_good_side(self, recorded: Exhibit[Attempt]) -> bool:
        before = {result.stdout for result in recorded.attempt.results if result.status == "valid"}
        return self.expected is not None or not before or self.attempt.results[0].stdout in before

    def saved(self, tonight: Work | None) -> Replayable:
        toolchain = tonight.plan.toolchain if isinstance(tonight, MoonBitWork) else "auto"
        execution = ExecutionSettings(**asdict(self.attempt.execution))
        return Replayable((self.program,), replace(execution, toolchain=toolchain, equivalent_variants=False))


def open_file(path: Path, expect: Path | None) -> Replayable:
    expected = read_text(expect) if expect else None
    if expected and not expected.endswith("\n"):
        expected += "\n"  # A MoonBit program prints only whole lines, and editors drop the last line end.
    return Replayable((replace(one_file(read_text(path)), expected=expected),), ExecutionSettings())


def open_saved(case: Path, record: Path | None) -> Replayable:
    inner = record.parent if record else None
    if moonsmith.wrote(record or case / "case.json"):
        replayable = Replayable(*moonsmith.open_case(case, inner), case=case)
    else:
        replayable = open_evidence(case, inner or _original(case))
    _check_configurations(replayable.execution, inner or case)
    return replayable


def _check_configurations(execution: ExecutionSettings | Plan, path: Path) -> None:
    if unknown := set(execution.configurations or ()) - set(CONFIGURATIONS):
        raise FarmError(f"{path} names the unknown configuration `{min(unknown)}`", "use the release that saved it")


def _original(case: Path) -> Path:
    """The attempt or group in which the case first ran, which holds the same source."""
    record = folder.load(case / "case.json", Case)
    folder.verified_texts(case, record.files)
    _check_configurations(record.execution, case)
    is_group = record.execution.equivalent_variants
    for path in sorted(case.glob("groups/*/group.json" if is_group else "attempts/*/attempt.json")):
        if (folder.load(path, Group) if is_group else folder.load(path, Attempt)).purpose == "original":
            return path.parent
    raise FarmError(f"{case} has lost its original attempt", "run `farm replay` on its original.mbt instead")


def _members(case: Path, path: Path) -> dict[str | None, Path]:
    if not (path / "group.json").exists():
        return {None: path}
    group = folder.load(path / "group.json", Group)
    if group.relation != EQUIVALENCE:
        raise FarmError(f"{path} has the unknown relation `{group.relation}`", "use the release that saved it")
    texts = folder.verified_texts(case, group.files)
    for attempt in group.members.values() or ["its members"]:
        _required(texts, f"{attempt}/attempt.json", path)
    return {member: case / attempt for member, attempt in group.members.items()}


def open_evidence(case: Path, evidence: Path) -> Replayable:
    programs = []
    for member, path in _members(case, evidence).items():
        attempt = folder.load(path / "attempt.json", Attempt)
        texts = folder.verified_texts(path, attempt.files)
        listing = _required(texts, listing_name(attempt.program), path)
        programs.append(replace(restored(attempt, listing, texts.get(EXPECTED)), member=member))
    return Replayable(
        tuple(programs), ExecutionSettings(**asdict(attempt.execution)), case=case, versions=attempt.versions
    )


def _required(texts: dict[str, str], name: str, owner: Path) -> str:
    if name not in texts:
        raise FarmError(f"the record of {owner} does not name {name}", "the folder is damaged: copy it again")
    return texts[name]


def _behaviour(result: Result, where: Sequence[str]) -> Behaviour:
    return Behaviour(tuple(where), result.stdout or "", _trouble(result), result.injected)


def _grouped(attempt: Attempt) -> tuple[Behaviour, ...]:
    alike: dict[tuple[object, ...], list[Result]] = {}
    for result in attempt.results:
        alike.setdefault((result.status, result.stdout, result.diagnosis), []).append(result)
    return tuple(_behaviour(group[0], [result.configuration for result in group]) for group in alike.values())


def _trouble(result: Result) -> str | None:
    """What went wrong with a result that is not valid, in one line."""
    step = last_step(result)
    if result.status == "valid":
        return None
    if result.repeat:
        return f"output varies between runs: {step.stdout[:100]!r}, and then {result.repeat.stdout[:100]!r}"
    if result.diagnosis:
        return f"{result.status}: {result.diagnosis.message}"
    if step.status == "timed-out":
        return f"{result.status}: the {'run' if result.run else 'build'} took over {step.timeout_ms} ms"
    return f"{result.status}: {step.stderr.strip()}".removesuffix(": ")
