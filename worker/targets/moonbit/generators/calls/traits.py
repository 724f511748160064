"""Which types have which traits, how a trait's methods are called, and types of the farm's own that implement one."""

from collections.abc import Iterator

from worker.targets.moonbit.generators.calls.builders import JSON
from worker.targets.moonbit.generators.calls.operations import Operation, Role, argument, positional
from worker.targets.moonbit.generators.calls.reading import Implementation, Interface, Trait
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import (
    BIGINT,
    BOOL,
    DOUBLE,
    INT,
    INT64,
    NUMBERS,
    SCALARS,
    SELF,
    STRING,
    UNIT,
    Type,
    substitute,
    unify,
)

STAND_IN = "StandIn"
"""How the name of each type that the farm declares starts."""
_OF_EVERY_SCALAR = ("Eq", "Compare", "Hash", "Show", "Debug", "Default", "ToJson", "FromJson", "Arbitrary")
OPERATORS = {"Add": "+", "Sub": "-", "Mul": "*", "Div": "/", "Mod": "%", "BitAnd": "&", "BitOr": "|", "BitXOr": "^"}
_DERIVABLE = ("Eq", "Compare", "Hash", "Debug", "Default", "ToJson", "Show")
_FROM_A_SEED = {
    UNIT: "()",
    INT: "{}",
    INT64: "{}.to_int64()",
    DOUBLE: "{}.to_double()",
    BOOL: "{} % 2 == 0",
    STRING: "{}.to_string()",
    SELF: "{{ seed: {} + 1 }}",
}
_MOST_CHOICES = 4


def implementation_of(trait: str, type_: Type, interface: Interface) -> Implementation | None:
    for each in interface.implementations:
        if each.trait == trait and unify(each.type, type_, found := dict[Type, Type]()):
            needs = (
                (need, found[variable]) for variable, own in each.bounds.items() if variable in found for need in own
            )
            if all(has_trait(need, argument_type, interface) for need, argument_type in needs):
                return each
    return None


def has_trait(trait: str, type_: Type, interface: Interface) -> bool:
    if type_.name.startswith(STAND_IN):
        own = interface.traits[type_.name.removeprefix(STAND_IN)]
        return trait in (type_.name.removeprefix(STAND_IN), *own.supertraits)
    if type_ in SCALARS and trait not in interface.traits:
        is_arithmetic = trait in ("Add", "Sub", "Mul", "Div", "Mod", "Neg") and type_ in NUMBERS
        return trait in _OF_EVERY_SCALAR or is_arithmetic
    return implementation_of(trait, type_, interface) is not None


def types_with(traits: tuple[str, ...], interface: Interface) -> list[Type]:
    """Return a few types that have all these traits, to stand for a type variable."""
    own = [trait for trait in traits if trait in interface.traits]
    if own:
        implementing = [each.type for each in interface.implementations if each.trait == own[0] and not each.bounds]
        stand_ins = [Type(STAND_IN + own[0])] * _can_stand_in(interface.traits[own[0]])
        candidates = [*stand_ins, *implementing]
    else:
        candidates = [INT, STRING] + [INT64, BIGINT] * any(trait in OPERATORS for trait in traits)
    return [each for each in candidates if all(has_trait(trait, each, interface) for trait in traits)][:_MOST_CHOICES]


def calls_of(implementation: Implementation, type_: Type, interface: Interface) -> Iterator[Operation]:
    """Yield a call of each method that the trait gives this type."""
    trait, functions = implementation.trait, (implementation.name,) * bool(implementation.name)

    def call(code: str, result: Type, *taken: Type, raises: bool = False) -> Operation:
        only_reads = trait in ("Show", "Eq", "Compare", "ToJson")
        parameters, is_typed = positional(*taken), type_ in taken
        return Operation(Role.CALL, code, parameters, result, raises, "", functions, is_typed, only_reads)

    if trait in interface.traits:
        for method in interface.traits[trait].methods:
            parameters = tuple(each._replace(type=substitute(each.type, {SELF: type_})) for each in method.parameters)
            listed = ", ".join(argument(each, f"${at}") for at, each in enumerate(parameters))
            code, result = (
                f"{interface.traits[trait].name}::{method.name}({listed})",
                substitute(method.result, {SELF: type_}),
            )
            yield Operation(Role.CALL, code, parameters, result, method.raises, functions=functions)
    elif trait in OPERATORS:
        yield call(f"$0 {OPERATORS[trait]} $1", type_, type_, type_)
    elif trait in ("Shl", "Shr"):
        yield call(f"$0 {'<<' if trait == 'Shl' else '>>'} $1", type_, type_, INT)
    elif not functions and trait in ("Hash", "Debug"):
        return
    elif known := {
        "Neg": call("-$0", type_, type_),
        "Show": call("Show::to_string($0)", STRING, type_),
        "Eq": call("$0 == $1", BOOL, type_, type_),
        "Compare": call("$0 < $1", BOOL, type_, type_),
        # A hash differs from run to run, and a Repr may show what is private, so neither is compared.
        "Hash": call("ignore(Hash::hash($0))", UNIT, type_),
        "Debug": call("ignore(Debug::to_repr($0))", UNIT, type_),
        "Default": call("Default::default()", type_),
        "ToJson": call("ToJson::to_json($0)", JSON, type_),
        "FromJson": call("@json.from_json($0)", type_, JSON, raises=True),
        "FromStr": call("@string.from_str($0)", type_, STRING, raises=True),
    }.get(trait):
        yield known


def makers_by_trait(type_: Type, interface: Interface) -> Iterator[Operation]:
    """Yield the ways to make a trait object, or a value of a type that the farm declares."""
    if type_.kind == "object" and type_.name in (*interface.traits, "Show", "ToJson"):
        for each in types_with((type_.name,), interface):
            yield Operation(Role.BUILDER, "$0", positional(each), type_)
    elif type_.name.startswith(STAND_IN):
        trait = interface.traits[type_.name.removeprefix(STAND_IN)]
        derived = f" derive({', '.join(trait.supertraits)})" * bool(trait.supertraits)
        lines = [f"priv struct {type_.name} {{ seed : Int }}{derived}"]
        lines += (f"impl {trait.name} for {type_.name} with {_stand_in_method(each)}" for each in trait.methods)
        yield Operation(Role.BUILDER, "{ seed: $0 }", positional(INT), type_, declarations="\n".join(lines))


def spelled_in(type_: Type, interface: Interface) -> str:
    """Write a type. A trait object of the module's has only its trait's bare name."""

    def with_packages(part: Type) -> Type:
        name = (
            interface.traits[part.name].name if part.kind == "object" and part.name in interface.traits else part.name
        )
        return part._replace(name=name, args=tuple(map(with_packages, part.args)))

    return spelled(with_packages(type_))


def _can_stand_in(trait: Trait) -> bool:
    has_plain_results = all(method.result in _FROM_A_SEED for method in trait.methods)
    return trait.is_open and bool(trait.methods) and has_plain_results and set(trait.supertraits) <= set(_DERIVABLE)


def _stand_in_method(method: LibraryFunction) -> str:
    """Write a method whose result follows from its receiver's seed, and from the first Int that it is given."""
    names = [each.name if each.is_labelled else f"p{at}" for at, each in enumerate(method.parameters)]
    typed = [(name, each.type) for name, each in zip(names, method.parameters, strict=True) if not each.is_optional]
    terms = [f"{name}.seed" for name, type_ in typed if type_ == SELF][:1]
    terms += [name for name, type_ in typed if type_ == INT][:1]
    marks = ("?" if each.is_optional else "~" * each.is_labelled for each in method.parameters)
    listed = ", ".join(name + mark for name, mark in zip(names, marks, strict=True))
    seed = f"({' + '.join(terms) or '1'})"
    return f"{method.name}({listed}) {{ {_FROM_A_SEED[method.result].format(seed)} }}"
