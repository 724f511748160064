"""Run many cases as one program on each backend, and see which go wrong."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from broker.model.programs import Program, one_file
from broker.model.records import Result
from worker.targets.moonbit.generators.library.arguments import NO_ANSWER
from worker.targets.moonbit.generators.library.batches import REREADING, CallBatch
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import HANG, RESULT, TRAP, LibraryCase
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.generators.library.language_forms import PATTERN_FORMS
from worker.targets.moonbit.generators.library.terms import CallTerm

_MARK = re.compile(r"^\x02#(\d+)\n", re.MULTILINE)
_MOST_REPAIRS = 4
_MOST_MISREAD = 6


@dataclass
class Screened:
    outputs: dict[LibraryCase, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """By configuration. A call that was left out has none there."""
    unbuilt: list[tuple[Program, Result]] = field(default_factory=list)
    """Where the compiler itself failed."""
    gaps: list[tuple[str, Gap]] = field(default_factory=list)
    """The functions of which some calls were left out or not judged, each with the cause."""
    misread: dict[LibraryCase, None] = field(default_factory=dict)
    """The calls that left a collection whose ways of being read disagree."""

    def add(self, other: "Screened") -> None:
        self.outputs |= other.outputs
        self.unbuilt += other.unbuilt
        self.gaps += other.gaps

    def leave_out(self, cases: Iterable[LibraryCase], cause: Gap) -> None:
        self.gaps += [(name, cause) for name in {case.call.function.name for case in cases}]

    def is_unanimous_against_model(self, case: LibraryCase) -> bool:
        return case.expected is not None and len(self.wrong_on(case)) == len(self.outputs[case])

    def wrong_on(self, case: LibraryCase) -> list[str]:
        """Return the configurations that show a fault, or that show backends to disagree."""
        outputs = self.outputs.get(case, {}) if case.is_compared else {}
        if case.expected is not None:
            return [name for name, output in outputs.items() if not case.is_right(output)]
        # Each engine prints half of a surrogate pair in its own way.
        is_torn = any("\ufffd" in output for output in outputs.values())
        sides = {output: name for name, output in outputs.items()}
        return list(sides.values()) if len(sides) > 1 and not is_torn else []


def screen_sample(cases: Sequence[LibraryCase], compiler: BudgetedCompiler, configurations: Sequence[str]) -> Screened:
    """Screen all the cases of a sample.

    The compiler is slow to turn patterns into automata, and does that before it looks at the backend. So those
    cases have a batch of their own, on one configuration.
    """
    patterns = [case for case in cases if case.call.function.name in PATTERN_FORMS]
    others = [case for case in cases if case.call.function.name not in PATTERN_FORMS]
    found = _screen_and_reread(others, compiler, configurations) if others else Screened()
    if patterns:
        found.add(screen(patterns, compiler, configurations[:1]))
    return found


def _screen_and_reread(
    cases: Sequence[LibraryCase], compiler: BudgetedCompiler, configurations: Sequence[str]
) -> Screened:
    """Screen the cases, and read each collection that they leave in every way.

    Where those ways disagree, each becomes a case of its own, so that the faulty one has a small program.
    """
    found = screen(cases, compiler, configurations, rereads=True)
    laws = []
    misread = [case for case in found.misread if case.expected is not None and not found.wrong_on(case)]
    for case in sorted(misread, key=lambda each: len("".join(each.body)))[:_MOST_MISREAD]:
        for term in case.collections.values():
            for law in case.catalogue.reading_laws_of(term.type):
                with suppress(*NO_ANSWER):
                    reading = LibraryCase(CallTerm(law, (term,)), (RESULT,), False, case.catalogue)
                    laws += [reading] * (reading.expected is not None)
    if laws and compiler.has_room_for(len(configurations)):
        found.add(screen(laws, compiler, configurations))
    return found


def screen(
    cases: Sequence[LibraryCase], compiler: BudgetedCompiler, configurations: Sequence[str], *, rereads: bool = False
) -> Screened:
    found, batch = Screened(), CallBatch(cases, rereads)
    for configuration in configurations:
        if found.outputs and compiler.is_late():
            found.leave_out(batch.cases, Gap.LATE)
            break
        for _ in range(_MOST_REPAIRS):
            result = compiler.run(batch.program, configuration, 0)
            said = result.build.stderr + result.build.stdout
            if result.status != "rejected":
                break
            blamed, can_reread = batch.blamed_by(said), rereads and not batch.refuses_rereading(said)
            if not blamed and can_reread == rereads:
                break
            found.leave_out(blamed, Gap.REFUSED)
            rereads = can_reread
            batch = CallBatch([case for case in batch.cases if case not in blamed], rereads)
        if result.status in ("compiler-crash", "invalid-artifact"):
            text = batch.program.listing.replace("moonfarm_start()", "0")
            found.unbuilt.append((replace(one_file(text), judged_after="link"), result))
            found.leave_out(batch.cases, Gap.UNBUILT)
        elif result.run:
            _run_to_the_end(batch, result, compiler, found)
        else:
            found.leave_out(batch.cases, Gap.REFUSED if result.status == "rejected" else Gap.UNBUILT)
    return found


def _run_to_the_end(batch: CallBatch, result: Result, compiler: BudgetedCompiler, found: Screened) -> None:
    """Record what each call of the batch prints. A trap costs one call: the program starts again after it."""
    start = 0
    while True:
        _, *rest = _MARK.split(result.stdout or "")
        printed = dict(zip(map(int, rest[::2]), rest[1::2], strict=True))
        if not printed:
            found.leave_out(batch.cases[start:], Gap.EXHAUSTED)
            return
        last = max(printed)
        start = last + 1
        is_out_of_memory = result.diagnosis and result.diagnosis.is_exhaustion
        has_trapped_in_rereading = result.status == "runtime-crash" and REREADING in printed[last]
        if has_trapped_in_rereading:
            printed[last] += "trap"
        elif result.status == "runtime-crash" and not (is_out_of_memory and batch.cases[last].expected is None):
            printed[last] = TRAP
        elif result.status in ("output-limit", "timed-out", "hang") and len(printed) > 1:
            # The calls before it may have filled the page, or used up the time.
            del printed[last]
            start = last
        elif result.status != "valid":
            # The function's other calls would cost as much.
            start = batch.end_of_group(last)
            found.leave_out(batch.cases[last:start], Gap.EXHAUSTED)
            del printed[last]
            if result.status in ("timed-out", "hang"):
                printed[last] = HANG
        for at, output in printed.items():
            own, *remarks = output.split(REREADING)
            found.outputs[batch.cases[at]][result.configuration] = own
            if any(remarks):
                found.misread[batch.cases[at]] = None
        if start >= len(batch.cases):
            return
        if compiler.is_late():
            found.leave_out(batch.cases[start:], Gap.LATE)
            return
        result = compiler.run(batch.program, result.configuration, start)
