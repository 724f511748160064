"""Shrink several failures at once. A round tries all their candidates in one build for each configuration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from worker.targets.moonbit.generators.calls.builders import has_literals
from worker.targets.moonbit.generators.calls.catalogue import Catalogue
from worker.targets.moonbit.generators.calls.failures import Failure, failure_in
from worker.targets.moonbit.generators.calls.operations import Role
from worker.targets.moonbit.generators.calls.reach import Reach
from worker.targets.moonbit.generators.calls.screening import Screener
from worker.targets.moonbit.generators.calls.sequences import Edit, Step, Steps, edited, needed_for
from worker.targets.moonbit.generators.calls.values import simpler
from worker.targets.moonbit.ir.types import BOOL, BYTES, CHAR, FLOATS, STRING, Type

_MOST_ROUNDS = 6
_MOST_CANDIDATES = {"trap": 30, "result": 90, "law": 90}
"""In one round. Each trap costs a new start of the program."""
_SECONDS_OF_A_ROUND = 1.5


@dataclass
class _Shrinking:
    failure: Failure
    promising: list[Edit] = field(default_factory=list)
    """Edits that worked in the last round beside the one that was kept. They often work together."""
    tried: set[str] = field(default_factory=set)

    def candidates(self, catalogue: Catalogue) -> list[tuple[Edit, Steps]]:
        found: list[tuple[Edit, Steps]] = []
        steps = self.failure.steps
        for edit in (*_combined(self.promising), *_edits(steps, catalogue)):
            smaller = edited(steps, edit)
            if smaller and _cost(smaller) < _cost(steps) and (key := _key(smaller)) not in self.tried:
                self.tried.add(key)
                found.append((edit, smaller))
                if len(found) == _MOST_CANDIDATES[self.failure.manner]:
                    break
        return found


def shrunk(failures: Sequence[Failure], catalogue: Catalogue, screener: Screener, reach: Reach) -> list[Failure]:
    every = [_Shrinking(failure) for failure in failures]
    for round_ in range(_MOST_ROUNDS):
        trials = [(each, *candidate) for each in every for candidate in each.candidates(catalogue)]
        if not trials or (round_ > 1 and screener.compiler.is_late()):
            break
        traces = {}
        for name in dict.fromkeys(name for each, _, _ in trials for name in each.failure.witnesses):
            batch = {at: steps for at, (each, _, steps) in enumerate(trials) if name in each.failure.witnesses}
            traces[name] = screener.screen(batch, name, _SECONDS_OF_A_ROUND).traces
        for each in every:
            working = []
            for at, (_, edit, steps) in ((at, trial) for at, trial in enumerate(trials) if trial[0] is each):
                own = {name: traces[name][at] for name in each.failure.witnesses if at in traces[name]}
                if _fails_alike(failure_in(steps, own, reach), each.failure):
                    working.append((steps, edit))
            working.sort(key=lambda pair: _cost(pair[0]))
            each.promising = [edit for _, edit in working[1:]]
            if working:
                each.failure = replace(each.failure, steps=working[0][0])
    return [each.failure for each in every]


def _fails_alike(new: Failure | None, old: Failure) -> bool:
    return new is not None and (new.manner, new.steps[-1].number) == (old.manner, old.steps[-1].number)


def _key(steps: Steps) -> str:
    return repr([(step.number, id(step.operation), step.arguments, step.value) for step in steps])


def _cost(steps: Steps) -> tuple[int, int, int]:
    calls = sum(1000 + len(step.operation.code) for step in steps if step.operation.role is not Role.LITERAL)
    given = sum(each is not None for step in steps for each in step.arguments)
    return calls, given, sum(_size(step.value) for step in steps if step.operation.role is Role.LITERAL)


def _size(value: object) -> int:
    match value:
        case tuple():
            return sum(8 + _size(each) for each in value)
        case str():
            return 8 * len(value)
        case bytes():
            return 8 * len(value) + any(value)
        case int():
            return abs(value).bit_length() + abs(value).bit_count()
        case _:
            return len(repr(value)) + bool(value)


def _combined(edits: Sequence[Edit]) -> Iterator[Edit]:
    """Yield all of them together, then ever fewer. Where two change one step, the earlier wins."""
    merged: list[Edit] = [{}]
    for edit in edits:
        if not edit.keys() <= merged[-1].keys():
            merged.append({**edit, **merged[-1]})
    count = len(merged) - 1
    return (merged[at] for at in dict.fromkeys((count, count * 3 // 4, count // 2, count // 4)) if at)


def _edits(steps: Steps, catalogue: Catalogue) -> Iterator[Edit]:
    """Yield the ways to make a sequence smaller: fewer calls first, and then simpler literals."""
    needed = needed_for(steps, [steps[-1].number])
    aside = [step.number for step in steps if step.operation.role is Role.CALL and step not in needed]
    half = len(aside) // 2
    yield from (dict.fromkeys(numbers) for numbers in (aside, aside[:half], aside[half:], *([each] for each in aside)))
    by_number = {step.number: step for step in steps}
    for step in reversed(steps):
        type_ = step.operation.result
        if (
            step.operation.role is not Role.LITERAL
            and step is not steps[-1]
            and has_literals(type_)
            and type_ in catalogue.builders
        ):
            yield {step.number: Step(step.number, catalogue.builders[type_][0].operation, (), _simplest(type_))}
        if step.operation.role is Role.BUILDER:
            # The first builders of a type are its plainest.
            for route in catalogue.builders.get(type_, ()):
                taken = route.operation.required
                if route.operation is step.operation:
                    break
                if route.operation.role is Role.BUILDER and taken == step.operation.required[: len(taken)]:
                    yield {step.number: Step(step.number, route.operation, step.arguments[: len(taken)])}
        for at, (parameter, number) in enumerate(zip(step.operation.parameters, step.arguments, strict=True)):
            if number is None:
                continue
            made_earlier = by_number[number].operation.role is not Role.LITERAL
            earlier = [
                each.number for each in steps if each.number < number and each.operation.result == parameter.type
            ]
            for other in [None] * parameter.is_optional + [*earlier[-2:], *earlier[:1]] * made_earlier:
                yield {step.number: step._replace(arguments=(*step.arguments[:at], other, *step.arguments[at + 1 :]))}
    literals = [step for step in steps if step.operation.role is Role.LITERAL]
    options = [
        [step._replace(value=value) for value in simpler(step.value, step.operation.result)] for step in literals
    ]
    for turn in range(max(map(len, options), default=0)):
        yield from ({each[turn].number: each[turn]} for each in options if turn < len(each))


def _simplest(type_: Type) -> object:
    simplest = {STRING: "", BYTES: b"", BOOL: False, CHAR: ord("a"), **dict.fromkeys(FLOATS, 0.0)}
    return () if type_.name == "Array" else simplest.get(type_, 0)
