"""Match a wrong result that every backend shares, for which an issue gives no right output.

The issue and a finding must give an extreme integer to one library function. An experiment then shows that it has the
same effect in both: one program does the same with the other's integer, and an ordinary integer cures the finding
and also changes what the issue's program does.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Program
from worker.planning.issues import IssueMatch, KnownReproducer
from worker.targets.moonbit.campaign.issues.replaying import ConfinedRuns
from worker.targets.moonbit.campaign.saved import ProgramRecording
from worker.targets.moonbit.identity import functions_with_its_code
from worker.targets.moonbit.running.judge import complaint_of
from worker.targets.moonbit.syntax import Bracketed, Token
from worker.targets.moonbit.syntax.statements import Run, levels, parse, parts, statements, word, words

_INTEGER = re.compile(r"-?(?P<digits>0[xX][\da-fA-F_]{1,24}|[1-9][\d_]{0,26})(?P<suffix>U?L?)")
_NAMED_LIMIT = re.compile(r"@u?int(?:64)?\.(?:max|min)_value", re.IGNORECASE)
_LEAST_EXTREME = 2**30
_ORDINARY = 1000
_MOST_CALLS = 4
_NO_METHOD = "no_such_method"
_RECEIVER = re.compile(rf"Type ([@\w./]+).* has no method {_NO_METHOD}")


@dataclass(frozen=True)
class ExtremeCall:
    """A call that is given an integer near the limit of its type."""

    program: Program
    name: Token
    path: str
    """What stands before the name, such as `@math.` or `Array::`. It is empty for a method."""
    value: str
    value_start: int

    @property
    def ordinary_value(self) -> str:
        is_negative = self.value.startswith("-") or "min" in self.value.lower()
        literal = _INTEGER.fullmatch(self.value)
        return f"{-_ORDINARY if is_negative else _ORDINARY}{literal['suffix'] if literal else ''}"

    def with_value(self, value: str) -> Program:
        return self._edited(self.value_start, self.value, value)

    def with_name(self, name: str) -> Program:
        return self._edited(self.name.start, self.name.text, name)

    def _edited(self, start: int, old: str, new: str) -> Program:
        text = self.program.listing
        return replace(self.program, files={MAIN_FILE: text[:start] + new + text[start + len(old) :]})


def extreme_calls(program: Program) -> Iterator[ExtremeCall]:
    text = program.listing
    every_level = levels(parse(text)) if program.is_one_file else []
    runs = (run for level in every_level for run in statements(level))
    bound = {word(run[1]): _after_equals(run) for run in runs if word(run[0]) == "let" and len(run) > 1}
    for level in every_level:
        for at, (name, arguments) in enumerate(pairwise(level)):
            before = words(level[max(at - 4, 0) : at])
            is_library_call = before[-1:] in (["."], ["::"]) and word(arguments) == "()"
            if not (is_library_call and isinstance(name, Token) and isinstance(arguments, Bracketed)):
                continue
            for argument in map(_after_equals, parts(arguments.items)):
                value = bound.get(word(argument[0]), argument) if len(argument) == 1 else argument
                if value and _is_extreme(spelled := text[value[0].start : value[-1].end]):
                    yield ExtremeCall(program, name, _path_before(before), spelled, value[0].start)


def matches_by_call(program: Program, known: Sequence[KnownReproducer], runs: ConfinedRuns) -> Iterator[IssueMatch]:
    for theirs, reproducer in product(list(extreme_calls(program))[:_MOST_CALLS], known):
        own = reproducer.signatures[0]
        configuration = next((name for name in own.configurations if name in runs.plan.configurations), None)
        if not (
            configuration and any(re.search(rf"[:.]{re.escape(theirs.name.text)}\b", code) for code in own.essence)
        ):
            continue
        assert isinstance(reproducer.recording, ProgramRecording)
        experiment = _Experiment(runs, configuration)
        for ours in extreme_calls(reproducer.recording.program):
            if ours.name.text != theirs.name.text:
                continue
            our_function, their_function = experiment.function_of(ours), experiment.function_of(theirs)
            if not (our_function and their_function):
                continue
            differ_only_as_a_view = our_function.replace("View::", "::") == their_function.replace("View::", "::")
            is_one_function = differ_only_as_a_view or their_function in functions_with_its_code(own)
            if is_one_function and experiment.has_one_effect(ours, theirs):
                swap = " Giving one program the other's integer leaves its result as it was."
                yield IssueMatch(
                    reproducer.finding,
                    reproducer.id,
                    f"calls `{their_function}` with {theirs.value}, and the finding calls `{our_function}` with"
                    f" {ours.value}.{swap * (ours.value != theirs.value)} With {ours.ordinary_value} instead, the"
                    " finding's program works and the issue's gives another result, so the integer matters to both.",
                )


@dataclass(frozen=True)
class _Experiment:
    runs: ConfinedRuns
    configuration: str

    def function_of(self, call: ExtremeCall) -> str | None:
        """Return its full name. The compiler tells a receiver's type when it refuses a method that does not exist."""
        if call.path:
            return call.path + call.name.text
        (result,) = self.runs.run(call.with_name(_NO_METHOD), (self.configuration,)).results
        found = _RECEIVER.search(complaint_of(result))
        return f"{found[1].replace('moonbitlang/core/', '')}::{call.name.text}" if found else None

    def has_one_effect(self, ours: ExtremeCall, theirs: ExtremeCall) -> bool:
        wrong, cured = (self._behaviour(ours.with_value(value)) for value in (ours.value, ours.ordinary_value))
        if not (
            wrong and cured and cured != wrong and cured[0] == "valid" and ours.program.expected in (None, cured[1])
        ):
            return False
        stated, changed = (self._behaviour(theirs.with_value(value)) for value in (theirs.value, ours.ordinary_value))
        if not (stated and changed and stated != changed):
            return False
        # Where an overflow starts may depend on the other arguments, so only one of the integers need serve both.
        return (
            self._behaviour(ours.with_value(theirs.value)) == wrong
            or self._behaviour(theirs.with_value(ours.value)) == stated
        )

    def _behaviour(self, program: Program) -> tuple[str | None, ...] | None:
        """Return its status, its output and what its tests did, or None if it gave no evidence."""
        (result,) = self.runs.run(program, (self.configuration,)).results
        if result.status not in ("valid", "failing-tests", "runtime-crash"):
            return None
        return result.status, result.stdout, *(test.outcome + test.stdout for test in result.tests)


def _after_equals(run: Run) -> Run:
    """Return a `let`'s value, or an argument without its label."""
    spelled = words(run)
    return run[spelled.index("=") + 1 :] if "=" in spelled else run


def _is_extreme(value: str) -> bool:
    literal = _INTEGER.fullmatch(value)
    if literal is None:
        return _NAMED_LIMIT.fullmatch(value) is not None
    digits = literal["digits"].replace("_", "")
    return len(digits) > 2 and int(digits, 0) >= _LEAST_EXTREME


def _path_before(before: list[str]) -> str:
    match before:
        case [*_, package, ".", owner, "::"] if package.startswith("@"):
            return f"{package}.{owner}::"
        case [*_, owner, "::"]:
            return f"{owner}::"
        case [*_, package, "."] if package.startswith("@"):
            return f"{package}."
        case _:
            return ""
