"""A saved case, attempt or group, checked against its records before anything runs."""

import dataclasses
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError
from broker.model.campaign import ExecutionSettings
from broker.model.judgements import Judgement
from broker.model.messages import Answer, MoonBitWork, Reduce, Replay, Replayed, Work
from broker.model.programs import Known, Program, Programs
from broker.model.records import Attempt, Case, Group, Result, Signature, Symptom
from broker.model.settings import (
    MEMORY_UNDER_MOON_MB,
    NAMED_CONFIGURATIONS,
    Configuration,
    Generation,
    Plan,
    switches_of,
)
from broker.model.triage import Triage
from broker.text import command_line, one_line
from broker.text_files import read_text
from worker.pipeline.unfinished import unreduced
from worker.planning.recording import (
    RIGHT,
    Description,
    Executor,
    Recording,
    ReplayResult,
    SavedProgram,
    no_such_test,
    refusal,
)
from worker.targets.moonbit.campaign import moonsmith
from worker.targets.moonbit.campaign.call_findings import as_test_block
from worker.targets.moonbit.campaign.plan import override_execution, plan_needs, settings_of, settle
from worker.targets.moonbit.campaign.project import read_program
from worker.targets.moonbit.campaign.wording import behaviour, extras, grouped, omissions, test_lines
from worker.targets.moonbit.identity import DISAGREEMENT, FailureFacts, is_misbehaviour, is_same_failure, title, triage
from worker.targets.moonbit.project.manifests import manifests
from worker.targets.moonbit.project.packages import entered, has_main
from worker.targets.moonbit.project.pieces import packages_to_run, with_only
from worker.targets.moonbit.project.tests import tests_of
from worker.targets.moonbit.running.backends import compare_backends
from worker.targets.moonbit.running.cures import is_cured
from worker.targets.moonbit.running.evidence import EQUIVALENCE
from worker.targets.moonbit.running.facts import facts_of
from worker.targets.moonbit.running.judge import complaint_of, host_error, judged
from worker.targets.moonbit.running.saving import EXPECTED, listing_name, restored, shown_listing
from worker.targets.moonbit.running.symptoms import signatures_of, symptoms_of
from worker.targets.moonbit.running.views import view

log = logging.getLogger(__name__)

_ONE_COMPUTATION = {"wrong-output", "runtime-crash", "hang"}


@dataclass(frozen=True)
class SavedMoonBit(SavedProgram):
    programs: Programs
    execution: ExecutionSettings
    is_strict: bool = True
    test: str | None = None

    def with_only_tests(self, text: str) -> "SavedMoonBit":
        """Leave out the packages that have no such test too. A part of a saved case is not added to that case."""
        first = self.programs[0]
        if not (names := [first.name_of(each) for each in packages_to_run(first, text)]):
            if name := next((each for each in first.unrun if text in each), None):
                raise FarmError(f"--test: {name} cannot be run", first.unrun[name])
            raise no_such_test(text)
        programs = tuple(with_only(each, names) for each in self.programs)
        return dataclasses.replace(self, programs=programs, test=text, case=None)

    def vouched_for(self) -> "SavedMoonBit":
        programs = tuple(replace(each, known=replace(each.known, is_valid=True)) for each in self.programs)
        return SavedMoonBit(programs, self.execution)

    def order(self, overrides: Sequence[str], executor: Executor, sections: Sequence[str] = ("execution",)) -> Replay:
        """Order a replay. Unless the configurations are named, those that the program does not support are left out."""
        execution, program = override_execution(self.execution, overrides, sections), self.programs[0]
        plan = settle(execution, executor.offers(execution.toolchain))
        supported = tuple(name for name in plan.configurations if entered(program, name))
        is_named = isinstance(execution.configurations, tuple)
        plan = plan if is_named or len(supported) < 2 else replace(plan, configurations=supported)
        return Replay(
            plan=plan, programs=self.programs, is_strict=self.is_strict, may_leave_out=not is_named, test=self.test
        )

    def rerun(self, overrides: Sequence[str], executor: Executor) -> ReplayResult:
        job = self.order(overrides, executor)
        return self.shown(executor.perform(job, plan_needs(job.plan)))

    def order_reduction(
        self, fresh: Recording[Attempt], failure: Signature, overrides: Sequence[str], case: Path | None
    ) -> Reduce:
        (program,) = self.programs
        symptoms = symptoms_of(fresh.attempt.results, program)
        symptom = max(
            symptoms,
            key=lambda each: (
                unreduced(each, program.listing).essence == failure.essence,
                is_same_failure(failure, each.signature),
            ),
        )
        # Its generator shrinks it best. With the case gone, it is shrunk as any text is.
        facts = folder.load(case / "case.json", Case).generation if case and (case / "case.json").exists() else None
        work = MoonBitWork(generation=facts.settings if facts else Generation(), plan=fresh.attempt.execution)
        seed = facts.seed if facts else 0
        return Reduce(work=work, index=0, seed=seed, ordinal=0, symptom=symptom, limit=0, programs=self.programs)

    def shown(self, answer: Answer) -> ReplayResult:
        first = self.programs[0]
        if not (isinstance(answer, Replayed) and len(answer.attempts) == len(self.programs)):
            raise refusal(answer)
        pairs = zip(self.programs, answer.attempts, strict=True)
        results = [replace(result, member=program.member) for program, attempt in pairs for result in attempt.results]
        for result in results:
            for step in filter(None, (result.build, result.run)):
                log.info(
                    "%s: %s took %d ms\n%s", result.name, command_line(*step.command), step.duration_ms, step.stderr
                )
        return ReplayResult(
            comparison=answer.comparison,
            finding=answer.finding,
            behaviours=tuple(behaviour(result, [result.name], first) for result in results),
            results=tuple({"configuration": r.name, "status": r.status, "stdout": r.stdout} for r in results),
            error=host_error(results),
            recording=ProgramRecording(answer.attempts[0], shown_listing(first), first.expected),
            evidence=answer.evidence,
            files=answer.files,
            details=(*test_lines(results), *omissions(first, results), *left_out_lines(answer)),
            extras=extras(first, results) | ({"left_out": answer.left_out} if answer.left_out else {}),
        )


class ProgramRecording(Recording[Attempt]):
    @property
    def program(self) -> Program:
        return restored(self.attempt, self.source, self.expected)

    def failures(self) -> list[Signature]:
        return [symptom.signature for symptom in symptoms_of(self.attempt.results, self.program)]

    def signatures(self, like: Signature | None = None) -> list[Signature]:
        return signatures_of(like or self.failures()[0], self.attempt.results, self.program)

    def description(self, failing_configuration: str) -> Description:
        attempt = self.attempt
        target, mode = Configuration.named(failing_configuration)
        switches = "".join(f"{name}={value} " for name, value in switches_of(failing_configuration).items())
        versions = {name: version or "unknown" for name, version in attempt.versions.items()}
        program, symptoms = self.program, symptoms_of(attempt.results, self.program)
        test = next((each.test for each in symptoms if failing_configuration in each.signature.configurations), None)
        mains = [
            package.folder or "." for package in entered(program, failing_configuration) if has_main(program, package)
        ]
        has_tests = any(tests_of(program, package, failing_configuration) for package in program.packages)
        commands = [] if test else [f"run {main}" for main in mains]
        commands += ["test"] if has_tests else [] if commands else ["build"]
        saving = (
            f"as main.mbt in {'an executable' if mains else 'a'} package"
            if program.is_one_file
            else "as the files that it names"
        )
        written = {} if program.is_one_file else manifests(program)
        like = next(
            (each.signature for each in symptoms if failing_configuration in each.signature.configurations), None
        )
        own = self.signatures(like) if like else []
        crashed = (
            r for r in attempt.results if (r.configuration, r.status) == (failing_configuration, "compiler-crash")
        )
        crash = next(crashed, None)
        is_the_librarys = bool(own) and self.triage(own[0]).is_in_the_library
        general = Description(
            source=self.source + "".join(f"\n// {path}\n{text}" for path, text in written.items()),
            language="moonbit",
            expected=None if test else self.expected,
            behaviours=grouped([view(result, test) if test else result for result in attempt.results], program),
            notes=(
                *([f"The test that shows it is {test}."] if test else []),
                f"To reproduce it without moonfarm, save the program {saving}, and run:",
            ),
            recipe=tuple(f"{switches}moon {command} --target {target} --{mode}" for command in commands),
            reduction_note=self.note,
            addressee="crash" if crash else "library" if is_the_librarys else "compiler",
            failing=tuple(dict.fromkeys(name for each in own for name in each.configurations))
            or (failing_configuration,),
            versions={"toolchain": attempt.compiler.toolchain, **versions},
            log=crash.build.stderr.strip() if crash and "\n" in crash.build.stderr.strip() else "",
        )
        return as_test_block(general, program, self.source, attempt.results)

    def judgements(self) -> tuple[Judgement, ...]:
        return compare_backends(self.program, self.attempt.results)

    def fingerprint(self) -> str:
        return self.source + self.program.link_comments

    def title(self, known: Signature | None = None) -> str:
        return title(self._facts(known))

    def triage(self, known: Signature | None = None) -> Triage:
        return triage(self._facts(known))

    def _facts(self, known: Signature | None) -> FailureFacts:
        return facts_of(known or self.signatures()[0], self.attempt.results, self.program, self.source)

    def statuses(self) -> dict[str, str]:
        """Say of each configuration only what it did itself, whatever the kind of the finding."""
        cells: dict[str, str] = {result.configuration: result.status for result in self.attempt.results}
        for symptom in reversed(symptoms_of(self.attempt.results, self.program)):
            views = [view(result, symptom.test) for result in self.attempt.results]
            cells |= _cells_of(
                symptom, [each for each in views if each.configuration in symptom.signature.configurations]
            )
        return cells

    def failures_like(self, known: Signature) -> list[Signature]:
        kinds = _ONE_COMPUTATION if is_misbehaviour(known) else {known.kind}
        now = (self.signatures(failure)[0] for failure in self.failures() if failure.kind in kinds)
        return [each for each in now if is_same_failure(known, each)]

    def repeats_good_side(self, recorded: Recording[Attempt]) -> bool:
        before = {result.stdout for result in recorded.attempt.results if result.status == "valid"}
        return self.expected is not None or not before or self.attempt.results[0].stdout in before

    def output_on(self, configurations: Collection[str]) -> str | None:
        """Return what all those configurations printed. Return None unless each ran it, and all printed the same."""
        results = [each for each in self.attempt.results if each.configuration in configurations]
        are_whole = all(each.status == "valid" and each.run and not each.run.trimmed for each in results)
        outputs = {each.stdout for each in results}
        return outputs.pop() if self.program.judged_after == "run" and are_whole and len(outputs) == 1 else None

    def with_right_output_from(self, original: Recording[Attempt]) -> "ProgramRecording | None":
        """Take the word of the configurations that gave the original's right output, if they still agree."""
        if self.expected is not None or original.expected is None:
            return None
        expected = self.output_on([name for name, cell in original.cells().items() if cell == RIGHT])
        if expected is None:
            return None
        comparison = judged(self.attempt.results, replace(self.program, expected=expected))
        answered = ProgramRecording(replace(self.attempt, comparison=comparison), self.source, expected, self.note)
        kinds_before, kinds_now = ([each.kind for each in one.failures()[:1]] for one in (self, answered))
        return answered if kinds_now and kinds_now == kinds_before else None

    def fails_as_it_should(self, recorded: Recording[Attempt]) -> bool:
        return is_cured(self.program, recorded.attempt.results, self.attempt.results)

    def refusal(self) -> str | None:
        results = self.attempt.results
        return complaint_of(results[0]) if all(result.status == "rejected" for result in results) else None

    def saved(self, tonight: Work | None) -> SavedMoonBit:
        toolchain = tonight.plan.toolchain if isinstance(tonight, MoonBitWork) else "auto"
        execution = settings_of(self.attempt.execution)
        return SavedMoonBit((self.program,), replace(execution, toolchain=toolchain, equivalent_variants=False))


def _cells_of(symptom: Symptom, results: Sequence[Result]) -> dict[str, str]:
    if symptom.signature.message == DISAGREEMENT:
        answer = "differs" if len({each.stdout for each in results if each.status == "valid"}) > 1 else "ends"
        return {each.configuration: answer if each.status == "valid" else each.status for each in results}
    kind: str = symptom.signature.kind
    if kind == "outside-contract":
        kind = "wrong-output" if symptom.against else symptom.status
    return dict.fromkeys((each.configuration for each in results), kind)


def left_out_lines(answer: Replayed) -> list[str]:
    return [f"left out {name}: {one_line(why)}" for name, why in answer.left_out.items()]


def open_program(path: Path, expect: Path | None, should_pass: bool = False) -> SavedMoonBit:
    """Open a person's file, script, package or module."""
    expected = read_text(expect) if expect else None
    if expected and not expected.endswith("\n"):
        expected += "\n"  # A MoonBit program prints only whole lines, and editors drop the last line end.
    program = replace(read_program(path), expected=expected, known=Known(passes_its_tests=should_pass))
    if expect and not any(has_main(program, package) for package in program.packages if package.is_entered):
        raise FarmError(f"--expect gives what `main` prints, and {path} has no `main`", "for tests, use --should-pass")
    return SavedMoonBit((program,), ExecutionSettings(configurations="all", memory_limit_mb=MEMORY_UNDER_MOON_MB))


def open_saved(case: Path, record: Path | None) -> SavedMoonBit:
    inner = record.parent if record else None
    if moonsmith.wrote(record or case / "case.json"):
        replayable = SavedMoonBit(*moonsmith.open_case(case, inner), case=case)
    else:
        replayable = open_evidence(case, inner or _original(case))
    _check_configurations(replayable.execution, inner or case)
    return replayable


def _check_configurations(execution: ExecutionSettings | Plan, path: Path) -> None:
    if unknown := set(execution.configurations or ()) - set(NAMED_CONFIGURATIONS):
        raise FarmError(f"{path} names the unknown configuration `{min(unknown)}`", "use the release that saved it")


def _original(case: Path) -> Path:
    """Find the attempt or group in which the case first ran, which holds the same source."""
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


def open_evidence(case: Path, evidence: Path) -> SavedMoonBit:
    programs = []
    for member, path in _members(case, evidence).items():
        attempt = folder.load(path / "attempt.json", Attempt)
        texts = folder.verified_texts(path, attempt.files)
        listing = _required(texts, listing_name(attempt.program), path)
        programs.append(replace(restored(attempt, listing, texts.get(EXPECTED)), member=member))
    return SavedMoonBit(tuple(programs), settings_of(attempt.execution), case=case, versions=attempt.versions)


def _required(texts: dict[str, str], name: str, owner: Path) -> str:
    if name not in texts:
        raise FarmError(f"the record of {owner} does not name {name}", "the folder is damaged: copy it again")
    return texts[name]
