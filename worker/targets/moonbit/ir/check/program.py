"""Check a program's definitions, and then its code."""

from collections.abc import Collection, Iterator, Sequence

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.expressions import Checker
from worker.targets.moonbit.ir.check.scope import Scope, expect
from worker.targets.moonbit.ir.definitions import DERIVED_WITH, Definitions, T
from worker.targets.moonbit.ir.operations import PRINT
from worker.targets.moonbit.ir.traversal import children, walk
from worker.targets.moonbit.ir.types import (
    ARRAYS,
    BIGINT,
    BOOL,
    BYTES,
    BYTES_VIEW,
    CHAR,
    DOUBLE,
    ERROR,
    FLOATS,
    INT,
    INTEGERS,
    PASSED_ON,
    SCALARS,
    SELF,
    STRING,
    STRING_VIEW,
    UNIT,
    Type,
    is_object,
    of,
    parts,
    substitute,
    type_variables_in,
)

UNBOXED = (BOOL, CHAR, *INTEGERS, *FLOATS)
MAX_VALTYPE_FIELDS = 6
CONSTANT_OPERATIONS = {
    **dict.fromkeys(INTEGERS, (*"+-*&|^/%", "<<", ">>")),
    DOUBLE: tuple("+-*/"),
}
"""The operators that a `const` of each type may use."""
_BUILT_IN = {*ARRAYS, "Tuple", "Fn", "Map", "Iter", *(t.name for t in (*SCALARS, STRING_VIEW, BYTES_VIEW))}


def check(program: ast.ProgramTree) -> None:
    """Check the whole program. Raises IllTyped, which names what was needed and not found."""
    definitions = Definitions(program.definitions)
    checker = Checker(definitions)
    earlier: set[str] = set()
    for definition in program.definitions:
        match definition:
            case ast.TypeDefinition():
                _check_type_definition(definition, definitions)
            case ast.Global():
                _check_global(definition, earlier)
                checker.expression(definition.value, Scope())
                earlier.add(definition.name)
            case ast.Function():
                _check_signature(definition, definitions)
                checker.function(definition, Scope(bounds=definition.bounds))
            case ast.Trait():
                _check_trait(definition, definitions, checker)
            case ast.Implementation():
                _check_implementation(definition, definitions, checker)
    constructed = [function.result for function in definitions.functions.values() if function.is_constructor]
    expect(len(constructed) == len(set(constructed)), "one constructor for a type")
    checker.has(program.main, UNIT, Scope())


def _check_trait(trait: ast.Trait, definitions: Definitions, checker: Checker) -> None:
    signatures = {method.name: method.signature for method in trait.methods}
    expect(0 < len(trait.methods) == len(signatures), "distinct methods")
    expect(trait.parent is None or trait.parent in definitions.traits, "a super trait")
    for signature in signatures.values():
        expect(signature.parameters[:1] == (SELF,), "Self first")
        _check_known(of("Fn", *signature.args[1:]), type_variables_in(*signature.parameters) & {T}, definitions)
    for function in trait.defaults:
        expect(function.type == signatures.get(function.name), "a default for one of its methods")
        checker.function(function, Scope(bounds={SELF: trait.name} | function.bounds))


def _check_implementation(node: ast.Implementation, definitions: Definitions, checker: Checker) -> None:
    owner = node.owner
    expect(node.trait in definitions.traits, "a trait")
    expect(owner.kind == "named" and owner.args in ((), (T,)) and owner.name != "Fn", "a plain type")
    _check_known(owner, owner.args, definitions)
    trait, own = definitions.traits[node.trait], {function.name: function.type for function in node.functions}
    left_out = {function.name for function in trait.defaults} - own.keys()
    wanted = {m.name: substitute(m.signature, {SELF: owner}) for m in trait.methods if m.name not in left_out}
    expect(own == wanted, "its trait's methods")
    expect(definitions.implementations[node.trait, owner] is node, "one impl for a type")
    expect(not trait.parent or definitions.implements(owner, trait.parent), "an impl of the super trait")
    expect(definitions.has_objects(node.trait) or not owner.args, "one meaning for `T`")
    expect(definitions.is_own(owner) or not node.is_extended, "a type of the program's own to extend")
    for function in node.functions:
        checker.function(function, Scope(bounds=dict.fromkeys(owner.args, node.trait) | function.bounds))


def _check_known(type_: Type, variables: Collection[Type], definitions: Definitions) -> None:
    for part in parts(type_):
        is_defined = part.name in definitions.types and len(part.args) == len(definitions.types[part.name].type.args)
        is_trait = is_object(part) and part.name in definitions.traits and definitions.has_objects(part.name)
        expect(part in variables or part.name in _BUILT_IN or is_defined or is_trait, "a type that is defined")
        expect(part.name != "Tuple" or len(part.args) > 1, "a tuple of two or more")


def fits_valtype_struct(type_: Type) -> bool:
    """Return whether a `#valtype` struct may have a field of this type.

    What is itself a value type, as views are and a tuple struct of one field may be, cannot be nested.
    """
    return type_ in (*UNBOXED, STRING, BYTES) or (
        type_.name in ("Array", "FixedArray", "Ref", "Fn", "Option") and not (type_.raises or type_variables_in(type_))
    )


def fits_wide_valtype(type_: Type, definitions: Definitions) -> bool:
    """Return whether a newer compiler takes a field of this type in a `#valtype` struct or enum."""
    if not definitions.is_own(type_):
        return not type_variables_in(type_) and type_.name not in (BIGINT.name, "ReadOnlyArray", "Map", "Iter")
    fields = definitions.fields(type_)
    is_newtype = len(fields) == 1 and not fields[0].label
    return not type_variables_in(type_) and (not is_newtype or fits_wide_valtype(fields[0].type, definitions))


def _check_type_definition(definition: ast.TypeDefinition, definitions: Definitions) -> None:
    fields = [field for variant in definition.variants for field in variant.fields]
    expect(definition.variants and (fields or definition.form != "struct"), "something in a type")
    expect(type_variables_in(*(field.type for field in fields)) == set(definition.type.args), "its variables, all used")
    expect(not (definition.is_aliased and definition.is_tuple_struct), "a constructor that an alias reaches")
    expect(all(DERIVED_WITH.get(each, each) in definition.derives for each in definition.derives), "what they need")
    expect("Default" not in definition.derives or has_one_default(definition.variants), "one variant for a default")
    if definition.form == "extenum":
        expect(not (definition.derives or definition.is_valtype or definition.is_aliased), "a plain extensible enum")
    for field in fields:
        _check_known(field.type, definition.type.args, definitions)
        concrete = substitute(field.type, dict.fromkeys(definition.type.args, INT))
        expect(all(definitions.implements(concrete, trait) for trait in definition.derives), "fields that derive")
    if definition.is_valtype:
        fitting = (field.type != definition.type and fits_wide_valtype(field.type, definitions) for field in fields)
        expect(all(fitting), "fields that a value type may have")
        expect(len(fields) <= MAX_VALTYPE_FIELDS and definition.form != "suberror", "a small value type")
        expect(definition.form == "enum" or len(fields) > 1 or fields[0].label, "no tuple struct of one field")


def has_one_default(variants: Sequence[ast.Variant]) -> bool:
    """Return whether they are a struct's, or those of an enum that has just one without fields."""
    return not variants[0].name or sum(not variant.fields for variant in variants) == 1


def nodes_outside_lambdas(node: ast.Node) -> Iterator[ast.Node]:
    """Yield the nodes that run when this one does. A lambda's body runs only when it is called."""
    yield node
    for child in () if isinstance(node, ast.Lambda) else children(node):
        yield from nodes_outside_lambdas(child)


def only_builds(value: ast.Expression) -> bool:
    """Return whether it has no effect, and gives the same whenever it is evaluated."""
    building = ast.Literal | ast.Variable | ast.Construction | ast.Collection | ast.Lambda
    return all(isinstance(node, building) for node in nodes_outside_lambdas(value))


def _check_global(definition: ast.Global, earlier: set[str]) -> None:
    """Check that a global only builds a value, since an unused global may be dropped with its effects."""
    building = (ast.Literal, ast.Variable, ast.Construction, ast.Collection, ast.Primitive, ast.Lambda)
    named = {node.name for node in walk(definition.value) if isinstance(node, ast.Variable)}
    expect(definition.name not in named, "no cycle")
    for node in nodes_outside_lambdas(definition.value):
        expect(isinstance(node, building), "a global without effects")
        expect(not isinstance(node, ast.Variable) or node.name in earlier, "an earlier global")
        expect(not isinstance(node, ast.Primitive) or all(arg.type in SCALARS for arg in node.args), "scalars")
        expect(not isinstance(node, ast.Primitive) or node.operation != PRINT, "a silent global")
        if definition.is_constant:
            is_folded = isinstance(node, ast.Primitive) and _is_constant_operation(node)
            expect(
                is_folded or (isinstance(node, ast.Literal) and node.type not in (UNIT, BIGINT)),
                "a constant expression",
            )
    expect(definition.name[0].isupper() == definition.is_constant, "a capital for a constant")


def _is_constant_operation(node: ast.Primitive) -> bool:
    """Return whether a `const` may do this. The compiler refuses one that divides by zero, even a `Double`."""
    if node.operation.form != "infix" or node.operation.name not in CONSTANT_OPERATIONS.get(node.type, ()):
        return False
    _, right = node.args
    return node.operation.name not in ("/", "%") or (isinstance(right, ast.Literal) and right.value != 0)


def _check_signature(function: ast.Function, definitions: Definitions) -> None:
    parameters = function.parameters
    expect(type_variables_in(*function.type.parameters) == function.bounds.keys() - {SELF}, "its variables, all used")
    _check_known(function.type, function.bounds, definitions)
    expect(function.raises in (None, ERROR, PASSED_ON) or definitions.is_error(function.raises or ERROR), "an error")
    callbacks = [parameter for parameter in parameters if parameter.binder.type.raises == PASSED_ON]
    expect(len(callbacks) == (function.raises == PASSED_ON), "one callback for `raise?`")
    expect(not callbacks or (callbacks[0].passing != "optional" and not function.is_async), "a plain `raise?`")
    expect({*function.bounds.values()} <= {None, "Eq", "Compare", *definitions.traits}, "a bound")
    # When a default is evaluated, among the arguments after it, is not written down anywhere.
    expect(all(only_builds(each.default) for each in parameters[:-1] if each.default), "effects in the last default")
    for parameter in parameters:
        is_optional = parameter.passing == "optional"
        expect(is_optional or not parameter.default, "a default only where it is optional")
        expect(not is_optional or parameter.default or parameter.binder.type.name == "Option", "an Option")
    if function.is_method:
        is_receiver = parameters and parameters[0].passing == "positional"
        expect(is_receiver and definitions.is_own(parameters[0].binder.type), "a receiver of the program's own type")
    if function.is_constructor:
        expect(may_have_constructor(function.result, definitions), "a type that may have a constructor")
        expect(not (function.is_method or function.is_aliased), "no other name for a constructor")


def may_have_constructor(type_: Type, definitions: Definitions) -> bool:
    if not definitions.is_own(type_):
        return False
    declared = definitions.types[type_.name]
    return declared.type == type_ and not (declared.is_tuple_struct or declared.is_aliased)
