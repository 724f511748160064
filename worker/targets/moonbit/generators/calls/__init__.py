"""`calls`: run sequences of a package's public functions on every backend, and check the laws that its types claim."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import msgspec
from msgspec.structs import replace

from broker.errors import stop_if_spoiled
from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import EVERYTHING, MAIN_FILE, CallTest, Known, Program
from broker.model.records import GenerationFacts, Notice, Result
from worker.dice import Dice
from worker.targets.moonbit.generators.calls.blocks import Block, file_for_test, program_of
from worker.targets.moonbit.generators.calls.catalogue import Catalogue
from worker.targets.moonbit.generators.calls.drawing import Feedback, SequenceDrawer
from worker.targets.moonbit.generators.calls.examples import Examples, examples_in
from worker.targets.moonbit.generators.calls.failures import Failure, LawTally, blame, failure_in
from worker.targets.moonbit.generators.calls.harness import BROKEN, KEPT, RAISED, STOPPED
from worker.targets.moonbit.generators.calls.omissions import Omission, notices_of
from worker.targets.moonbit.generators.calls.operations import Role
from worker.targets.moonbit.generators.calls.reach import Reach
from worker.targets.moonbit.generators.calls.reading import is_internal, read_interface
from worker.targets.moonbit.generators.calls.screening import TRAPPED, Screened, Screener, Trace
from worker.targets.moonbit.generators.calls.sequences import Steps, functions_in, needed_for, running
from worker.targets.moonbit.generators.calls.shrinking import shrunk
from worker.targets.moonbit.generators.interfaces.constants import Thresholds, thresholds_in
from worker.targets.moonbit.generators.protocol import (
    CompilerUnderTest,
    Generated,
    Inventory,
    Screening,
    one_for_each_target,
)
from worker.targets.moonbit.generators.subjects import package_under_test, subject_for
from worker.targets.moonbit.identity import functions_with_its_code
from worker.targets.moonbit.identity.error_places import with_place
from worker.targets.moonbit.project.packages import supports
from worker.targets.moonbit.syntax.declarations import located
from worker.targets.moonbit.syntax.rewriting import Replacement, blanked, replaced

_SEQUENCES_FOR_EACH_TARGET, _FEWEST_SEQUENCES, _MOST_SEQUENCES = 80, 2000, 3000
_SECONDS_OF_THE_FIRST_RUN, _SECONDS_OF_A_LATER_RUN = 2.5, 4.0
_COST_OF_A_TIME_OUT, _COST_OF_A_TRAP = 200, 4
_MOST_FAULTS_IN_A_SAMPLE = 16
_DOCUMENTATION = re.compile(r"^[ \t]*///.*", re.MULTILINE)


class _Package:
    """What a worker keeps of one package between its samples."""

    def __init__(self, subject: Program) -> None:
        self._subject = subject
        self.interface = read_interface(subject)
        self.catalogue = Catalogue(self.interface)
        self.reach = Reach(self.interface)
        self.feedback = Feedback()
        self.laws = LawTally()

    @cached_property
    def examples(self) -> Examples:
        folder = package_under_test(self._subject).folder
        return examples_in(text for path, text in self._subject.files.items() if path.rpartition("/")[0] == folder)

    @cached_property
    def thresholds(self) -> Thresholds:
        return thresholds_in(self.interface.packages.entries[self.interface.package])

    @cached_property
    def source(self) -> Program:
        """The subject without its tests, wherever they are written. Every line keeps its number."""
        bare = subject_for(self._subject, self.interface.package, with_tests=False)
        files = {path: _without_tests(text) if path.endswith(".mbt") else text for path, text in bare.files.items()}
        return replace(bare, files=files)


def _without_tests(text: str) -> str:
    tests = ((start, each.text) for start, each in located(text) if each.kind == "test")
    blanks = (Replacement(start, start + len(test), blanked(test)) for start, test in tests)
    return _DOCUMENTATION.sub("", replaced(text, blanks))


@lru_cache(maxsize=32)
def _package_of(encoded_subject: bytes) -> _Package:
    return _Package(msgspec.json.decode(encoded_subject, type=Program))


class Calls(Screening):
    revision = 1
    tests_a_module = True
    needs_tests = True

    def inventory(self, subject: Program) -> Inventory:
        tested = package_under_test(subject)
        if tested.is_main or is_internal(subject.name_of(tested)):
            return Inventory(0)
        catalogue = Catalogue(read_interface(subject))
        functions = tuple(catalogue.functions)
        return Inventory(len(functions), functions, notices_of(catalogue.omitted, subject.module))

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        assert job.subject
        sample = _Sample(_package_of(msgspec.json.encode(job.subject)), compiler, Dice(job.seed))
        known = {name for signature in job.known for name in functions_with_its_code(signature)}
        program = sample.run(known)
        facts = GenerationFacts(seed=job.seed, settings=work.generation, revision=self.revision)
        return Generated((program,), sample.with_counts(facts))


class _Sample:
    def __init__(self, package: _Package, compiler: CompilerUnderTest, dice: Dice) -> None:
        self._package, self._compiler, self._dice = package, compiler, dice
        self._screener = Screener(package.interface, package.source, compiler, package.feedback.refused)
        self._sequences: list[Steps] = []
        self._screened: dict[str, Screened] = {}
        self._unbuilt: list[tuple[Program, Result]] = []

    def run(self, known: set[str]) -> Program:
        """Screen a batch, and return the program to hand in: tests of the new faults, if there are any."""
        package = self._package
        count = min(
            max(_SEQUENCES_FOR_EACH_TARGET * len(package.catalogue.targets), _FEWEST_SEQUENCES), _MOST_SEQUENCES
        )
        drawer = SequenceDrawer(package.catalogue, package.examples, package.thresholds, package.feedback, self._dice)
        drawn = list(drawer.draw(count))
        self._sequences = [steps for steps, _ in drawn]
        self._screen()
        self._learn([is_wild for _, is_wild in drawn])
        failures = shrunk(
            self._one_for_each_fault(list(self._failures()), known), package.catalogue, self._screener, package.reach
        )
        blocks = [self._block(each, at) for at, each in enumerate(self._one_for_each_fault(failures, known), 1)]
        if program := program_of(blocks, package.source, self._compiler, list(self._screened)):
            return program
        for harness, result in self._unbuilt:
            if result.status in ("compiler-crash", "invalid-artifact"):
                main = harness.files[MAIN_FILE].replace("moonfarm_start()", "0")
                return replace(harness, files=harness.files | {MAIN_FILE: main}, known=Known(), judged_after="link")
        if not self._compared:
            return replace(package.source, judged_after="link") if self._is_refused else _nothing_compared()
        text = f"{len(self._compared)} sequences of calls showed no new fault"
        return Program(
            files={MAIN_FILE: f'fn main {{\n  println("{text}")\n}}\n'}, expected=f"{text}\n", known=EVERYTHING
        )

    def with_counts(self, facts: GenerationFacts) -> GenerationFacts:
        interface, module = self._package.interface, self._package.source.module
        calls = [
            step
            for at, traces in self._compared.items()
            for step in _steps_run(self._sequences[at], traces)
            if step.operation.functions
        ]
        laws = (traces for at, traces in self._compared.items() if self._sequences[at][-1].operation.law)
        called = {name for step in calls if step.operation.role is Role.CALL for name in step.operation.functions}
        refused = {name for each in self._package.feedback.refused if each.role is Role.CALL for name in each.functions}
        notices = notices_of(dict.fromkeys(filter(interface.is_own, refused - called), Omission.REFUSED), module)
        return replace(
            facts,
            tried=len(calls),
            judged=sum(any(trace.lines[-1:] in ((KEPT,), (BROKEN,)) for trace in each.values()) for each in laws),
            called=tuple(sorted(filter(interface.is_own, called))),
            notices=(*notices, *self._build_notices()),
        )

    def _screen(self) -> None:
        """Run the batch on each backend. A later one gets only the sequences that the first had time for."""
        source, tested = self._package.source, package_under_test(self._package.source)
        supported = [name for name in self._compiler.configurations if supports(source, tested, name)]
        chosen = one_for_each_target(supported, self._dice) if supported else []
        batch = dict(enumerate(self._sequences))
        for name in (*chosen, *(name for name in supported if name not in chosen)):
            # The other modes are there for a package that only one backend accepts.
            if name not in chosen and len(self._screened) != 1:
                break
            screened = self._screener.screen(
                batch, name, _SECONDS_OF_A_LATER_RUN if self._screened else _SECONDS_OF_THE_FIRST_RUN
            )
            if screened.unbuilt:
                self._unbuilt.append(screened.unbuilt)
                result = screened.unbuilt[1]
                stop_if_spoiled(result.build.stderr if result.status == "host-error" else None)
            elif screened.traces:
                batch = batch if self._screened else {at: batch[at] for at in screened.traces}
                self._screened[name] = screened

    @cached_property
    def _compared(self) -> dict[int, dict[str, Trace]]:
        """The traces of each sequence that ended on two configurations or more."""
        every = (
            (at, {name: each.traces[at] for name, each in self._screened.items() if at in each.traces})
            for at in range(len(self._sequences))
        )
        return {at: traces for at, traces in every if len(traces) > 1}

    def _learn(self, is_wild: Sequence[bool]) -> None:
        package, feedback = self._package, self._package.feedback
        for screened in self._screened.values():
            for at, finished in screened.exhausted.items():
                # An earlier call may have made the giant value on which the last one is slow.
                calls = [
                    step.operation for step in running(self._sequences[at])[: finished + 1] if step.operation.functions
                ]
                feedback.costs.update({(each, is_wild[at]): _COST_OF_A_TIME_OUT // len(calls) for each in calls})
                feedback.costs.update({(each, is_wild[at]): _COST_OF_A_TIME_OUT for each in calls[-1:]})
        for at, traces in self._compared.items():
            steps, trace = self._sequences[at], next(iter(traces.values()))
            package.laws.add(steps, [trace])
            ran = list(zip(running(steps), trace.lines, strict=False))
            feedback.runs.update((step.operation, is_wild[at]) for step, _ in ran if step.operation.functions)
            if ran and all(each.trap for each in traces.values()):
                feedback.costs[ran[-1][0].operation, is_wild[at]] += _COST_OF_A_TRAP
            made = (step for step, line in ran if line not in (RAISED, STOPPED, TRAPPED) and step.arguments)
            step = next((each for each in made if package.interface.is_declared(each.operation.result)), None)
            if step and not is_wild[at] and len(ran) == len(running(steps)):
                feedback.add_recipe(needed_for(steps, [step.number]), self._dice)

    def _failures(self) -> Iterator[Failure]:
        for at, traces in self._compared.items():
            failure = failure_in(self._sequences[at], traces, self._package.reach)
            if failure and (failure.manner != "law" or self._package.laws.is_claimed(failure.steps[-1])):
                yield failure

    def _one_for_each_fault(self, failures: Sequence[Failure], known: set[str]) -> list[Failure]:
        """Choose each new fault's shortest failure. One that calls a faulty function is nearly always passed over."""
        seen, chosen = set(known), []
        for failure in sorted(
            failures, key=lambda each: (len(running(each.steps)), len(repr([s.value for s in each.steps])))
        ):
            blamed = blame(failure, self._package.reach)
            names = {blamed.subject, blamed.same_code} - {""}
            is_explained = not failure.is_everywhere and not seen.isdisjoint(functions_in(failure.steps))
            if seen.isdisjoint(names) and not (is_explained and self._dice.chance(1 - 1 / len(failures))):
                seen |= names
                chosen.append(failure)
        return chosen[:_MOST_FAULTS_IN_A_SAMPLE]

    def _block(self, failure: Failure, number: int) -> Block:
        reach, functions = self._package.reach, functions_in(failure.steps)
        subject, suspect, same_code = blame(failure, reach)
        # What the suspect reaches by name is the best evidence. With no suspect, all that the calls may reach counts.
        near = [suspect] if suspect else functions
        test = CallTest(
            file=file_for_test(self._package.source, number),
            subject=subject,
            same_code=same_code,
            is_law=failure.manner == "law",
            target_code=reach.target_code(near, with_operators=not suspect),
            unchecked=reach.unchecked(near, with_operators=not suspect),
            kept_comparisons=reach.kept_comparisons(functions, self._compiler.library),
            library_functions=reach.library_functions(functions, self._compiler.library),
        )
        return Block(failure, test, self._package.interface)

    @property
    def _is_refused(self) -> bool:
        return any(result.status == "rejected" for _, result in self._unbuilt)

    def _build_notices(self) -> Iterator[Notice]:
        interface = self._package.interface
        if refusals := [result for _, result in self._unbuilt if result.status == "rejected"]:
            said = with_place(refusals[0].diagnosis.message if refusals[0].diagnosis else "", refusals[0])
            if self._screened:
                where = ", ".join(sorted({result.configuration.rpartition("-")[0] for result in refusals}))
                subject = f"code in {interface.package} that does not compile on {where}"
                yield Notice(
                    "skipped", subject, interface.subject.module, f"which goes untested there ({said})", (where,), ""
                )
            else:
                left_out = (interface.package, *self._package.catalogue.functions)
                detail = f"which the hunt leaves out ({said})"
                yield Notice(
                    "skipped", "a package that does not compile", interface.subject.module, detail, left_out, ""
                )


def _steps_run(steps: Steps, traces: dict[str, Trace]) -> Steps:
    return tuple(running(steps)[: max(len(trace.lines) for trace in traces.values())])


def _nothing_compared() -> Program:
    """Return a program that gives no answer, since a sample that has compared nothing must not count as consistent."""
    return Program(files={MAIN_FILE: 'fn main {\n  abort("no sequence of calls ended on two configurations")\n}\n'})
