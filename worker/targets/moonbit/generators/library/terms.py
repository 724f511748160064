"""An argument is a term: a literal, or a call on other terms. A sequence of operations is a deep term."""

import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from worker.targets.moonbit.generators.interfaces.functions import OVER_A_SUBJECT, LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.library.exclusions import is_compared, refuse_if_undefined
from worker.targets.moonbit.generators.library.model_lookup import model_of
from worker.targets.moonbit.ir.types import BOUNDS, UNIT, Type
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, ModelFailed, MustRaise, Undecided
from worker.targets.moonbit.semantics.models.shapes import Value, as_type, bare, family

LONGEST_USUAL_VALUE = 6000
_AS_A_VIEW = re.compile(r'\((\(?b?".*) : (?:String|Bytes)View\)')


@dataclass
class CallState:
    seen: list[int] = field(default_factory=list)
    """What callbacks that return nothing were given."""
    round: int = 0


@dataclass(frozen=True)
class LiteralTerm:
    type: Type
    text: str
    make: Callable[[CallState], Value] = field(compare=False)


@dataclass(frozen=True)
class CallTerm:
    function: LibraryFunction
    """With its type variables filled in, and only the parameters that are passed."""
    args: "tuple[Term, ...]"
    gives_receiver: bool = False
    """Its value is its first argument, as the call leaves it."""
    times: int = 1
    """It may be repeated on its own value, with the round as `i`."""
    remembered: list[Value] = field(default_factory=list, init=False, compare=False, repr=False)
    """Its elements, once they have been worked out, if it is a collection of numbers. A history may be long."""

    @property
    def type(self) -> Type:
        return self.args[0].type if self.gives_receiver else self.function.result


Term = LiteralTerm | CallTerm


def evaluate(term: Term, state: CallState) -> Value:
    """Return the term's value by the models. Raises Undecided, BackendsMayDiffer, MustRaise or ModelFailed."""
    if isinstance(term, LiteralTerm):
        return term.make(state)
    if not term.remembered:
        value = _worked_out(term, state)
        if not (isinstance(value, list) and all(each in BOUNDS for each in term.type.args) and family(term.type)):
            return value
        term.remembered.append(value)
    return list(term.remembered[0])


def _worked_out(term: CallTerm, state: CallState) -> Value:
    args = [evaluate(each, state) for each in term.args]
    for state.round in range(term.times):
        if term.times > 1:
            args[1:] = [evaluate(each, state) for each in term.args[1:]]
        result = apply(term.function, args)
        if term.times > 1 and not term.gives_receiver:
            args[0] = result
        if term.times > 1 and len(args[0]) > LONGEST_USUAL_VALUE:
            raise Undecided
    return args[0] if term.gives_receiver else result


def apply(function: LibraryFunction, args: list[Value]) -> Value:
    """Return the model's answer, and leave the arguments as the call would."""
    refuse_if_undefined(function, args)
    try:
        result = model_of(function)(args)
        for at, parameter in enumerate(function.parameters):
            if family(parameter.type) not in (None, "sequence"):
                args[at] = as_type(args[at], parameter.type)
        if isinstance(result, str) and len(result) > LONGEST_USUAL_VALUE:
            raise BackendsMayDiffer  # It would fill the output.
        return None if function.result == UNIT else as_type(result, function.result)
    except (Undecided, BackendsMayDiffer, MustRaise):
        raise
    except Exception as error:
        raise ModelFailed(function.name) from error


def calls_in(term: Term) -> Iterator[CallTerm]:
    if isinstance(term, CallTerm):
        yield term
        for each in term.args:
            yield from calls_in(each)


def is_comparable(term: Term) -> bool:
    return all(is_compared(each.function) for each in calls_in(term))


def as_block(term: Term) -> str:
    """Write it as one expression, which raises no error."""
    writer = TermWriter()
    value = writer.value(term)
    text = f"{{ {'; '.join([*writer.lines, value])} }}" if writer.lines else f"({value})"
    return f"try! {text}" if any(each.function.raises for each in calls_in(term)) else text


class TermWriter:
    """Turns terms into statements, and an expression for each."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: list[str] = []

    def named(self, expression: str, keyword: str = "let") -> str:
        if expression in self._names and keyword == "let":
            return expression
        self._names.append(name := "abcdefgh"[len(self._names) % 8] + str(len(self._names) // 8 or ""))
        self.lines.append(f"{keyword} {name} = {expression}")
        return name

    def value(self, term: Term) -> str:
        if isinstance(term, LiteralTerm):
            return term.text
        args = [self.value(each) for each in term.args]
        if not term.gives_receiver and term.times == 1:
            written = self.call(term.function, args)
            return f"({written})" if term.function.template else written
        args[0] = self.named(args[0], "let" if term.gives_receiver else "let mut")
        step = self.call(term.function, args)
        if term.gives_receiver:
            step = step if term.function.result == UNIT else f"ignore({step})"
        else:
            step = f"{args[0]} = {step}"
        self.lines.append(step if term.times == 1 else f"for i in 0..<{term.times} {{ {step} }}")
        return args[0]

    def call(self, function: LibraryFunction, args: list[str]) -> str:
        if function.aliased:
            at, receiver = function.aliased[0], self.named(args[0])
            return self.call(function.unaliased(), [receiver, *args[1:at], receiver, *args[at:]])
        if function.template and args[0].startswith(OVER_A_SUBJECT):
            self.lines.append(f"let s = {args[1]}")
            return args[0].removeprefix(OVER_A_SUBJECT)
        if function.template:
            for at, arg in enumerate(args):
                args[at] = self.named(arg) if function.template.count(f"{{{at}}}") > 1 else _enclosed(arg)
            return function.template.format(*args)
        pairs = zip(function.parameters, args, strict=True)
        plain = [(each, _as_passed(function, each, arg)) for each, arg in pairs]
        passed = [f"{each.name}={arg}" if each.is_labelled else arg for each, arg in plain]
        first = function.parameters[0] if passed else None
        if function.bare_name == bare(function.owner):
            written = f"{function.owner}({', '.join(passed)})"
        elif first and not first.is_labelled and first.type.name == function.owner:
            written = f"{_enclosed(passed[0])}.{function.bare_name}({', '.join(passed[1:])})"
        else:
            written = f"{function.name}({', '.join(passed)})"
        # A comparison promises only a sign.
        return f"{written}.compare(0)" if "compare" in function.bare_name else written


def _as_passed(function: LibraryFunction, parameter: LibraryParameter, arg: str) -> str:
    """Drop the annotation of a view, where the parameter's type makes it one anyway."""
    is_receiver = parameter == function.parameters[0] and parameter.type.name == function.owner
    annotated = _AS_A_VIEW.fullmatch(arg)
    is_whole = annotated and "View)" not in annotated[1]
    return annotated[1] if annotated and is_whole and not (is_receiver or parameter.is_generic) else arg


def _enclosed(expression: str) -> str:
    return f"({expression})" if expression.startswith(("-", *string.digits)) else expression
