"""Ways to make a value, and to take one apart, without calling the module: literals, constructors and callbacks."""

from collections.abc import Iterator

from worker.targets.moonbit.generators.calls.operations import Operation, Role, argument, positional
from worker.targets.moonbit.generators.calls.reading import Interface, Shape
from worker.targets.moonbit.generators.calls.showing import shown
from worker.targets.moonbit.generators.interfaces.functions import LibraryParameter
from worker.targets.moonbit.ir.types import (
    BOOL,
    BYTE,
    BYTES,
    BYTES_VIEW,
    DOUBLE,
    INT,
    SCALARS,
    STRING,
    STRING_VIEW,
    UNIT,
    Type,
    is_function,
    of,
    substitute,
)

JSON, TEXT_BUILDER = Type("Json"), Type("StringBuilder")
JSON_TEXT = "json text"
"""The name of a parameter whose String should be JSON."""
MUTABLE = ("Array", "FixedArray", "MutArrayView", "Map", "Set", "Ref", "Buffer", "StringBuilder", "@deque.Deque")
_FROM_AN_ARRAY = {
    "FixedArray": "FixedArray::from_array($0)",
    "ReadOnlyArray": "ReadOnlyArray::from_array($0)",
    "ArrayView": "$0[:]",
    "MutArrayView": "$0.mut_view()",
    "Iter": "$0.iter()",
    "Set": "Set::from_iter($0.iter())",
    "@list.List": "@list.List::from_iter($0.iter())",
    "@deque.Deque": "@deque.Deque::from_iter($0.iter())",
}
_INNER_TEXT = '("#" + $0 + "#").view(start_offset=1, end_offset=$0.length() + 1)'
_FIRST_HALF = "Bytes::makei($0.length() / 2, i => $0[i])"
_CHANGED_BYTE = "Bytes::makei($0.length(), i => if i == $1 { $2 } else { $0[i] })"
_PLAIN: dict[Type, list[tuple[str, tuple[Type, ...]]]] = {
    UNIT: [("()", ())],
    STRING_VIEW: [("$0.view()", (STRING,)), (_INNER_TEXT, (STRING,))],
    BYTES_VIEW: [("$0[:]", (BYTES,)), ('(b"#" + $0 + b"#")[1:$0.length() + 1]', (BYTES,))],
    BYTES: [("$0.repeat(20)", (BYTES,)), (_FIRST_HALF, (BYTES,)), (_CHANGED_BYTE, (BYTES, INT, BYTE))],
    JSON: [("Json::string($0)", (STRING,)), ("Json::number($0)", (DOUBLE,))],
    TEXT_BUILDER: [("StringBuilder::new()", ())],
    Type("Buffer"): [("@buffer.Buffer()", ())],
    Type("Hasher"): [("Hasher::new()", ())],
    Type("Logger", kind="object"): [("$0", (TEXT_BUILDER,))],
    of("FixedArray", BYTE): [("FixedArray::make(100, b'\\x00')", ())],
    of("MutArrayView", BYTE): [("Array::make(300, b'\\x00').mut_view()", ())],
}  # fmt: skip


def has_literals(type_: Type) -> bool:
    inner = type_.args[0] if type_.name == "Array" and type_.args else type_
    return inner in SCALARS and inner != UNIT


def _builder(code: str, result: Type, *parameters: Type, premise: str = "", is_typed: bool = False) -> Operation:
    return Operation(Role.BUILDER, code, positional(*parameters), result, premise=premise, is_typed=is_typed)


def builders_of(type_: Type, interface: Interface) -> Iterator[Operation]:
    """Yield the ways to make a value of the type. If it has literals, those come first."""
    if has_literals(type_):
        yield Operation(Role.LITERAL, "", (), type_)
    for code, parameters in _PLAIN.get(type_, ()):
        yield _builder(code, type_, *parameters, is_typed=type_.kind != "object")
    if type_ == JSON:
        yield Operation(Role.BUILDER, "@json.parse($0)", (LibraryParameter(JSON_TEXT, STRING),), JSON, raises=True)
    if is_function(type_):
        yield from _callbacks(type_, interface)
    elif (shape := interface.shapes.get(type_.name)) and shape.is_constructible:
        yield from _constructors(type_, shape)
    elif not has_literals(type_):
        yield from _containers(type_)
    for name, own in interface.constants.items():
        if own == type_ and interface.is_declared(own):
            yield _builder(name, type_, is_typed=True)


def _containers(type_: Type) -> Iterator[Operation]:
    match type_.name, type_.args:
        case "Array", [element]:
            for count in (0, 1, 2, 4):
                yield _builder(f"[{_places(count)}]", type_, *[element] * count)
        case name, [element] if name in _FROM_AN_ARRAY:
            yield _builder(_FROM_AN_ARRAY[name], type_, of("Array", element), is_typed=True)
        case "Map", [_, _]:
            yield _builder("Map::from_iter($0.iter())", type_, of("Array", of("Tuple", *type_.args)), is_typed=True)
        case "Tuple", _:
            yield _builder(f"({_places(len(type_.args))})", type_, *type_.args, is_typed=True)
        case "Ref", [content]:
            yield _builder("{ val: $0 }", type_, content)
        case "Option", [content]:
            yield _builder("None", type_)
            yield _builder("Some($0)", type_, content, is_typed=True)
        case "Result", [good, bad]:
            yield _builder("Ok($0)", type_, good)
            yield _builder("Err($0)", type_, bad)
        case _:
            pass


def _places(count: int) -> str:
    return ", ".join(f"${at}" for at in range(count))


def _fields(type_: Type, shape: Shape, fields: tuple[LibraryParameter, ...]) -> tuple[LibraryParameter, ...]:
    variables = dict(zip(shape.type.args, type_.args, strict=False))
    return tuple(each._replace(type=substitute(each.type, variables)) for each in fields)


def _constructors(type_: Type, shape: Shape) -> Iterator[Operation]:
    for variant in shape.variants:
        fields = _fields(type_, shape, variant.fields)
        if shape.kind == "struct":
            code = f"{type_.name}::{{ {', '.join(f'{each.name}: ${at}' for at, each in enumerate(fields))} }}"
        else:
            listed = ", ".join(argument(each, f"${at}") for at, each in enumerate(fields))
            code = type_.name + f"::{variant.name}" * bool(variant.name) + f"({listed})" * bool(fields)
        yield Operation(Role.BUILDER, code, fields, type_, is_typed=not type_.args)


def _callbacks(type_: Type, interface: Interface) -> Iterator[Operation]:
    """Yield callbacks that ignore their arguments, compute with them, or write them down."""
    taken, result = type_.parameters, type_.result

    def callback(body: str, used: tuple[int, ...], *parameters: Type) -> Operation:
        names = ", ".join(f"p{at}" if at in used else "_" for at in range(len(taken)))
        return _builder(f"({names}) => {body}", type_, *parameters)

    yield callback("$0", (), result)
    for at, each in enumerate(taken):
        text = shown(f"p{at}", each, interface)
        if each == result:
            yield callback(f"p{at}", (at,))
        if text and result == UNIT:
            yield callback(f"$0.write_string({text})", (at,), TEXT_BUILDER)
        if text and result in (STRING, INT, BOOL):
            measure = {STRING: "", INT: ".length()", BOOL: ".length() % 2 == 0"}[result]
            yield callback(f"({text}){measure}", (at,))
    if len(taken) == 2 and taken[0] == taken[1] and taken[0] in (INT, STRING):
        if result == taken[0]:
            yield callback("p0 + p1", (0, 1))
        if result in (INT, BOOL):
            yield callback("p0.compare(p1)" if result == INT else "p0 < p1", (0, 1))


def parts_of(type_: Type, interface: Interface) -> Iterator[Operation]:
    """Yield the ways to take a value out of one of this type."""
    match type_.name, type_.args:
        case "Option", [content]:
            yield _builder("$0.unwrap()", content, type_, premise="$0 is Some(_)", is_typed=True)
        case "Result", [good, _]:
            yield _builder("$0.to_option().unwrap()", good, type_, premise="$0 is Ok(_)", is_typed=True)
        case "Tuple", _:
            yield from (_builder(f"$0.{at}", each, type_, is_typed=True) for at, each in enumerate(type_.args))
        case "Array" | "FixedArray" | "ArrayView", [element] if interface.is_declared(element):
            yield _builder("$0[0]", element, type_, premise="$0.length() > 0", is_typed=True)
        case name, _ if (shape := interface.shapes.get(name)) and shape.kind == "struct":
            for field in _fields(type_, shape, shape.variants[0].fields):
                if interface.is_declared(field.type):
                    yield _builder(f"$0.{field.name}", field.type, type_, is_typed=True)
