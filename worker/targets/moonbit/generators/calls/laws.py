"""The laws that a module claims: by the traits of its types, and by pairs of functions that undo each other."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from worker.targets.moonbit.generators.calls.operations import Law, Operation, Role, filled
from worker.targets.moonbit.generators.calls.operations import positional as taking
from worker.targets.moonbit.generators.calls.reading import Interface
from worker.targets.moonbit.generators.calls.showing import shown
from worker.targets.moonbit.generators.calls.traits import has_trait, implementation_of, spelled_in
from worker.targets.moonbit.generators.interfaces.functions import LibraryParameter, bare_name_of, owner_of
from worker.targets.moonbit.ir.types import BOOL, BYTES, STRING, Type, converts_to_view, view_of

_UNDONE_BY = {
    "encode": "decode", "compress": "decompress", "deflate": "inflate", "encrypt": "decrypt", "pack": "unpack",
    "serialize": "deserialize", "escape": "unescape", "quote": "unquote", "marshal": "unmarshal",
}  # fmt: skip
_WHOLE_FORMS = ("string", "str", "json", "bytes", "hex", "base64")
"""`to_` and `from_` one of these promise to lose nothing. `to_int` and `to_double` do not."""
_PARSERS = ("parse", "from_string", "from_str")
_ADMITS_LOSS = re.compile(
    r"\blossy\b|may lose|loses|approximat|human.readable|for (display|debugging)|not round.?trip", re.I
)


def laws_of_type(type_: Type, interface: Interface) -> Iterator[Operation]:
    """Yield what its traits promise. A value that is not equal to itself, as NaN is not, is held to nothing."""

    def law(name: str, traits: tuple[str, ...], count: int, premise: str, claim: str) -> Iterator[Operation]:
        found = [implementation_of(trait, type_, interface) for trait in traits]
        written = tuple(each.name for each in found if each and each.name)
        if all(found) and any(map(interface.is_own, written)):
            parameters, stated = taking(*[type_] * count), Law(name, type_.name)
            yield Operation(Role.LAW, claim, parameters, BOOL, premise=premise, functions=written, law=stated)

    ordinary, ordered = "$0 == $0 && $1 == $1", ("Eq", "Compare")
    yield from law("equality is symmetric", ("Eq",), 2, "$0 == $1", "$1 == $0")
    yield from law("equal values hash alike", ("Eq", "Hash"), 2, "$0 == $1", "Hash::hash($0) == Hash::hash($1)")
    yield from law("equal values compare alike", ordered, 2, "$0 == $1", "Compare::compare($0, $1) == 0")
    yield from law("the order is consistent", ordered, 2, ordinary, "($0 < $1) == ($1 > $0)")
    yield from law("the order is consistent", ordered, 3, f"{ordinary} && $2 == $2 && $0 < $1 && $1 < $2", "$0 < $2")


def round_trips(calls: Sequence[Operation], interface: Interface) -> Iterator[Operation]:
    """Yield a law for each pair of calls whose names say that one undoes the other."""
    own = [each for each in calls if each.functions and interface.is_own(each.functions[0])]
    writers = [each for each in own if not _admits_loss(each, interface)]
    for writer in writers:
        names = _names_of_readers(writer)
        for reader in (each for each in own if _name(each) in names and not _admits_loss(each, interface)):
            yield from _round_trip(writer, reader, interface)


def _name(call: Operation) -> str:
    """Return the call's bare name, or that of the method that its trait gives."""
    function = call.functions[0]
    methods = {"Show": "to_string", "ToJson": "to_json", "FromJson": "from_json", "FromStr": "from_str"}
    return methods.get(function.split()[1], "") if function.startswith("impl ") else bare_name_of(function)


def _is_conversion(writer: Operation) -> bool:
    return _name(writer).startswith("to_") and _name(writer).removeprefix("to_") in _WHOLE_FORMS


def _names_of_readers(writer: Operation) -> list[str]:
    """Name what would undo it. `compress_fast` is undone by `decompress_fast`, or else by `decompress`."""
    name = _name(writer)
    if _is_conversion(writer):
        return [name.replace("to_", "from_", 1), *(_PARSERS if name == "to_string" else ())]
    said = name.split("_")
    verb = next((at for at, each in enumerate(said) if each in _UNDONE_BY), None)
    if verb is None:
        return []
    said[verb] = _UNDONE_BY[said[verb]]
    return ["_".join(said[:end]) for end in range(len(said), verb, -1)]


def _admits_loss(call: Operation, interface: Interface) -> bool:
    return any(_ADMITS_LOSS.search(entry.documentation) for entry in interface.sources[call.functions[0]])


def _fits(given: Type, taken: Type) -> bool:
    return taken == given or (converts_to_view(given) and taken == view_of(given))


def _round_trip(writer: Operation, reader: Operation, interface: Interface) -> Iterator[Operation]:
    value_type = reader.result.args[0] if reader.result.name in ("Option", "Result") else reader.result
    if _is_conversion(writer):
        if not (interface.is_declared(value_type) and len(writer.required) == len(reader.required) == 1):
            return
    elif owner_of(writer.functions[0]) not in (owner_of(reader.functions[0]), value_type.name):
        return
    values = [at for at, each in enumerate(writer.parameters) if _fits(value_type, each.type) and not each.is_optional]
    inputs = [
        at for at, each in enumerate(reader.parameters) if _fits(writer.result, each.type) and not each.is_optional
    ]
    # Where a key and the data have one type, the data comes last.
    for value_at, input_at in list(product(values, inputs))[-1:]:
        if (law := _law_of_pair(writer, value_at, reader, input_at, value_type, interface)) is not None:
            yield law


def _law_of_pair(
    writer: Operation, value_at: int, reader: Operation, input_at: int, value_type: Type, interface: Interface
) -> Operation | None:
    """Return the law, or None if the reader needs something that the writer is not given."""
    shared = {
        (each.name, each.type, each.is_optional): f"${at}"
        for at, each in enumerate(writer.parameters)
        if at != value_at
    }
    settings = [
        shared.get((each.name, each.type, each.is_optional), "None" * each.is_optional) for each in reader.parameters
    ]
    if not all(setting for at, setting in enumerate(settings) if at != input_at):
        return None

    def read(encoded: str) -> str:
        code = filled(reader.code, [encoded if at == input_at else each for at, each in enumerate(settings)])
        code = re.sub(r"(, )?\w+\?=None", "", code)
        return code if reader.is_typed else f"({code} : {spelled_in(reader.result, interface)})"

    def write(value: str) -> str:
        return filled(writer.code, [value if at == value_at else f"${at}" for at in range(len(writer.parameters))])

    pattern = {"Option": "Some(back)", "Result": "Ok(back)"}.get(reader.result.name, "back")
    value, setup = f"${value_at}", list[str]()
    given = writer.parameters[value_at]._replace(type=value_type)
    if _can_be_malformed(value_type, interface):
        # Its constructors check nothing, so only what the module itself has read is sure to be well formed.
        opened = {"Option": ".unwrap()", "Result": ".to_option().unwrap()"}.get(reader.result.name, "")
        setup, value = [f"let value = {read(value)}{opened}"], "value"
        given = LibraryParameter(reader.parameters[input_at].name, writer.result)
    setup.append(f"let encoded = {write(value)}")
    premise = ""
    if not interface.is_declared(value_type):
        same = f"{shown('back', value_type, interface)} == {shown('value', value_type, interface)}"
        if shown("back", value_type, interface) is None:
            return None
        if value_type in (STRING, BYTES):
            same = f"back == {value}"
        else:
            setup.insert(0, f"let value = {value}")
    elif has_trait("Eq", value_type, interface):
        premise, same = f"{value} == {value}", f"back == {value}"
    elif writer.result in (STRING, BYTES) and not writer.raises:
        same = f"{write('back')} == encoded"
    else:
        return None
    if _is_conversion(writer):
        name, about = f"what `{_name(writer)}` gives is read back", value_type.name
    else:
        name, about = f"`{_name(reader)}` undoes it", writer.functions[0]
    exhibit = shown("encoded", writer.result, interface) or ""
    return Operation(
        Role.LAW,
        f"{read('encoded')} is {pattern} && {same}",
        tuple(given if at == value_at else each for at, each in enumerate(writer.parameters)),
        BOOL,
        premise=premise,
        functions=(*writer.functions, *reader.functions),
        law=Law(name, about, tuple(setup), exhibit, is_inferred=True),
    )


def _can_be_malformed(type_: Type, interface: Interface) -> bool:
    shape = interface.shapes.get(type_.name)
    return shape is not None and shape.is_constructible and any(variant.fields for variant in shape.variants)
