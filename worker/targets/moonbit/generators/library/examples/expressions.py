"""Work out an example's expressions with the models. Whatever is not surely understood raises Undecided."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.interfaces.type_names import TypeNames, qualified
from worker.targets.moonbit.generators.library.catalogue import filled_in
from worker.targets.moonbit.generators.library.examples.blocks import ExampleBlock
from worker.targets.moonbit.generators.library.examples.constants import constant, named_number, number
from worker.targets.moonbit.generators.library.terms import apply
from worker.targets.moonbit.ir.types import (
    BOOL,
    BOUNDS,
    BYTE,
    CHAR,
    INT,
    STRING,
    Type,
    function_of,
    is_function,
    of,
    substitute,
    type_variables_in,
    unify,
    view_of,
)
from worker.targets.moonbit.ir.types import parts as parts_of_type
from worker.targets.moonbit.semantics.models.contract import Near, Undecided, known_if
from worker.targets.moonbit.semantics.models.shapes import (
    ARRAYS,
    BYTE_STRINGS,
    TEXTS,
    Value,
    as_type,
    as_units,
    bare,
    element,
    family,
    is_mutable,
    is_unordered,
)
from worker.targets.moonbit.syntax import Bracketed, Item, Token
from worker.targets.moonbit.syntax.statements import parts, statements, word, words

# From the loosest to the tightest.
_OPERATORS = (
    {"|": "lor"}, {"^": "lxor"}, {"&": "land"},
    {"==": "equal", "!=": "equal", "<": "compare", "<=": "compare", ">": "compare", ">=": "compare"},
    {"<<": "shl", ">>": "shr"}, {"+": "add", "-": "sub"}, {"*": "mul", "/": "div", "%": "mod"},
)  # fmt: skip
SYMBOLS = {name: [s for s in level if level[s] == name] for level in _OPERATORS for name in level.values()}
"""How the operators that a function stands for are written."""
_MODELLED_AT = {
    **dict.fromkeys(("Eq", "Hash"), (*BOUNDS, BOOL, CHAR, STRING)),
    "Compare": tuple(BOUNDS),
    "ToStringView": (STRING,),
}
_CHANGED_BY_READING = ("Iter", "Iter2", "Lazy")


@dataclass(eq=False)
class TypedValue:
    type: Type
    value: Value
    models: frozenset[str] = frozenset()
    """The functions whose models made it."""
    storage: set[object] = field(default_factory=lambda: {object()})
    """Two values that have any of this in common may be views of one another."""


@dataclass(frozen=True)
class Vocabulary:
    functions: Mapping[str, LibraryFunction]
    operators: Mapping[str, LibraryFunction]
    types: TypeNames


class ExampleEvaluator:
    def __init__(self, vocabulary: Vocabulary, block: ExampleBlock) -> None:
        self._vocabulary, self._block = vocabulary, block
        self.variables: dict[str, TypedValue] = {}
        self.hidden = set(block.helpers)
        """The names that are not the library's here."""
        self.last_models: frozenset[str] = frozenset()
        """Those behind the latest call, even if it raised an error."""

    def forget_views_of(self, changed: TypedValue) -> None:
        self.variables = {
            name: each for name, each in self.variables.items() if each is changed or not each.storage & changed.storage
        }

    def type_of(self, run: Sequence[Item]) -> Type:
        return self._vocabulary.types.read(run, self._block.package, {})

    def value(self, run: Sequence[Item], wanted: Type | None = None) -> TypedValue:
        said = words(run)
        if wanted and is_function(wanted):
            return self._lambda(run, wanted)
        known_if(run and not {"=>", "is", "|>", "&&", "||"} & set(said))
        for level in _OPERATORS:
            for at in range(len(run) - 2, 0, -1):
                before = run[at - 1]
                if said[at] in level and not (isinstance(before, Token) and before.kind == "symbol"):
                    return self._operation(run[:at], said[at], level[said[at]], run[at + 1 :], wanted)
        match run:
            case [Token(text="-"), Token(kind="number") as digits]:
                return TypedValue(*number(f"-{digits.text}", wanted))
            case [Token(text="-"), Token(text="Infinity")]:
                return TypedValue(*named_number(None, "neg_infinity", wanted))
            case [Token(text="-"), Token(kind="name") | Bracketed(), *_]:
                operand = self.value(run[1:], wanted)
                return self._call(self._vocabulary.operators[f"{operand.type.name}::neg"], [operand], [])
            case [Token(text="!"), *negated]:
                operand = self.value(negated)
                return TypedValue(known_if(operand.type == BOOL, BOOL), not operand.value, operand.models)
            case _:
                return self._chain(run, wanted)

    def _chain(self, run: Sequence[Item], wanted: Type | None) -> TypedValue:
        first, rest = self._start(run, wanted)
        while rest:
            first, rest = self._step(first, rest)
        return first

    def _operation(
        self, left: Sequence[Item], symbol: str, name: str, right: Sequence[Item], wanted: Type | None
    ) -> TypedValue:
        first = self.value(left, None if name in ("equal", "compare") else wanted)
        result = self._call(self._vocabulary.operators[f"{first.type.name}::{name}"], [first], [right])
        if name == "compare":
            less, at_most, more = result.value
            return TypedValue(
                BOOL, {"<": less, "<=": at_most, ">": more, ">=": more or at_most != less}[symbol], result.models
            )
        return replace(result, value=not result.value) if symbol == "!=" else result

    def _start(self, run: Sequence[Item], wanted: Type | None) -> tuple[TypedValue, Sequence[Item]]:
        """Return the value that it starts with, and what follows that."""
        first, said = run[0], words(run)
        if isinstance(first, Bracketed):
            return self._bracketed(first, wanted if len(run) == 1 or said[1:] == ["[]"] else None), run[1:]
        if first.kind != "name":
            return TypedValue(*constant(first, wanted if len(run) == 1 else None)), run[1:]
        if first.text in self.variables:
            known = self.variables[first.text]
            if any(bare(part) in _CHANGED_BY_READING for part in parts_of_type(known.type)):
                del self.variables[first.text]
            return known, run[1:]
        known_if(first.text not in self.hidden)
        end = 3 if first.text.startswith("@") else 1
        end += 2 * (said[end : end + 1] == ["::"])
        path, wanted = said[:end], wanted if len(run) <= end + 1 else None
        if end < len(run) and isinstance(passed := run[end], Bracketed) and word(passed) == "()":
            if path in (["Some"], ["Ok"], ["Err"]):
                return self._wrapped(path[0], passed, wanted), run[end + 1 :]
            return self._call(self._function(path), [], parts(passed.items), wanted), run[end + 1 :]
        if path == ["None"] and wanted and wanted.name == "Option":
            return TypedValue(_closed(wanted), None), run[1:]
        return TypedValue(*named_number(path[0][1:] if end > 1 else None, path[-1], wanted)), run[end:]

    def _step(self, receiver: TypedValue, run: Sequence[Item]) -> tuple[TypedValue, Sequence[Item]]:
        functions, owner = self._vocabulary.functions, receiver.type.name
        match run:
            case [Token(text="."), Token(kind="name") as name, Bracketed() as passed, *rest] if word(passed) == "()":
                return self._call(functions[f"{owner}::{name.text}"], [receiver], parts(passed.items)), rest
            case [Bracketed() as inside, *rest] if word(inside) == "[]" and words(inside.items) == [":"]:
                return replace(receiver, type=_as_view(receiver.type)), rest
            case [Bracketed() as inside, *rest] if word(inside) == "[]":
                return self._call(functions[f"{owner}::at"], [receiver], [inside.items]), rest
        raise Undecided

    def _function(self, path: list[str]) -> LibraryFunction:
        alias, names = (path[0][1:], path[2:]) if path[0].startswith("@") else (None, path)
        if names[0][0].isupper():
            owner = self._vocabulary.types.name_of(self._block.package, names[0], alias)
            return self._vocabulary.functions[f"{owner}::{names[-1]}"]
        own = self._block.package
        home = own if alias is None or own.rpartition("/")[2] == alias else alias
        return self._vocabulary.functions[qualified(home, names[0])]

    def _wrapped(self, constructor: str, passed: Bracketed, wanted: Type | None) -> TypedValue:
        name, side = "Option" if constructor == "Some" else "Result", constructor == "Err"
        types = list(_closed(wanted).args) if wanted and wanted.name == name else [INT] * (1 + (name == "Result"))
        (run,) = parts(passed.items)
        inner = self.value(run, types[side])
        types[side] = _fitting(inner.type, types[side])
        value = inner.value if name == "Option" else (constructor, inner.value)
        return TypedValue(of(name, *types), value, inner.models, inner.storage)

    def _bracketed(self, group: Bracketed, wanted: Type | None) -> TypedValue:
        runs = parts(group.items)
        if word(group) == "[]":
            type_ = wanted if wanted and family(wanted) else of("Array", INT)
            return _collected([self.value(run, element(type_)) for run in runs], type_)
        if word(group) == "{}":
            type_ = wanted if wanted and family(wanted) == "map" else of("Map", STRING, INT)
            return _collected([self._tuple(parts(run, ":"), element(type_)) for run in runs], type_)
        if len(runs) != 1:
            return self._tuple(runs, wanted)
        said = words(runs[0])
        if all(each.startswith("#|") for each in said):
            return TypedValue(STRING, as_units("\n".join(line[2:] for line in said)))
        if ":" not in said:
            return self.value(runs[0], wanted)
        return self.annotated(runs[0][: said.index(":")], self.type_of(runs[0][said.index(":") + 1 :]))

    def annotated(self, run: Sequence[Item], type_: Type) -> TypedValue:
        found = self.value(run, type_)
        known_if(_fitting(found.type, type_) == type_)
        return found if found.type == type_ else replace(found, type=type_)

    def _tuple(self, runs: Sequence[Sequence[Item]], wanted: Type | None) -> TypedValue:
        known_if(len(runs) > 1)
        types = wanted.args if wanted and wanted.name == "Tuple" else [None] * len(runs)
        items = [self.value(run, type_) for run, type_ in zip(runs, types, strict=True)]
        type_ = of("Tuple", *(_fitting(item.type, own) for item, own in zip(items, types, strict=True)))
        return _made_of(items, type_, tuple(each.value for each in items))

    def _lambda(self, run: Sequence[Item], wanted: Type) -> TypedValue:
        match run:
            case [Token(kind="name") as only, Token(text="=>"), *body]:
                names = [only.text]
            case [Bracketed() as listed, Token(text="=>"), *body]:
                names = [word(each[0]) for each in parts(listed.items)]
            case [Token(text="fn"), Bracketed() as listed, Bracketed() as block]:
                names, (body,) = [word(each[0]) for each in parts(listed.items)], statements(block.items)
            case _:
                raise Undecided
        known_if(all(each == INT for each in wanted.parameters))

        def result(*args: int) -> TypedValue:
            inner = ExampleEvaluator(self._vocabulary, self._block)
            inner.hidden = self.hidden
            inner.variables = {name: TypedValue(INT, arg) for name, arg in zip(names, args, strict=True)}
            return inner.value(body, wanted.result)

        tried = result(*[1] * len(names))
        return TypedValue(function_of(wanted.parameters, tried.type), lambda *args: result(*args).value, tried.models)

    def _call(
        self,
        function: LibraryFunction,
        receiver: list[TypedValue],
        runs: Sequence[Sequence[Item]],
        wanted: Type | None = None,
    ) -> TypedValue:
        found: dict[Type, Type] = {}
        if wanted and wanted.name == function.result.name and not type_variables_in(wanted):
            unify(function.result, wanted, found)
        passed: dict[int, TypedValue] = {}
        for at, written in _placed(function, [*receiver, *runs]):
            parameter = function.parameters[at]
            own = substitute(parameter.type, found)
            passed[at] = arg = written if isinstance(written, TypedValue) else self.value(written, own)
            known_if(not isinstance(arg.value, Near) and unify(parameter.type, _fitting(arg.type, own), found))
        places = [at for at, each in enumerate(function.parameters) if at in passed or not each.is_optional]
        function = filled_in(replace(function, parameters=tuple(function.parameters[at] for at in places)), found)
        args = [passed[at] for at in places]
        known_if(_is_within_its_model(function, found))
        self.last_models = models = frozenset({function.names[0]}).union(*(each.models for each in args))
        values = copy.deepcopy([each.value for each in args])
        result = apply(function, values)
        for arg, value in zip(args, values, strict=True):
            if is_mutable(arg.type) and value != arg.value:
                arg.value, arg.models = value, models
                self.forget_views_of(arg)
        return replace(_made_of(args, function.result, result), models=models)


def _placed(
    function: LibraryFunction, written: Sequence[TypedValue | Sequence[Item]]
) -> Iterator[tuple[int, TypedValue | Sequence[Item]]]:
    """Yield each argument with its parameter's place. Callbacks come last, since the others tell their types."""
    unlabelled = [at for at, each in enumerate(function.parameters) if not each.is_labelled]
    labelled = {each.name: at for at, each in enumerate(function.parameters) if each.is_labelled}
    pairs: list[tuple[int, TypedValue | Sequence[Item]]] = []
    for each in written:
        if not isinstance(each, TypedValue) and words(each[1:2]) in (["="], ["~"]):
            pairs.append((labelled[word(each[0])], each[2:] or each[:1]))
        else:
            pairs.append((unlabelled.pop(0), each))
    yield from sorted(pairs, key=lambda pair: is_function(function.parameters[pair[0]].type))


def _is_within_its_model(function: LibraryFunction, chosen: Mapping[Type, Type]) -> bool:
    """Return whether the model is right for these type arguments.

    The models know traits only at some types, take `Some(None)` for `None`, and do not know a hash table's order.
    """
    types = [function.result, *(each.type for each in function.parameters)]
    bounded = ((trait, own) for name, own in chosen.items() for trait in function.bounds.get(name, ()))
    needs_other_traits = not all(own in _MODELLED_AT.get(trait, (INT,)) for trait, own in bounded)
    nests_options = any(own.name == "Option" for own in chosen.values())
    shows_order = family(function.result) == "sequence" or any(map(is_function, types))
    return not (needs_other_traits or nests_options or (shows_order and any(map(is_unordered, types))))


def _made_of(items: Sequence[TypedValue], type_: Type, value: Value) -> TypedValue:
    made = TypedValue(type_, value, frozenset().union(*(each.models for each in items)))
    if type_.args or family(type_):
        made.storage.update(*(each.storage for each in items if each.type.args or family(each.type)))
    return made


def _collected(items: Sequence[TypedValue], wanted: Type) -> TypedValue:
    (inner,) = {_fitting(each.type, element(wanted)) for each in items} or {_closed(element(wanted))}
    known_if(wanted.args or inner == BYTE)
    type_ = of(wanted.name, *(inner.args if len(wanted.args) > 1 else [inner] * len(wanted.args)))
    return _made_of(items, type_, as_type([each.value for each in items], type_))


def _closed(type_: Type) -> Type:
    return substitute(type_, dict.fromkeys(type_variables_in(type_), INT))


def _as_view(type_: Type) -> Type:
    known_if(type_.name in (*ARRAYS, *TEXTS, *BYTE_STRINGS))
    return of("ArrayView", *type_.args) if type_.args else view_of(type_)


def _fitting(type_: Type, wanted: Type | None) -> Type:
    """Return the type that a value is passed as. An array or a text becomes its view where a view is wanted."""
    return _as_view(type_) if wanted and wanted.name in ("ArrayView", "StringView", "BytesView") else type_
