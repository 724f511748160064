"""In a gate, put a batch to the baseline too: pass over its old bugs, and notice what has changed everywhere."""

from collections.abc import Sequence
from pathlib import Path

from broker.model.programs import Program
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import HANG, LibraryCase
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.generators.library.screening import Screened
from worker.targets.moonbit.generators.library.signatures import read_signatures
from worker.targets.moonbit.generators.library.terms import calls_in
from worker.targets.moonbit.generators.protocol import SuspectedChange

# Each costs a few builds to confirm. A later sample meets the rest.
_MOST_CHANGES = 12


def take_changes(new: Screened, old: Screened, new_library: Path) -> tuple[SuspectedChange, ...]:
    """Take out of `new` the calls that are newly refused, or that newly have another answer on every backend."""
    left_out = {name for name, gap in new.gaps if gap is Gap.REFUSED}
    refused: list[LibraryCase] = []
    changed: set[LibraryCase] = set()
    for case, then in old.outputs.items():
        before, after = set(then.values()), set(new.outputs.get(case, {}).values())
        if case.breach or old.wrong_on(case) or len(before) != 1 or HANG in before | after:
            continue
        if not after and case.call.function.name in left_out:
            refused.append(case)
        elif case.is_compared and len(after) == 1 and after != before:
            changed.add(case)
            del new.outputs[case]
    # The calls that build a case's arguments may be what has changed, so the simplest case speaks for each cause.
    heads = {case.call.function.name for case in changed}
    by_cause: dict[str, SuspectedChange] = {}
    for case in sorted(
        (*refused, *changed), key=lambda each: (len(_functions_in(each)), len("".join(each.body)), each.body)
    ):
        head, *inner = _functions_in(case)
        if case in changed:
            cause: str | None = next((each.name for each in inner if each.name in heads), head.name)
        else:
            cause = next((each.name for each in (*inner, head) if _is_redeclared(each, case, new_library)), None)
        by_cause.setdefault(cause or head.name, SuspectedChange(case.as_program(), cause))
    return tuple(by_cause.values())[:_MOST_CHANGES]


def _functions_in(case: LibraryCase) -> list[LibraryFunction]:
    return [call.function for call in calls_in(case.call)]


def _is_redeclared(function: LibraryFunction, case: LibraryCase, new_library: Path) -> bool:
    """Return whether the new library has dropped it, or takes other arguments for it."""
    old, new = (read_signatures(each).functions.get(function.name) for each in (case.catalogue.library, new_library))
    return old is not None and (new is None or (old.parameters, old.result) != (new.parameters, new.result))


def drop_old_faults(new: Screened, old: Screened) -> None:
    """Remove from `new` the failures that the baseline has too.

    A batch hands in one failure, and an old one must not take the place of a regression.
    """
    for case in [case for case in new.outputs if new.wrong_on(case)]:
        then = old.outputs.get(case, {})
        # A call that the baseline refuses cannot have got worse. One that it had no time for may have.
        is_refused = not then and (case.call.function.name, Gap.REFUSED) in old.gaps
        if is_refused or then == new.outputs[case]:
            del new.outputs[case]
    failed_before = {(result.configuration, result.status) for _, result in old.unbuilt}
    new.unbuilt = [each for each in new.unbuilt if (each[1].configuration, each[1].status) not in failed_before]


def still_new(program: Program, new: Screened, compilers: Sequence[BudgetedCompiler]) -> Program:
    """Return the program, or a faulty call as it was drawn if shrinking has slid to an old bug."""
    faulty = [case for case in new.outputs if new.wrong_on(case) and not case.breach]
    own = next((case for case in faulty if case.call.function.names[0] in program.subjects), None)
    if (case := own or next(iter(faulty), None)) is None:
        return program
    now, then = ([compiler.run(program, name) for name in new.wrong_on(case)] for compiler in compilers)
    is_old = all((one.status, one.stdout) == (other.status, other.stdout) for one, other in zip(now, then, strict=True))
    return case.as_program() if is_old else program
