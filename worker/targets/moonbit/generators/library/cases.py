"""A case is one call, and what is printed of it: its result, the arguments that it may change, and its callbacks'."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from broker.model.programs import Known, Program, one_file
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.aspects import aspects_of
from worker.targets.moonbit.generators.library.callbacks import SEEN
from worker.targets.moonbit.generators.library.catalogue import Catalogue
from worker.targets.moonbit.generators.library.contracts import breach_in
from worker.targets.moonbit.generators.library.exclusions import needs_a_model
from worker.targets.moonbit.generators.library.language_forms import declarations_for
from worker.targets.moonbit.generators.library.literals import term_for
from worker.targets.moonbit.generators.library.printing import ValuePrinter
from worker.targets.moonbit.generators.library.same_code import same_code_of
from worker.targets.moonbit.generators.library.terms import (
    CallState,
    CallTerm,
    TermWriter,
    apply,
    calls_in,
    evaluate,
    is_comparable,
)
from worker.targets.moonbit.identity import same_code_as
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import BOOL, DOUBLE, FLOATS, INT, UNIT, Type, is_function, of, parts
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, MustRaise, Near, Undecided, known_if
from worker.targets.moonbit.semantics.models.shapes import Value, as_type, family, is_mutable, is_unordered

RESULT, CALLBACKS, SIGN = -1, -2, -3
"""What a case can show besides its arguments. SIGN is that of a result that is zero, which prints as 0 either way."""
TRAP, HANG = "\0trap", "\0hang"
ANSWERED = Known(ends=True, is_deterministic=True)
"""It is not known to be valid: among constants, a call may lack the context that tells its types."""
_RAISED, _DONE = "raised", "done"
_LONGEST_OUTPUT = 30_000
# Of two equal arguments most of these may give either, and `round` does not say which zero it gives.
_WITH_EITHER_ZERO = ("min", "max", "clamp", "minimum", "maximum", "round")


def program_of(lines: Sequence[str], output: str | None) -> Program:
    body = "".join(f"  {line}\n" for line in lines)
    declarations = [*[SEEN] * ("seen" in body), *declarations_for(body)]
    text = "".join(f"{each}\n" for each in declarations) + f"fn main {{\n{body}}}\n"
    return replace(one_file(text), expected=output, known=Known() if output is None else ANSWERED)


def all_shown(function: LibraryFunction) -> tuple[int, ...]:
    types = [each.type for each in function.parameters]
    has_effects = any(is_function(each) and each.result == UNIT for each in types)
    changed = [at for at, each in enumerate(types) if _may_change(each) and not function.template]
    return (RESULT, *changed, *[CALLBACKS] * has_effects)


def _may_change(type_: Type) -> bool:
    """Return whether a call could change such an argument. A persistent collection shares its parts with its heirs."""
    return is_mutable(type_) or bool(family(type_) and "immut" in type_.name)


@dataclass(frozen=True)
class LibraryCase:
    call: CallTerm
    shown: tuple[int, ...]
    """RESULT, the places of arguments, and CALLBACKS. Or only SIGN."""
    is_brief: bool
    catalogue: Catalogue = field(compare=False)
    is_modelled: bool = True
    """If not, only the backends are compared, whatever a model says."""

    @cached_property
    def is_compared(self) -> bool:
        return is_comparable(self.call)

    @property
    def _may_raise(self) -> bool:
        return any(each.function.raises for each in calls_in(self.call))

    @cached_property
    def expected(self) -> str | Near | None:
        """Return what the call must print, or None if no model knows.

        Raises BackendsMayDiffer for a call that must not be made.
        """
        try:
            values = self._values()
            known_if(self.is_modelled)
            if isinstance(near := values[RESULT], Near) and SIGN not in self.shown:
                return near
            lines = [line for at in self.shown for line in self.printer.lines(values[at], self.type_of(at))]
        except MustRaise:
            if not self._may_raise:  # Its program would trap in place of raising, as under `try!`.
                raise BackendsMayDiffer from None
            return f"{_RAISED}\n" if self.is_modelled else None
        except Undecided:
            if needs_a_model(self.call.function):
                raise BackendsMayDiffer from None
            return None
        if len(output := "".join(f"{line}\n" for line in lines)) > _LONGEST_OUTPUT:
            raise BackendsMayDiffer
        return output

    def with_its_sign(self) -> Iterator["LibraryCase"]:
        """Yield the same call showing the sign of its result, if that is a zero whose sign is defined."""
        answer = self.expected.value if isinstance(self.expected, Near) else self.expected
        if self.call.type in FLOATS and answer in (0, "0\n") and self.call.function.bare_name not in _WITH_EITHER_ZERO:
            yield LibraryCase(self.call, (SIGN,), self.is_brief, self.catalogue)

    @cached_property
    def aspects(self) -> list[str]:
        """Return the parts of its functions that it tests, if those can have bugs of their own."""
        function = self.call.function
        if function.aspect:
            return [function.aspect]
        if function.package != "math":
            return aspects_of(self.call)
        if SIGN in self.shown:
            return [f"{function.names[0]} (the sign of zero)"]
        return [f"{function.names[0]} (outside its domain)"] * (self.expected == "NaN\n")

    @property
    def is_known_faulty(self) -> bool:
        return not self.catalogue.faulty.isdisjoint(self.aspects or [self.call.function.name])

    @property
    def answers(self) -> list[tuple[Value, Type]]:
        """Return the values that its model has it print. There are none for an error, or where a tolerance applies."""
        if isinstance(self.expected, Near) or self.expected == f"{_RAISED}\n":
            return []
        values = self._values()
        return [(values[at], self.type_of(at)) for at in self.shown]

    def _values(self) -> dict[int, Value]:
        state = CallState()
        args = [evaluate(each, state) for each in self.call.args]
        result = apply(self.call.function, args)
        if SIGN in self.shown:
            zero = result.value if isinstance(result, Near) else result
            return {RESULT: result, SIGN: math.copysign(1, known_if(zero == 0, zero)) < 0}
        return {RESULT: result, CALLBACKS: state.seen, **dict(enumerate(args))}

    @cached_property
    def breach(self) -> str:
        """Return what is wrong with the call if the library does not allow it, and otherwise an empty text."""
        return breach_in(self.call, self.catalogue.library) if self.expected is None else self.call.function.breach

    def is_right(self, output: str) -> bool:
        if not isinstance(self.expected, Near):
            return output == self.expected
        printed = math.nan if output in (TRAP, HANG) else float(output)
        return abs(printed - self.expected.value) <= self.expected.tolerance

    @property
    def collections(self) -> dict[int, CallTerm]:
        """Return a term for each collection that the call makes or changes, by its place among what is shown."""
        made = {RESULT: self.call}
        if 0 in self.shown and is_mutable(self.call.args[0].type):
            made[0] = CallTerm(self.call.function, self.call.args, gives_receiver=True)
        return {at: term for at, term in made.items() if at in self.shown and family(term.type)}

    def statements(self, writer: TermWriter, args: list[str], rereaders: Mapping[Type, str] = {}) -> list[str]:
        """Return the statements that make the call and print what it shows. They follow the writer's own lines.

        `rereaders` names, for some types of collection, a function to which each is then passed.
        """
        function, printer = self.call.function, self.printer
        args = [writer.named(arg) if at in self.shown else arg for at, arg in enumerate(args)]
        values = {RESULT: writer.call(function, list(args)), CALLBACKS: "seen", **dict(enumerate(args))}
        is_operand = SIGN in self.shown or printer.code("x", function.result) != "println(x)"
        if function.template and is_operand and function.result.name != "Tuple":
            values[RESULT] = f"({values[RESULT]})"
        if self._is_ambiguous:
            values[RESULT] = f"({values[RESULT]} : {spelled(function.result)})"
        if SIGN in self.shown:
            return [f"println(1.0 / {values[RESULT]}{'' if function.result == DOUBLE else '.to_double()'} < 0.0)"]
        reread = {at: rereaders[each.type] for at, each in self.collections.items() if each.type in rereaders}
        if RESULT in reread:
            values[RESULT] = writer.named(values[RESULT])
        unshown = values[RESULT] if function.result == UNIT else f"ignore({values[RESULT]})"
        return [
            *[unshown] * (RESULT not in self.shown),
            *(printer.code(values[at], self.type_of(at)) for at in self.shown),
            *(f"{name}({values[at]})" for at, name in reread.items()),
        ]

    def guarded(self, lines: list[str]) -> list[str]:
        if not self._may_raise:
            return lines
        return ["try {", *(f"  {line}" for line in lines), "} catch {", f'  _ => println("{_RAISED}")', "}"]

    @cached_property
    def body(self) -> list[str]:
        """Return the lines of a program that makes this one call, with its arguments as constants."""
        writer = TermWriter()
        args = [writer.value(each) for each in self.call.args]
        if isinstance(self.expected, Near):
            return self._near(writer.call(self.call.function, args), self.expected)
        rest = self.statements(writer, args)
        # So that a call which ends is told from one that traps.
        return self.guarded([*writer.lines, *rest]) + [f'println("{_DONE}")'] * (self.expected is None)

    @property
    def output(self) -> str | None:
        """Return what `body` must print."""
        if isinstance(self.expected, Near):
            return next(self.printer.lines(self.expected.value, self.call.type)) + "\n"
        return self.expected

    def as_program(self) -> Program:
        return replace(program_of(self.body, self.output), subjects=self._subjects, outside_contract=self.breach)

    def as_comparison(self, printed: str) -> Program:
        """Return a program that shows a wrong answer of a mathematical function.

        It compares the answer with a round number that lies between the wrong answer and every right one.
        """
        assert isinstance(self.expected, Near)
        got, (right, tolerance) = math.nan if printed in (TRAP, HANG) else float(printed), self.expected
        low, high = (right + 2 * tolerance, got) if got > right else (got, right - 2 * tolerance)
        ends = [each for each in (low, high) if math.isfinite(each)]
        marks = [0.0, *(float(f"{each:.{digits}g}") for digits in range(1, 17) for each in (sum(ends) / 2, *ends))]
        exact = (as_type(mark, self.call.type) for mark in marks)
        if (mark := next((each for each in exact if each < high and not each <= low), None)) is None:
            return self.as_program()
        writer = TermWriter()
        call, limit = writer.value(self.call), writer.value(term_for(mark, self.call.type, self.catalogue))
        test = f"println({call} {'<' if got > right else '>'} {limit})"
        return replace(program_of([*writer.lines, test], "true\n"), subjects=self._subjects)

    @property
    def _subjects(self) -> tuple[str, ...]:
        """Return the functions to blame, the one that is called first.

        If a collection's history could not be taken away, its first step may be what spoiled it.
        """
        if self.aspects and (self.call.function.aspect or not self.breach):
            return (self.aspects[0],)
        steps = [each for arg in self.call.args for each in calls_in(arg) if family(each.type)]
        history = [each.function.names[0] for each in steps if any(arg.type == each.type for arg in each.args)]
        name = self.call.function.names[0]
        same_code = map(same_code_as, same_code_of(self.catalogue.library).group_of(name))
        return tuple(dict.fromkeys([name, *history[-1:], *same_code]))

    def _near(self, call: str, near: Near) -> list[str]:
        right, slack = (TermWriter().value(term_for(each, self.call.type, self.catalogue)) for each in near)
        return [
            f"let (got, right) = ({call}, {right})",
            f"println(if (got - right).abs() <= {slack} {{ right }} else {{ got }})",
        ]

    @property
    def printer(self) -> ValuePrinter:
        is_order_open = any(is_unordered(each.type) for each in self.call.function.parameters)
        return ValuePrinter(self.catalogue, self.is_brief, is_order_open)

    @property
    def _is_ambiguous(self) -> bool:
        """Return whether nothing but its use could tell the type of its result."""
        function = self.call.function
        passed = {part for each in function.parameters for part in parts(each.type)}
        is_generic = function.result.args or not function.parameters or function.result == INT
        return bool(function.bounds and is_generic) and not passed >= {p for p in parts(function.result) if not p.args}

    def type_of(self, shown: int) -> Type:
        if shown == RESULT:
            return self.call.type
        if shown == SIGN:
            return BOOL
        return of("Array", INT) if shown == CALLBACKS else self.call.args[shown].type
