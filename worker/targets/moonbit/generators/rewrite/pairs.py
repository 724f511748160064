"""A marked text is a pair of programs. One of them is on trial, and the other says what it must print."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from broker.model.programs import EVERYTHING, Program, one_file
from broker.model.records import Result, Signature
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, build_failure
from worker.targets.moonbit.generators.rewrite.excerpts import may_differ
from worker.targets.moonbit.generators.rewrite.marks import erased, expanded
from worker.targets.moonbit.generators.rewrite.moving import as_program
from worker.targets.moonbit.identity import failure_message


def original(marked: str) -> Program:
    return replace(one_file(erased(marked)), marked=marked)


def rewritten(marked: str) -> Program:
    return replace(as_program(expanded(marked).text), marked=marked)


def hastily(program: Program, configuration: str, compiler: CompilerUnderTest) -> Result:
    """Run a program as one that is known to end, which gets only a moment to do so."""
    return compiler.run(replace(program, known=EVERYTHING), configuration)


def output_of(program: Program, configuration: str, compiler: CompilerUnderTest) -> str | None:
    """Return what a program prints, or None if it fails or prints what a rewrite may rightly change."""
    result = hastily(program, configuration, compiler)
    return result.stdout if result.status == "valid" and not may_differ(result.stdout or "") else None


@dataclass
class PairJudge:
    """Gives the program that is on trial for each marked text, with the other one's output as its right output."""

    compiler: CompilerUnderTest
    configuration: str | None
    """Where the other one runs. None if it need not, because the failure is in the build."""
    blames_original: bool = False
    _printed: dict[str, str | None] = field(default_factory=dict)

    def on_trial(self, marked: str) -> Program:
        return original(marked) if self.blames_original else rewritten(marked)

    def witness(self, marked: str) -> Program:
        return rewritten(marked) if self.blames_original else original(marked)

    def right_output(self, marked: str) -> str | None:
        if self.configuration is None:
            return None
        witness = self.witness(marked)
        if witness.listing not in self._printed:
            self._printed[witness.listing] = output_of(witness, self.configuration, self.compiler)
        return self._printed[witness.listing]

    def can_judge(self, marked: str) -> bool:
        return self.configuration is None or self.right_output(marked) is not None

    def program(self, marked: str) -> Program:
        return replace(self.on_trial(marked), expected=self.right_output(marked))


def failure_of(result: Result, expected: str | None) -> Signature | None:
    """Return how a program has failed, if it has. A rewrite may rightly need more stack or memory."""
    if (of_the_build := build_failure(result)) or expected is None:
        return of_the_build
    where = (result.configuration,)
    if result.status == "runtime-crash" and not (result.diagnosis and result.diagnosis.is_exhaustion):
        return Signature("runtime-crash", where, failure_message(result))
    if result.status == "timed-out":
        return Signature("hang", where, "run")
    return Signature("wrong-output", where) if result.status == "valid" and result.stdout != expected else None
