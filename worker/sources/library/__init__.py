"""`library`: call the toolchain's own public functions, and judge each answer by a model or by the other backends."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from broker.messages import Examine, MoonBitWork
from broker.programs import Program, Programs, one_file
from broker.records import GenerationFacts, sha256
from broker.settings import Generation
from worker.identity import faulty_functions
from worker.moonbit.probes import outputs_by_probe
from worker.moonbit.types import BYTE, INT, INT64, UINT16, Type, is_function
from worker.reduce.search import Space
from worker.sources.dice import Dice
from worker.sources.library.arguments import NO_ANSWER, NUMBERS, Arguments
from worker.sources.library.cases import ANSWERED, Case, all_shown
from worker.sources.library.catalogue import Catalogue, catalogue_of, filled_in
from worker.sources.library.choosing import likeliest
from worker.sources.library.screening import screen
from worker.sources.library.shapes import family
from worker.sources.library.signatures import Function
from worker.sources.library.terms import Call, calls_in
from worker.sources.protocol import Form, Lab, Made, Screening, one_for_each_target

_GROUPS, _TURNS_OF_A_ROUND = 4, 28
_CALLS, _CALLS_ON_COLLECTIONS, _CALLS_ON_NUMBERS = 60, 20, 120
# Most of these trap, and each trap starts the program again.
_CALLS_WITH_NO_ANSWER = 6
_SMALL_SCALE, _LARGE_SCALES = 8, (40, 70, 70, 300, 1100)
_PROBE = re.compile(r"^fn (probe_\d+)\(\) -> Unit (\{\n.*?^\}\n)", re.MULTILINE | re.DOTALL)


class Library(Screening):
    revision = 1

    def search(self, job: Examine, work: MoonBitWork, lab: Lab) -> Made:
        dice = Dice(job.seed)
        catalogue = catalogue_of(lab.library, frozenset(name for bug in job.known for name in faulty_functions(bug)))
        cases = list(draw_cases(catalogue, dice, job.seed if job.turn is None else job.turn, job.suspects))
        screened = screen(cases, lab, one_for_each_target(lab.configurations, dice))
        called = {each.function.name for case in screened.outputs for each in calls_in(case.call)}
        program = likeliest(screened, lab, dice, job.known)
        faulty = {case.call.function.name for case in screened.outputs if screened.wrong_on(case)}
        facts = GenerationFacts(
            seed=job.seed,
            settings=work.generation,
            revision=self.revision,
            tried=len(screened.outputs),
            called=tuple(sorted(called & catalogue.public)),
            public_functions=len(catalogue.public),
            suspects=tuple(sorted(faulty.difference(program.subjects))),
        )
        return Made((program,), facts)

    def form(self, saved: Programs, seed: int, settings: Generation, probe: str | None) -> Form[Any] | None:
        """A faulty call was made small when it was found. Of the constant calls, one is kept."""
        (start,) = saved
        if not (start.subjects or _PROBE.search(start.listing)):
            return None

        def keep_one_probe(current: Program, _position: int) -> Iterator[tuple[int, Program]]:
            outputs = outputs_by_probe(current.expected or "")
            for label, body in sorted(_PROBE.findall(current.listing), key=lambda each: each[0] != probe):
                yield 0, replace(one_file(f"fn main {body}"), expected=outputs[label], known=ANSWERED)

        space = Space([[keep_one_probe]], lambda each: (len(each.listing),), lambda each: sha256(each.listing)[:16])
        return Form(start, space, lambda program: (program,), ("characters",))


def functions_of(catalogue: Catalogue, turn: int) -> Iterator[Function]:
    """A few runs of neighbours, since those share the types of their arguments. A round of turns has them all."""
    functions, runs = sorted(catalogue.functions, key=lambda each: (each.owner, each.name)), _GROUPS * _TURNS_OF_A_ROUND
    for run in range(turn % _TURNS_OF_A_ROUND, runs, _TURNS_OF_A_ROUND):
        yield from functions[run * len(functions) // runs : (run + 1) * len(functions) // runs]


def draw_cases(catalogue: Catalogue, dice: Dice, turn: int, suspects: Collection[str] = ()) -> Iterator[Case]:
    # Two rounds give each function both small collections and large ones.
    scale = dice.pick(_LARGE_SCALES) if sum(divmod(turn, _TURNS_OF_A_ROUND)) % 2 else _SMALL_SCALE
    arguments = Arguments(catalogue, dice, scale)
    other_element = dice.pick((INT, INT, INT, BYTE, UINT16, INT64)) if scale == _SMALL_SCALE else INT
    suspected = (each for each in catalogue.functions if each.name in suspects)
    for generic in dict.fromkeys((*functions_of(catalogue, turn), *suspected)):
        is_plain = family(generic.owner) and not any(is_function(each.type) for each in generic.parameters)
        function = filled_in(generic, {}, other_element if is_plain else INT)
        for variant in dict.fromkeys(arguments.with_some_options(function) for _ in range(2)):
            yield from _cases_of(variant, arguments, catalogue, scale > 40)


def _cases_of(function: Function, arguments: Arguments, catalogue: Catalogue, is_brief: bool) -> list[Case]:
    most = _most_calls([each.type for each in function.parameters])
    answered: dict[Case, None] = {}
    open_ended: dict[Case, None] = {}
    for _ in range(2 * most):
        with suppress(*NO_ANSWER):
            case = Case(Call(function, arguments.for_call(function)), all_shown(function), is_brief, catalogue)
            if case not in answered and case not in open_ended:
                (open_ended if case.expected is None else answered)[case] = None
        if len(answered) == most:
            break
    return [*answered, *list(open_ended)[: _CALLS_WITH_NO_ANSWER if answered else most // 2]]


def _most_calls(types: Sequence[Type]) -> int:
    if any(each.args for each in types):
        return _CALLS_ON_COLLECTIONS
    return _CALLS_ON_NUMBERS if all(each in NUMBERS for each in types) else _CALLS
