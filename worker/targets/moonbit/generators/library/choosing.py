"""Choose the one program that a screened batch hands in."""

from collections.abc import Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.programs import Program, one_file
from broker.model.records import Signature
from worker.dice import Dice
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import (
    ANSWERED,
    CALLBACKS,
    HANG,
    SIGN,
    TRAP,
    LibraryCase,
    program_of,
)
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.generators.library.language_forms import declarations_for
from worker.targets.moonbit.generators.library.same_code import SameCode, same_code_of
from worker.targets.moonbit.generators.library.screening import Screened, screen
from worker.targets.moonbit.generators.library.self_checks import (
    contradicted_models,
    misreads_a_literal,
    prints_its_answer,
)
from worker.targets.moonbit.generators.library.shrinking import neighbours_needed, shrunk
from worker.targets.moonbit.generators.library.terms import calls_in
from worker.targets.moonbit.generators.protocol import build_failure
from worker.targets.moonbit.identity import explains, with_constructs_of
from worker.targets.moonbit.ir.types import BOUNDS, INT, Type, parts
from worker.targets.moonbit.semantics.models.contract import Near
from worker.targets.moonbit.semantics.models.showing import show

_CONSTANT_CALLS = 12
_MOST_DRAWS = 3


def program_to_hand_in(
    screened: Screened, compiler: BudgetedCompiler, dice: Dice, known: Sequence[Signature]
) -> Program:
    """Return the program that is likeliest to show a new bug.

    In order of preference, that is a faulty call, a batch that broke the compiler, a faulty call outside its contract,
    or some correct calls with constant arguments.
    """
    if program := _first_fault(screened, compiler, dice, is_outside=False):
        return program
    for program, result in screened.unbuilt:
        failure = build_failure(result)
        if failure and not any(explains(each, with_constructs_of(failure, program.listing)) for each in known):
            return program
    if program := _first_fault(screened, compiler, dice, is_outside=True):
        return program
    ended = (case for case, outputs in screened.outputs.items() if not {TRAP, HANG} & set(outputs.values()))
    sound = [case for case in ended if case.is_compared and not screened.wrong_on(case)]
    # Lists of other items are constants already, in the batch itself.
    few = dice.some(sound, _MOST_DRAWS * _MOST_DRAWS * _CONSTANT_CALLS)
    if answered := [case for case in few if _stands_alone(case) and not _other_items(case)]:
        probes = (_as_probes(dice.some(answered, _CONSTANT_CALLS)) for _ in range(_MOST_DRAWS))
        if accepted := next(
            (each for each in probes if compiler.check(each, compiler.configurations[0]).status != "rejected"), None
        ):
            return accepted
    if not sound and screened.gaps and (screened.outputs or compiler.is_late()):
        return program_of(['println("no call")'], "no call\n")  # The notices say why.
    if not sound:
        raise FarmError("no call of the library could be run", "run `farm doctor --self-test` on the worker's machine")
    case = dice.pick(sound)
    return _faulty_plain_list(case, compiler, compiler.configurations) or case.as_program()


def _first_fault(screened: Screened, compiler: BudgetedCompiler, dice: Dice, *, is_outside: bool) -> Program | None:
    for _ in range(_MOST_DRAWS):
        faulty = [case for case in screened.outputs if screened.wrong_on(case) and bool(case.breach) == is_outside]
        if not faulty:
            break
        same_code = same_code_of(faulty[0].catalogue.library)
        group = same_code.group_of(dice.pick(sorted({case.call.function.names[0] for case in faulty})))
        own = [case for case in faulty if case.call.function.names[0] in group]
        case = min(own, key=lambda each: _rank(each, same_code))
        where = screened.wrong_on(case)
        if screened.is_unanimous_against_model(case):
            if prints_its_answer(case, compiler, where[0]):
                return _one_fault(case, screened, compiler)
            misprinted = list(filter(screened.is_unanimous_against_model, own))
        elif misreads_a_literal(case, compiler, where[0]):
            # The fault is in what parses the literal, and that function's own calls will show it.
            misprinted = [each for each in own if screened.wrong_on(each) == where]
        else:
            return _one_fault(case, screened, compiler)
        screened.leave_out(misprinted, Gap.MISPRINTED)
        for each in misprinted:
            del screened.outputs[each]
    return None


def _rank(case: LibraryCase, same_code: SameCode) -> tuple[bool, bool, int, int]:
    """Return a key that sorts the best report first.

    The best report has a known answer, names the function that holds the code, and is short. It has few
    aspects, since a sample may have no time left to find out which of them matter.
    """
    function = case.call.function
    is_wrapper = function.is_forwarded or function.names[0] in same_code.wrappers
    return case.expected is None, is_wrapper, len(case.aspects), len("".join(case.body))


def _one_fault(case: LibraryCase, screened: Screened, compiler: BudgetedCompiler) -> Program | None:
    where = screened.wrong_on(case)[: 2 if case.expected is None else 1]
    if program := _faulty_plain_list(case, compiler, where):
        return program
    if compiler.is_late():
        return case.as_program()
    if screen([case], compiler, where).wrong_on(case):
        smaller = shrunk(case, compiler, where, hangs=HANG in screened.outputs[case].values())
        if smaller != case and _passes_self_checks(
            smaller, compiler, where[0], screened.is_unanimous_against_model(case)
        ):
            case = smaller
        if isinstance(case.expected, Near) and (printed := screen([case], compiler, where).outputs[case].get(where[0])):
            return case.as_comparison(printed)
        return case.as_program()
    # Alone it is right, so the fault is the compiler's, and takes some other call in the same program.
    neighbours = [each for each in screened.outputs if _stands_alone(each) and not screened.wrong_on(each)]
    needed = neighbours_needed(case, neighbours, compiler, where) if _stands_alone(case) else ()
    return _as_probes([*needed, case], "part") if needed else None


def _passes_self_checks(case: LibraryCase, compiler: BudgetedCompiler, configuration: str, is_unanimous: bool) -> bool:
    """Return whether a shrunk case passes the self-checks too. It may need other models, and print other values."""
    if case.expected is None:
        return True
    return not contradicted_models(case) and (not is_unanimous or prints_its_answer(case, compiler, configuration))


def _other_items(case: LibraryCase) -> list[Type]:
    """Return the integer types besides Int that its collections hold."""
    types = (part for call in calls_in(case.call) for arg in call.args for part in parts(arg.type))
    return sorted({item for each in types for item in each.args if item in BOUNDS and item != INT})


def _faulty_plain_list(case: LibraryCase, compiler: BudgetedCompiler, where: Sequence[str]) -> Program | None:
    for program in (each for item in _other_items(case) for each in _plain_lists(item)):
        results = (compiler.run(program, each) for each in where if compiler.has_room_for(3 * len(where)))
        if any(each.status != "rejected" and each.stdout != program.expected for each in results):
            return program
    return None


def _plain_lists(item: Type) -> Iterator[Program]:
    """Yield programs that only build, read and change arrays of that type.

    A compiler that cannot store or change such a list would make every function that takes one look faulty.
    """
    for array in ("Array", "FixedArray", "ReadOnlyArray"):
        loop = f"for v in ([1, 2] : {array}[{item.name}])[:] {{ println(v) }}"
        yield program_of([loop], f"{show(1, item)}\n{show(2, item)}\n")
    # A compiler may build a list of equal elements in another way.
    for array, items in product(("Array", "FixedArray"), ("[1, 1]", "[0, 1]")):
        lines = [f"let a : {array}[{item.name}] = {items}", "a.mut_view()[1] = 2", "println(a[1])"]
        yield program_of(lines, f"{show(2, item)}\n")


def _as_probes(cases: Sequence[LibraryCase], name: str = "probe") -> Program:
    bodies = ["".join(f"  {line}\n" for line in case.body) for case in cases]
    parts = "".join(f"fn {name}_{at}() -> Unit {{\n{body}}}\n" for at, body in enumerate(bodies))
    calls = "".join(f'  println("== {name}_{at}")\n  {name}_{at}()\n' for at in range(len(cases)))
    expected = "".join(f"== {name}_{at}\n{case.output}" for at, case in enumerate(cases))
    return replace(one_file(f"{parts}fn main {{\n{calls}}}\n"), expected=expected, known=ANSWERED)


def _stands_alone(case: LibraryCase) -> bool:
    """Return whether its output is known, and it needs nothing outside its own function."""
    needs_more = CALLBACKS in case.shown or declarations_for(case.call.function.template or "")
    # The language leaves the sign of a zero open where the compiler folds the arithmetic.
    return case.output is not None and not needs_more and SIGN not in case.shown
