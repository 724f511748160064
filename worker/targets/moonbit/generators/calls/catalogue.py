"""All that a sequence can do with one package, and how each type that its functions take can be made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from worker.targets.moonbit.generators.calls.builders import builders_of, parts_of
from worker.targets.moonbit.generators.calls.laws import laws_of_type, round_trips
from worker.targets.moonbit.generators.calls.omissions import Omission
from worker.targets.moonbit.generators.calls.operations import Operation, Role, argument, positional
from worker.targets.moonbit.generators.calls.reading import Interface
from worker.targets.moonbit.generators.calls.traits import calls_of, implementation_of, makers_by_trait, types_with
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.ir.types import BYTES, STRING, Type, parts, substitute

# A function or a constructor that nests its own type would otherwise give ever larger types.
_LARGEST_TYPE = 10
_LONGEST_GETTER = 45


class Route(NamedTuple):
    """A way to a value: one operation, and then those that take the value out of its result."""

    operation: Operation
    then: tuple[Operation, ...] = ()


class Catalogue:
    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.parts_of = cache(lambda type_: list(parts_of(type_, interface)))
        self.look_at = cache(lambda type_: Operation(Role.LOOK, "$0", positional(type_), type_, is_typed=True))
        calls = [call for function in interface.functions for call in self._instances(function)]
        calls += self._trait_calls(calls)
        types = dict.fromkeys(part for call in calls for part in self._declared_in(call))
        laws = [law for type_ in types for law in laws_of_type(type_, interface)] + list(round_trips(calls, interface))
        self.builders: dict[Type, list[Route]] = {}
        self.producers: dict[Type, list[Route]] = defaultdict(list)
        """The calls that give each type."""
        self._add_builders(parameter.type for each in (*calls, *laws) for parameter in each.parameters)
        for call in calls:
            for route in self.routes_from(call):
                self.producers[(call, *route.then)[-1].result].append(route)
        self.ranks = self._rank_types()
        """For each type that can be made, how deeply operations must nest to make it."""
        usable = [each for each in (*calls, *laws) if self.rank_of(each) is not None]
        self.targets = [each for each in usable if any(map(interface.is_own, each.functions))]
        self.methods: dict[Type, list[Operation]] = defaultdict(list)
        """The calls that take each of the subject's types first."""
        for call in (each for each in usable if each.role is Role.CALL and each.parameters):
            if interface.is_declared(call.parameters[0].type):
                self.methods[call.parameters[0].type].append(call)
        self.functions = sorted({name for each in self.targets for name in each.functions if interface.is_own(name)})
        self.omitted = self._omissions({name for call in calls for name in call.functions})

    def rank_of(self, operation: Operation) -> int | None:
        """Return the rank of what it makes, or None if an argument cannot be made."""
        return _rank(operation, self.ranks)

    def routes_from(self, call: Operation) -> Iterator[Route]:
        """Yield the ways to each value in its result that another call could use."""
        pending = [Route(call)]
        for route in pending:
            result = (call, *route.then)[-1].result
            if self.interface.is_declared(result) or result in (STRING, BYTES) or result.name == "Json":
                yield route
            if len(route.then) < 2:
                pending += (Route(call, (*route.then, part)) for part in self.parts_of(result))

    def _instances(self, function: LibraryFunction) -> Iterator[Operation]:
        """Yield its call or, if it is generic, one for each of a few choices of types."""
        choices = {variable: types_with(traits, self.interface) for variable, traits in function.bounds.items()}
        if not all(choices.values()):
            return
        weight = max(entry.declaration.weight for entry in self.interface.sources[function.name])
        for turn in range(max(map(len, choices.values()), default=1)):
            chosen = {variable: types[turn % len(types)] for variable, types in choices.items()}
            parameters = tuple(each._replace(type=substitute(each.type, chosen)) for each in function.parameters)
            listed = [argument(each, f"${at}") for at, each in enumerate(parameters)]
            is_method = bool(parameters) and (parameters[0].name, parameters[0].type.name) == ("self", function.owner)
            callee = f"$0.{function.bare_name}" if is_method else function.name
            result = substitute(function.result, chosen)
            is_getter = is_method and len(parameters) == 1 and not self.interface.is_declared(result)
            yield Operation(
                Role.CALL,
                f"{callee}({', '.join(listed[is_method:])})",
                parameters,
                result,
                function.raises,
                functions=(function.name,),
                is_typed=not choices or (is_method and len(choices) == 1),
                only_reads=is_getter and (weight <= _LONGEST_GETTER or function.bare_name == "to_string"),
            )

    def _declared_in(self, call: Operation) -> Iterator[Type]:
        types = (call.result, *(each.type for each in call.parameters))
        return (part for type_ in types for part in parts(type_) if self.interface.is_declared(part))

    def _trait_calls(self, calls: list[Operation]) -> list[Operation]:
        interface = self.interface
        types = [part for call in calls for part in self._declared_in(call)]
        types += (each.type for each in interface.implementations if not each.bounds)
        pairs = ((each, type_) for type_ in dict.fromkeys(types) for each in interface.implementations)
        fitting = (pair for pair in pairs if pair[0].type.name == pair[1].name)
        return [
            call
            for each, type_ in fitting
            if implementation_of(each.trait, type_, interface) is each
            for call in calls_of(each, type_, interface)
        ]

    def _add_builders(self, types: Iterable[Type]) -> None:
        pending = list(dict.fromkeys(types))
        for type_ in pending:
            if type_ not in self.builders and sum(1 for _ in parts(type_)) <= _LARGEST_TYPE:
                found = [*builders_of(type_, self.interface), *makers_by_trait(type_, self.interface)]
                self.builders[type_] = list(map(Route, found))
                pending += (parameter.type for each in found for parameter in each.parameters)

    def _rank_types(self) -> dict[Type, int]:
        ranks: dict[Type, int] = {}
        while True:
            new = {
                type_: rank
                for type_, builders in self.builders.items()
                if type_ not in ranks
                for route in (*builders, *self.producers.get(type_, ()))
                if (rank := _rank(route.operation, ranks)) is not None
            }
            if not new:
                return ranks
            ranks |= new

    def _omissions(self, written: set[str]) -> dict[str, Omission]:
        """Say why each of the package's functions is not among those that can be called."""
        interface, omitted = self.interface, dict(self.interface.omitted)
        # Nobody outside the package can call the methods of an abstract trait.
        private = {name for name, trait in interface.traits.items() if not trait.methods}
        implementations = (each.name for each in interface.implementations if each.trait not in private)
        for name in (*(each.name for each in interface.functions), *implementations):
            if interface.is_own(name) and name not in self.functions:
                is_of_another_trait = name.startswith("impl ") and name not in written
                omitted[name] = Omission.OTHER_TRAIT if is_of_another_trait else Omission.NO_ARGUMENT
        return omitted


def _rank(operation: Operation, ranks: dict[Type, int]) -> int | None:
    required = operation.required
    return 1 + max((ranks[each] for each in required), default=-1) if all(each in ranks for each in required) else None
