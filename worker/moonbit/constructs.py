"""What a program is made of, in words that ignore its names, its literals, its types' widths and its containers.

A minimal program needs all that is left in it, but much of that is only scaffolding: a function to carry an
effect, a tuple to hold a value. So constructs are ranked, and the most telling ones name the bug.
"""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum

from worker.moonbit import syntax as s
from worker.moonbit.library import overload_of
from worker.moonbit.operations import IGNORE, PRINT
from worker.moonbit.render.operations import written
from worker.moonbit.tree import walk
from worker.moonbit.types import BIGINT, BYTE, CHAR, FLOATS, INT16, UINT16, is_object, parts

_PLAIN_NAME = re.compile(r"([A-Za-z]+\d+|probe_\d+|[A-Za-z]?)\Z")
_OPERATOR = re.compile(r"(?:\{0\} )?([^\w\s{]+) ?\{[01]\}\Z")
_CALLED = re.compile(r"\b(?!iter\(\)\.\w+\(\{)(\w+)\(")
_FAMILIES = {"comparison": ("==", "!=", "<", "<=", ">", ">="), "arithmetic": ("+", "-", "*"), "negation": ("!",)}
_WITH_A_WIDTH = re.compile(r"(\w+)_(?:u?int\d*|byte)")
_INTEGER_CALLS = {
    "to": "conversion to an integer", "from": "conversion from an integer",
    "equal": "comparison", "compare": "comparison",
    "reinterpret_as": "reinterpreted bits", "reinterpret_from": "reinterpreted bits",
}  # fmt: skip
_UNUSED = "an unused value"
_CONTAINERS = (
    "a trait object", "a trait", "a view", "a spread", "a ReadOnlyArray of a narrow type", "a closure",
    "a lambda that is called at once", "a labelled argument", "a BigInt",
)  # fmt: skip


class Rank(IntEnum):
    SCAFFOLDING = 0
    COMMON = 1
    CONTROL = 2
    RARE = 3
    PROVEN = 4
    """The reducer has a pass that takes just this away, and the bug went with it."""


Found = Iterator[tuple[Rank, str]]


def constructs(program: s.Program) -> tuple[str, ...]:
    return tuple(sorted({name for _, name in _ranked(program)}))


def essence(program: s.Program, *, drops_wrongly: bool = False) -> tuple[str, ...]:
    """Those of the highest rank that the program has."""
    ranked = _ranked(program)
    if drops_wrongly and (Rank.COMMON, _UNUSED) in ranked:
        # The value went with its effects, or did not go at all. What held it is beside the point.
        ranked = {(rank, name) for rank, name in ranked if name not in _CONTAINERS}
    highest = max((rank for rank, _ in ranked), default=None)
    return tuple(sorted(name for rank, name in ranked if rank == highest))


def trigger(program: s.Program) -> tuple[str, ...]:
    """Those that a generator could do without: nearly every probe has the rest."""
    ranked = _ranked(program)
    is_avoidable = any(rank >= Rank.CONTROL for rank, _ in ranked)
    return tuple(sorted(name for rank, name in ranked if is_avoidable and rank > Rank.SCAFFOLDING))


def _ranked(program: s.Program) -> set[tuple[Rank, str]]:
    nodes = list(walk(program))
    uses = Counter(node.name for node in nodes if isinstance(node, s.Variable))
    read = set(uses - Counter(filter(None, map(_overwritten, nodes))))
    finders = (_declarations, _data, _control, _patterns, _names)
    live = (node for node in nodes if (name := _overwritten(node)) is None or name in read)
    found = {construct for node in live for finder in finders for construct in finder(node)}
    # A method must take the parameters that its trait names, whether it reads them or not.
    methods = {id(f) for node in nodes if isinstance(node, s.Implementation) for f in node.functions}
    return found | {(Rank.COMMON, _UNUSED) for node in nodes if id(node) not in methods and _drops_a_value(node, read)}


def _overwritten(node: s.Node) -> str | None:
    match node:
        case s.Assign(target=s.Variable(name=name), operator=""):
            return name
        case _:
            return None


def _drops_a_value(node: s.Node, read: set[str]) -> bool:
    match node:
        case s.Let(pattern=pattern) | s.Match(arms=(s.Arm(pattern=pattern), *_)):
            return any(_is_unread(part, read) for part in walk(pattern))
        case s.Function(parameters=parameters):
            return any(_is_unread(parameter.binder, read) for parameter in parameters)
        case s.Lambda(parameters=binders):
            return any(_is_unread(binder, read) for binder in binders)
        case _:
            return isinstance(node, s.Primitive) and node.operation == IGNORE


def _is_unread(pattern: s.Node, read: set[str]) -> bool:
    return isinstance(pattern, s.Wildcard) or (isinstance(pattern, s.Bind) and pattern.name not in read)


def _names(node: s.Node) -> Found:
    match node:
        case s.Bind(name=name) | s.Field(label=str(name)) | s.Function(name=name) | s.Global(name=name):
            pass
        case s.Variant(name=name) | s.TypeDefinition(type=(name, *_)):
            pass
        case _:
            return
    if not name.isascii():
        yield Rank.PROVEN, "a name that is not ASCII"
    elif not _PLAIN_NAME.match(name) and name not in ("add", "sub", "mul", "mod"):
        yield Rank.PROVEN, "a name that a backend uses"


def _declarations(node: s.Node) -> Found:
    match node:
        case s.TypeDefinition():
            if node.is_valtype:
                yield Rank.PROVEN, "a #valtype"
            if node.derives:
                yield Rank.CONTROL, "a derived trait"
        case s.Global():
            yield Rank.CONTROL, "a constant" if node.is_constant else "a global"
        case s.Implementation():
            yield Rank.CONTROL, "a trait"
        case s.Parameter() if node.passing != "positional":
            yield Rank.PROVEN, "a labelled argument"
        case s.Function():
            yield Rank.SCAFFOLDING, "a function"
        case _:
            pass


def _data(node: s.Node) -> Found:
    if isinstance(node, s.Typed) and any(map(is_object, parts(node.type))):
        yield Rank.PROVEN, "a trait object"
    match node:
        case s.Primitive():
            yield from _operation(node)
        case s.Construct(is_piped=True):
            yield Rank.PROVEN, "a pipe into a constructor"
        case s.Construct():
            yield Rank.SCAFFOLDING, "an aggregate"
        case s.Collection(type=("ReadOnlyArray", (item,), *_)) if item in (BYTE, INT16, UINT16, CHAR):
            yield Rank.PROVEN, "a ReadOnlyArray of a narrow type"
        case s.Collection():
            yield Rank.SCAFFOLDING, "an array"
        case s.Project() | s.Update():
            yield Rank.COMMON, "a field"
        case s.Spread():
            yield Rank.RARE, "a spread"
        case s.Interpolation():
            yield Rank.CONTROL, "interpolation"
        case s.Assign():
            yield Rank.CONTROL, "an assignment"
        case _:
            pass


def _operation(node: s.Primitive) -> Found:
    types = {node.type, *(argument.type for argument in node.args)}
    owner = "BigInt " if BIGINT in types else ""
    numeric = "floating-point " if types & set(FLOATS) else owner
    places = iter("01234")
    spelling = written(node.operation, lambda _: f"{{{next(places)}}}")
    if node.operation in (PRINT, IGNORE):
        if owner:
            yield Rank.COMMON, "a BigInt"
    elif construct := overload_of(node).construct:
        yield Rank.RARE, construct
    elif overload_of(node).raises:
        yield Rank.RARE, "a callback that may raise"
    elif symbol := _OPERATOR.match(spelling):
        family = next((name for name, symbols in _FAMILIES.items() if symbol[1] in symbols), f"`{symbol[1]}`")
        yield Rank.RARE if BIGINT in types else Rank.COMMON, numeric + family
    elif overload_of(node).feature == "views":
        yield Rank.RARE, "a view"
    elif not (called := _CALLED.search(spelling)):
        yield Rank.COMMON, "indexing"
    elif called[1] in ("is_nan", "is_inf"):
        yield Rank.COMMON, f"{numeric}comparison"
    elif sized := _WITH_A_WIDTH.fullmatch(called[1]):
        yield Rank.RARE, numeric + _INTEGER_CALLS[sized[1]]
    else:
        yield Rank.COMMON if called[1] == "length" else Rank.RARE, f"{owner}`{called[1]}`"


def _control(node: s.Node) -> Found:
    match node:
        case s.Range():
            yield Rank.RARE, "a range that counts " + ("down" if node.operator.startswith(">") else "up")
        case s.Defer():
            yield Rank.RARE, "`defer`"
        case s.Comprehension():
            yield Rank.RARE, "a comprehension"
        case s.For() | s.ForIn() | s.Loop():
            yield Rank.CONTROL, "a loop"
        case s.Break() | s.Continue() | s.Return():
            yield Rank.CONTROL, "a jump"
        case s.Raise() | s.Try():
            yield Rank.CONTROL, "error handling"
        case s.Apply(callee=s.Lambda()):
            yield Rank.CONTROL, "a lambda that is called at once"
        case s.Lambda() | s.LocalFunctions():
            yield Rank.COMMON, "a closure"
        case s.If() | s.Guard() | s.Logic():
            yield Rank.COMMON, "a condition"
        case _:
            pass


def _patterns(node: s.Node) -> Found:
    match node:
        case s.Bits():
            yield Rank.RARE, "a bit pattern"
        case s.Elements():
            yield Rank.CONTROL, "an array pattern"
        case s.Between():
            yield Rank.CONTROL, "a range pattern"
        case s.Either() | s.Alias():
            yield Rank.CONTROL, "an `|` or `as` pattern"
        case s.Arm() if node.guard is not None:
            yield Rank.CONTROL, "a pattern's guard"
        case s.Match() | s.Is() | s.Destructure():
            yield Rank.SCAFFOLDING, "a pattern"
        case _:
            pass
