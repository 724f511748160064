"""Draw sequences. Each makes the arguments for one call or law, runs it, and goes on with what that has given."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from worker.dice import Dice
from worker.targets.moonbit.generators.calls.builders import JSON_TEXT, MUTABLE, has_literals
from worker.targets.moonbit.generators.calls.catalogue import Catalogue, Route
from worker.targets.moonbit.generators.calls.examples import Constant, Example, Examples
from worker.targets.moonbit.generators.calls.operations import Operation, Role
from worker.targets.moonbit.generators.calls.sequences import MOST_STEPS, Step, Steps, needed_for
from worker.targets.moonbit.generators.calls.values import Value, ValueDrawer, as_value_of
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.interfaces.functions import LibraryParameter
from worker.targets.moonbit.ir.types import BYTES, BYTES_VIEW, STRING, STRING_VIEW, UNIT, Type

_MOST_RECIPES = 40
_LONGEST_RECIPE = 14
_VIEWED = {STRING_VIEW: STRING, BYTES_VIEW: BYTES}


class Feedback:
    """What earlier batches have shown of a package. It only saves time: a worker without it finds the same."""

    def __init__(self) -> None:
        self.refused: set[Operation] = set()
        self.recipes: dict[Type, list[Steps]] = defaultdict(list)
        """For each of the subject's types, some steps that have made a value of it."""
        self.runs = Counter[tuple[Operation, bool]]()
        self.costs = Counter[tuple[Operation, bool]]()
        """Both are by call, and by whether its sequence was wild. A time-out costs far more than a trap."""

    def add_recipe(self, steps: Steps, dice: Dice) -> None:
        recipes = self.recipes[steps[-1].operation.result]
        if len(steps) <= _LONGEST_RECIPE:
            recipes.insert(dice.below(len(recipes) + 1), steps)
            del recipes[_MOST_RECIPES:]

    def chance_of(self, steps: Steps, is_wild: bool) -> float:
        """Return how likely the sequence should be to be run. One with a call that is often slow mostly is not."""
        keys = ((step.operation, is_wild) for step in steps if step.operation.functions)
        return 1 / (1 + max((self.costs[key] / (self.runs[key] + 1) for key in keys), default=0))


class SequenceDrawer:
    def __init__(
        self, catalogue: Catalogue, examples: Examples, thresholds: Thresholds, feedback: Feedback, dice: Dice
    ) -> None:
        self._catalogue, self._examples, self._feedback, self._dice = catalogue, examples, feedback, dice
        self._tame, self._wild = (ValueDrawer(dice, examples, thresholds, is_wild) for is_wild in (False, True))
        self._values = self._tame
        self._steps: list[Step] = []
        self._is_declared = cache(catalogue.interface.is_declared)
        self._routes = cache(self._find_routes)
        self._methods = cache(self._find_methods)

    def draw(self, count: int) -> Iterator[tuple[Steps, bool]]:
        """Yield about that many sequences, each with whether it is wild. A batch that is cut short is still fair."""
        dice, feedback = self._dice, self._feedback
        # A law needs values that happen to be related, so it gets more tries.
        targets = [each for each in self._catalogue.targets for _ in range(6 if each.law else 1)]
        for turn in range(max(count // len(targets), 2)):
            for target in sorted(dice.some(targets, len(targets)), key=lambda each: feedback.runs[each, False] > 0):
                is_wild = turn > 1 and dice.chance(0.45)
                steps = self._sequence(target, is_wild)
                is_usable = len(steps) <= MOST_STEPS and feedback.refused.isdisjoint(step.operation for step in steps)
                if is_usable and dice.chance(feedback.chance_of(steps, is_wild)):
                    yield steps, is_wild

    def _sequence(self, target: Operation, is_wild: bool) -> Steps:
        self._steps, self._values = [], self._wild if is_wild else self._tame
        last = self._apply(target, depth=3)
        if not target.law:
            for _ in range(self._dice.pick((0, 1, 1, 2, 3))):
                last = self._go_on_from(last, only_to_read=False)
            for _ in range(2):
                self._go_on_from(last, only_to_read=True)
            for step in list(self._steps):
                if step.operation.role is not Role.CALL and step.operation.result.name in MUTABLE:
                    self._look_again(step)
        return tuple(self._steps)

    def _look_again(self, made: Step) -> None:
        """Show a mutable value, if a call or a callback has had it."""
        users = (step.operation for step in self._steps if made.number in step.arguments)
        if any(each.role is Role.CALL or each.result.name in ("Fn", "Logger") for each in users):
            self._add(self._catalogue.look_at(made.operation.result), (made.number,))

    def _go_on_from(self, number: int, *, only_to_read: bool) -> int:
        """Call a method of what that step gave or, if that is not of the module's types, of its receiver."""
        step = self._steps[number]
        routes = [each for each in self._catalogue.routes_from(step.operation) if self._methods(_end_of(each), False)]
        if routes:
            receiver = self._follow(number, self._dice.pick(routes[: None if self._dice.chance(0.2) else 1]))
        elif step.arguments and (first := step.arguments[0]) is not None:
            receiver = first
        else:
            return number
        methods = self._methods(self._steps[receiver].operation.result, only_to_read)
        return self._apply(self._dice.pick(methods), depth=1, receiver=receiver) if methods else number

    def _find_methods(self, type_: Type, only_to_read: bool) -> list[Operation]:
        methods = [each for each in self._catalogue.methods.get(type_, ()) if each not in self._feedback.refused]
        if not only_to_read:
            return methods
        reading = [each for each in methods if len(each.required) == 1 and each.result not in (UNIT, type_)]
        return reading + [each for each in reading if each.result == STRING] * (len(reading) // 3)

    def _add(self, operation: Operation, arguments: tuple[int | None, ...] = (), value: Value = None) -> int:
        self._steps.append(Step(len(self._steps), operation, arguments, value))
        return len(self._steps) - 1

    def _apply(self, operation: Operation, depth: int, receiver: int | None = None) -> int:
        """Make the operation's arguments, and add it."""
        dice, example = self._dice, self._example_for(operation)
        later_positional = sum(not each.is_labelled for each in operation.parameters)
        arguments: list[int | None] = []
        for parameter in operation.parameters:
            later_positional -= not parameter.is_labelled
            constant = example.get(parameter.name if parameter.is_labelled else later_positional)
            like = [
                each for each in arguments if each is not None and self._steps[each].operation.result == parameter.type
            ]
            if receiver is not None and not arguments:
                arguments.append(receiver)
            elif parameter.is_optional and (
                parameter.type not in self._catalogue.ranks or (constant is None and (depth < 0 or dice.chance(0.55)))
            ):
                arguments.append(None)
            elif like and self._is_declared(parameter.type) and dice.chance(0.7 if operation.law else 0.3):
                arguments.append(self._related_to(like[-1]))
            else:
                arguments.append(self._argument(parameter, constant, depth - 1))
        return self._add(operation, tuple(arguments))

    def _example_for(self, operation: Operation) -> Example:
        """Choose a call of this function from the module's own tests, most of the time."""
        name = operation.functions[0].rpartition(".")[2] if operation.role is Role.CALL and operation.functions else ""
        examples = self._examples.calls.get(name) or self._examples.calls.get(name.rpartition("::")[2])
        return self._dice.pick(examples) if examples and self._dice.chance(0.65) else {}

    def _argument(self, parameter: LibraryParameter, constant: Constant | None, depth: int) -> int:
        type_, values = _VIEWED.get(parameter.type, parameter.type), self._values
        if parameter.name == JSON_TEXT:
            return self._literal(STRING, values.json_text())
        value = None if constant is None else as_value_of(constant, type_)
        if value is None or self._dice.chance(0.3 if values.is_wild else 0.1):
            return self._value_of(parameter.type, depth)
        number = self._literal(type_, values.edited(value, type_) if self._dice.chance(0.3) else value)
        if type_ == parameter.type:
            return number
        return self._add(self._dice.pick(self._catalogue.builders[parameter.type]).operation, (number,))

    def _literal(self, type_: Type, value: Value) -> int:
        return self._add(self._catalogue.builders[type_][0].operation, value=value)

    def _value_of(self, type_: Type, depth: int) -> int:
        dice, is_declared = self._dice, self._is_declared(type_)
        depth = depth if len(self._steps) < MOST_STEPS // 4 else -1
        earlier = [step.number for step in self._steps if step.operation.result == type_]
        if earlier and dice.chance(0.3 if is_declared else 0.1):
            return dice.pick(earlier)
        builders, producers = self._routes(type_, max(depth, self._catalogue.ranks[type_]))
        if has_literals(type_) and (depth < 1 or dice.chance(0.7) or (len(builders) == 1 and not producers)):
            return self._literal(type_, self._values.draw(type_))
        if is_declared and (recipes := self._feedback.recipes.get(type_)) and dice.chance(0.25):
            number = self._copy(dice.pick(recipes), edits=0.1)
        else:
            route = dice.pick(producers if producers and (not builders or dice.chance(0.6)) else builders)
            if route.operation.role is Role.LITERAL:
                return self._literal(type_, self._values.draw(type_))
            number = self._follow(self._apply(route.operation, depth), route)
        if is_declared and depth > 0:
            self._change(number)
        return number

    def _find_routes(self, type_: Type, deepest: int) -> tuple[list[Route], list[Route]]:
        """Return the builders and the calls that give the type within that depth. Most of them make it afresh."""

        def usable(routes: list[Route]) -> list[Route]:
            ranked = ((route, self._catalogue.rank_of(route.operation)) for route in routes)
            fitting = [route for route, rank in ranked if rank is not None and rank <= deepest]
            accepted = [route for route in fitting if route.operation not in self._feedback.refused] or fitting
            fresh = [route for route in accepted if type_ not in route.operation.required]
            return accepted + fresh * (2 + len(accepted) // (len(fresh) + 1))

        return usable(self._catalogue.builders[type_]), usable(self._catalogue.producers.get(type_, []))

    def _follow(self, number: int, route: Route) -> int:
        for part in route.then:
            number = self._add(part, (number,))
        return number

    def _change(self, number: int) -> None:
        """If the value's type has methods that change it, call a few of its methods."""
        methods = self._methods(self._steps[number].operation.result, False)
        changing = [each for each in methods if each.result == UNIT and not each.code.startswith("ignore")]
        favourite = self._dice.pick(changing) if changing else None
        for _ in range(self._dice.pick((0, 1, 1, 2, 3, 5, 9)) if favourite else 0):
            method = self._dice.pick((favourite, favourite, self._dice.pick(changing), self._dice.pick(methods)))
            if method and len(self._steps) < MOST_STEPS // 2:
                self._apply(method, depth=1, receiver=number)

    def _related_to(self, number: int) -> int:
        """Make a value that may well equal this one: in nearly the same way, or from it."""
        type_ = self._steps[number].operation.result
        derived = [each for each in self._routes(type_, 3)[1] if each.operation.required[:1] == [type_]]
        derived = [each for each in derived if each.operation.parameters[0].type == type_]
        if derived and self._dice.chance(0.5):
            route = self._dice.pick(derived)
            return self._follow(self._apply(route.operation, depth=1, receiver=number), route)
        return self._copy(needed_for(tuple(self._steps), [number]), edits=0.5)

    def _copy(self, steps: Steps, edits: float) -> int:
        """Add the steps again, with that chance of an edit for each literal."""
        numbers: dict[int | None, int | None] = {None: None}
        for step in steps:
            is_edited = step.operation.role is Role.LITERAL and self._dice.chance(edits)
            value = self._values.edited(step.value, step.operation.result) if is_edited else step.value
            numbers[step.number] = self._add(step.operation, tuple(numbers[each] for each in step.arguments), value)
        return len(self._steps) - 1


def _end_of(route: Route) -> Type:
    return (route.operation, *route.then)[-1].result
