"""Prove that each expression has the type that it carries."""

from collections.abc import Sequence

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.errors import may_catch
from worker.targets.moonbit.ir.check.patterns import alternatives, binders, check_literal, covers
from worker.targets.moonbit.ir.check.scope import IllTyped, LoopTarget, Scope, expect
from worker.targets.moonbit.ir.definitions import OPERATOR_TRAITS, Definitions
from worker.targets.moonbit.ir.library import resolve
from worker.targets.moonbit.ir.library.table import T
from worker.targets.moonbit.ir.operations import INDEX, infix
from worker.targets.moonbit.ir.traversal import walk
from worker.targets.moonbit.ir.types import (
    BOOL,
    ERROR,
    INT,
    INT64,
    PASSED_ON,
    PRINTABLE,
    STRING,
    UINT,
    UINT64,
    UNIT,
    Type,
    element,
    is_function,
    is_object,
    substitute,
    type_variables_in,
    unify,
)

RANGE_TYPES = (INT, UINT, INT64, UINT64)
SPREADING_TYPES = ("Array", "String", "Bytes")
LISTED_TYPES = (*SPREADING_TYPES, "FixedArray", "ReadOnlyArray")


def fits_interpolation(node: ast.Expression) -> bool:
    """Return whether the expression can stand inside a string.

    Inside `\\{ }` there may be no quote, brace or line end.
    """
    plain = (ast.Variable, ast.Project, ast.Call, ast.Apply, ast.Logic)
    return node.type in PRINTABLE and all(
        isinstance(part, plain)
        or (isinstance(part, ast.Literal) and part.type in (BOOL, *RANGE_TYPES))
        or (isinstance(part, ast.Primitive) and not part.operation.has_macro)
        for part in walk(node)
    )


def names_errors(handler: ast.Pattern) -> bool:
    """Return whether a pattern in a `catch` takes every error, or says of each that it takes what its type is."""
    if isinstance(handler, ast.Alias):
        return isinstance(handler.pattern, ast.AnyVariant)
    named = all(isinstance(each, ast.Destructure | ast.AnyVariant) for each in alternatives(handler))
    return named or handler == ast.Wildcard(ERROR)


class Checker:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions

    def has(self, node: ast.Expression, type_: Type, scope: Scope) -> None:
        if node.type != type_:
            raise IllTyped(f"a {type(node).__name__} of {type_.name}, not of {node.type.name}")
        self.expression(node, scope)

    def function(self, function: ast.Function, scope: Scope) -> None:
        for parameter in function.parameters:
            if parameter.default:
                self.has(parameter.default, parameter.binder.type, scope.sealed())
            scope = scope.binding_all(parameter.binder)
        expect(len({p.binder.name for p in function.parameters}) == len(function.parameters), "distinct parameters")
        expect(function.is_async or not function.is_nocancel, "`nocancel` only with `async`")
        inner = scope.in_function_of(function.type)._replace(is_nocancel=function.is_nocancel)
        self.has(function.body, function.result, inner)

    def expression(self, node: ast.Expression, scope: Scope) -> None:
        try:
            expect(type_variables_in(node.type) <= scope.bounds.keys(), "type variables that are declared")
            self._expression(node, scope)
        except IllTyped as error:
            error.culprit = error.culprit or node
            raise

    def _expression(self, node: ast.Expression, scope: Scope) -> None:
        match node:
            case ast.Literal():
                check_literal(node)
            case ast.Variable():
                expect((scope.variables.get(node.name) or self._global_type(node.name)) == node.type, "a variable")
                expect(node.type.raises != PASSED_ON, "a callback that is only called")
            case ast.Primitive():
                self._primitive(node, scope)
            case ast.Then():
                self.has(node.first, UNIT, scope)
                self.has(node.rest, node.type, scope)
            case ast.Let():
                self.expression(node.value, scope)
                inner = scope.binding(binders(node.pattern, node.value.type, self._definitions))
                if isinstance(node.pattern, ast.Bind):
                    inner = inner.allowing_assignment(node.pattern.name)
                elif not isinstance(node.pattern, ast.Wildcard):
                    expect(covers([node.pattern], node.value.type, self._definitions), "a `let` that cannot fail")
                self.has(node.rest, node.type, inner)
            case ast.Construction():
                fields = self._definitions.variants(node.type).get(node.variant)
                expect(fields is not None and (node.type.name != "Tuple" or len(fields) > 1), "a variant")
                self._arguments(node.args, [field.type for field in fields or ()], scope)
                is_callable = fields and node.type.name != "Tuple" and fields[0].label is None
                expect(is_callable or not node.is_piped, "a constructor to pipe into")
            case ast.Default():
                expect(self._definitions.implements(node.type, "Default"), "a type with a default")
            case ast.Project():
                self.expression(node.target, scope)
                fields = self._definitions.fields(node.target.type)
                expect(node.index < len(fields) and fields[node.index].type == node.type, "a field")
            case ast.If():
                self.has(node.then, node.type, self.condition(node.condition, scope))
                self._otherwise(node.otherwise, node.type, scope)
            case ast.Match():
                self.expression(node.value, scope)
                self._arms(node.arms, node.value.type, node.type, scope)
            case ast.Call():
                self._call(node, scope)
            case ast.Logic() | ast.Is():
                self.condition(node, scope)
            case ast.Assign():
                self._assign(node, scope)
            case ast.SetPayload():
                self.expression(node.target, scope)
                payload = self._definitions.mutable_payload(node.target.type, node.variant)
                expect(node.type == UNIT and node.index in payload, "a labelled field of an enum")
                self.has(node.value, payload[node.index].type, scope)
            case ast.Async():
                expect(node.type == UNIT, "no value")
                self.has(node.body, UNIT, scope.in_function(UNIT, None, is_async=True))
                self._otherwise(node.meanwhile, UNIT, scope.sealed())
            case ast.Suspend():
                expect(scope.is_async, "`async` code")
                self.has(node.value, node.type, scope)
            case ast.Omitted():
                raise IllTyped("an optional parameter")
            case ast.Collection():
                self._collection(node, scope)
            case ast.Update():
                fields = self._definitions.fields(node.type)
                expect(node.index < len(fields) and fields[node.index].label, "a labelled field")
                self._arguments((node.base, node.value), (node.type, fields[node.index].type), scope)
            case ast.Interpolation():
                expect(node.type == STRING and node.parts, "a String")
                for part in node.parts:
                    self.expression(part, scope)
                    expect(
                        fits_interpolation(part) or (isinstance(part, ast.Literal) and part.type == STRING), "a part"
                    )
            case ast.Guard():
                self.has(node.rest, node.type, self.condition(node.condition, scope))
                self.has(node.otherwise, node.type, scope)
            case ast.Defer():
                expect(scope.raises == ERROR or not node.is_for_errors, "an error to pass on")
                self.has(node.action, UNIT, scope.in_cleanup())
                self.has(node.rest, node.type, scope)
            case ast.LocalFunctions():
                inner = scope.binding({function.name: function.type for function in node.functions})
                expect(node.functions, "a function")
                for function in node.functions:
                    expect(all(p.passing == "positional" for p in function.parameters), "no labels")
                    expect(
                        function.raises in (None, ERROR)
                        and not (function.is_method or function.generics or function.is_nocancel),
                        "a plain function",
                    )
                    self.function(function, inner)
                self.has(node.rest, node.type, inner)
            case ast.For() | ast.ForIn() | ast.Loop() | ast.LabelledBlock():
                self._loop(node, scope)
            case ast.Break() | ast.Continue() | ast.Return() | ast.Raise():
                self._jump(node, scope)
            case ast.Range():
                raise IllTyped("a range only as the source of a loop")
            case ast.Comprehension():
                inner = self._iteration(node.binder, node.source, scope.outside_loops())
                inner = self.condition(node.condition, inner) if node.condition else inner
                expect(node.type.name in LISTED_TYPES and element(node.type) == node.item.type, "a sequence")
                self.expression(node.item, inner)
            case ast.Try():
                self._try(node, scope)
            case ast.Lambda():
                expect(is_function(node.type) and node.type.raises != PASSED_ON, "a function type")
                expect(tuple(parameter.type for parameter in node.parameters) == node.type.parameters, "its parameters")
                inner = scope.binding_all(*node.parameters).in_function_of(node.type)
                self.has(node.body, node.type.result, inner)
            case ast.Apply():
                if isinstance(node.callee, ast.Variable) and node.callee.type.raises == PASSED_ON:
                    expect(scope.variables.get(node.callee.name) == node.callee.type, "a callback")
                else:
                    self.expression(node.callee, scope)
                self._application(node.callee.type, node.args, node.type, scope)
            case ast.TraitCall():
                self._trait_call(node, scope)
            case ast.AsObject():
                self.expression(node.value, scope)
                expect(
                    is_object(node.type)
                    and self._definitions.has_objects(node.type.name)
                    and self._definitions.implements(node.value.type, node.type.name, scope.bounds),
                    "an impl",
                )

    def condition(self, node: ast.Expression, scope: Scope) -> Scope:
        """Check a condition, and return the scope in which it holds, with what its `is` tests bind."""
        expect(node.type == BOOL, "a Bool")
        if isinstance(node, ast.Is):
            self.expression(node.value, scope)
            return scope.binding(binders(node.pattern, node.value.type, self._definitions))
        if not isinstance(node, ast.Logic):
            self.expression(node, scope)
        elif node.operator == "&&":
            return self.condition(node.right, self.condition(node.left, scope))
        else:
            self._arguments((node.left, node.right), (BOOL, BOOL), scope)
        return scope

    def _global_type(self, name: str) -> Type | None:
        if name in self._definitions.globals:
            return self._definitions.globals[name].value.type
        function = self._definitions.functions.get(name)
        if function is None or function.raises not in (None, ERROR):
            return None
        if function.is_method or function.is_constructor or function.is_nocancel or function.is_autofilled:
            return None
        is_plain = all(parameter.passing == "positional" for parameter in function.parameters)
        return function.type if is_plain and not function.generics else None

    def _arguments(self, args: Sequence[ast.Expression], types: Sequence[Type], scope: Scope) -> None:
        expect(len(args) == len(types), "an argument for each parameter")
        for arg, type_ in zip(args, types, strict=True):
            self.has(arg, type_, scope)

    def _application(self, callee: Type, args: Sequence[ast.Expression], result: Type, scope: Scope) -> None:
        expect(is_function(callee) and callee.result == result, "a function with this result")
        expect(scope.may_call(callee), "a handler for its error, and an `async` caller if it needs one")
        self._arguments(args, callee.parameters, scope)

    def _otherwise(self, node: ast.Expression | None, type_: Type, scope: Scope) -> None:
        expect(node or type_ == UNIT, "a value on every path")
        if node:
            self.has(node, type_, scope)

    def _primitive(self, node: ast.Primitive, scope: Scope) -> None:
        resolved = resolve(node.operation, tuple([arg.type for arg in node.args]), node.type)
        if resolved is None:
            raise IllTyped(f"an overload of {node.operation}")
        overload, found = resolved
        expect(
            not overload.bound or self._definitions.implements(found[T], overload.bound, scope.bounds),
            "the operation's trait",
        )
        expect(not overload.raises or scope.may_raise(ERROR), "a handler for its callback's error")
        for arg in node.args:
            self.expression(arg, scope)

    def _call(self, node: ast.Call, scope: Scope) -> None:
        function = self._definitions.functions.get(node.function)
        if function is None or node.function in scope.variables:
            raise IllTyped("a top-level function")
        parameters = function.parameters
        expect(len(node.args) <= len(parameters), "no more arguments than parameters")
        expect(all(parameter.passing == "optional" for parameter in parameters[len(node.args) :]), "its arguments")
        found: dict[Type, Type] = {}
        for parameter, arg in zip(parameters, node.args, strict=False):
            fits = parameter.is_forwarded(arg) or unify(parameter.argument_type, arg.type, found)
            expect(fits, "an argument of its parameter's type")
            if not (isinstance(arg, ast.Omitted) and parameter.passing == "optional"):
                self.expression(arg, scope)
        expect(found.keys() == function.bounds.keys(), "type arguments that follow from the arguments")
        expect(substitute(function.result, found) == node.type, "the function's result")
        for variable, bound in function.bounds.items():
            expect(
                not bound or self._definitions.implements(found[variable], bound, scope.bounds), "the function's trait"
            )
        expect(scope.may_raise(function.raises_with(node.args)), "a handler for its error")
        expect(scope.may_wait_for(function.type, is_nocancel=function.is_nocancel), "an `async` caller")
        expect(node.style != "pipe" or (node.args and parameters[0].passing == "positional"), "something to pipe")
        expect(node.style != "dot" or function.is_method, "a method")

    def _trait_call(self, node: ast.TraitCall, scope: Scope) -> None:
        trait = self._definitions.traits.get(node.trait)
        method = next((method for method in trait.methods if method.name == node.method), None) if trait else None
        if trait is None or method is None or not node.args:
            raise IllTyped("a trait's method and a receiver")
        receiver = node.args[0].type
        is_own_object = is_object(receiver) and trait.name in self._definitions.lineage(receiver.name)
        expect(is_own_object or self._definitions.implements(receiver, trait.name, scope.bounds), "an impl")
        may_be_dotted = is_own_object or receiver in scope.bounds or self._definitions.is_own(receiver)
        expect(may_be_dotted or not node.is_dotted, "`Trait::method(x)` on a built-in type")
        expect(trait.name not in OPERATOR_TRAITS or node.is_dotted, "an operator")
        found: dict[Type, Type] = {}
        for parameter, arg in zip(method.signature.parameters, node.args, strict=False):
            unify(parameter, arg.type, found)
        self._application(substitute(method.signature, found), node.args, node.type, scope)

    def _arms(self, arms: Sequence[ast.Arm], matched: Type, result: Type, scope: Scope) -> None:
        for arm in arms:
            inner = scope.binding(binders(arm.pattern, matched, self._definitions))
            self.has(arm.body, result, self.condition(arm.guard, inner) if arm.guard else inner)
        expect(covers((arm.pattern for arm in arms if not arm.guard), matched, self._definitions), "all cases")

    def _assign(self, node: ast.Assign, scope: Scope) -> None:
        target = node.target
        match target:
            case ast.Variable():
                is_assignable = target.name in scope.assignable
            case ast.Project():
                is_assignable = self._definitions.has_mutable_fields(target.target.type)
            case ast.Primitive():
                is_assignable = target.operation == INDEX and target.args[0].type.name in ("Array", "FixedArray")
            case _:
                is_assignable = False
        expect(is_assignable and node.type == UNIT, "something that can be assigned to")
        operands = (target.type, target.type)
        expect(not node.operator or resolve(infix(node.operator), operands, target.type), "its operator")
        self._arguments((target, node.value), operands, scope)

    def _collection(self, node: ast.Collection, scope: Scope) -> None:
        item_type = element(node.type)
        if item_type is None or node.type.name not in LISTED_TYPES:
            raise IllTyped("a type that a list of items can be")
        for item in node.items:
            if isinstance(item, ast.Spread):
                self.expression(item.source, scope)
                expect(element(item.source.type) == item_type and node.type.name in SPREADING_TYPES, "a spread")
            else:
                self.has(item, item_type, scope)

    def _iteration(self, binder: ast.Bind | ast.Wildcard, source: ast.Expression, scope: Scope) -> Scope:
        if isinstance(source, ast.Range):
            expect(source.type == Type("Range", (binder.type,)) and binder.type in RANGE_TYPES, "a range of integers")
            self._arguments((source.start, source.end), (binder.type, binder.type), scope)
        else:
            self.expression(source, scope)
        expect(element(source.type) == binder.type and isinstance(binder, ast.Bind | ast.Wildcard), "a source of items")
        return scope.binding_all(binder)

    def _loop(self, node: ast.Labelled, scope: Scope) -> None:
        expect(all(loop.label != node.label for loop in scope.loops), "a label of its own")
        if isinstance(node, ast.LabelledBlock):
            self.has(node.body, node.type, scope.inside(LoopTarget(node.label, node.type, (), is_block=True)))
            return
        # Which loop a jump in a loop's head leaves is not written down anywhere.
        head = scope.outside_loops()
        if isinstance(node, ast.Loop):
            self.expression(node.value, head)
            target = LoopTarget(node.label, node.type, (node.value.type,), needs_values=True)
            self._arms(node.arms, node.value.type, node.type, scope.inside(target))
            return
        own = tuple(variable.binder for variable in node.variables)
        types, after = tuple(binder.type for binder in own), scope.binding_all(*own)
        self._arguments([variable.start for variable in node.variables], types, head)
        if isinstance(node, ast.For):
            inner = self.condition(node.condition, after.outside_loops())
            inner = after.outside_loops() if node.variables else inner
        else:
            inner = self._iteration(node.binder, node.source, head).binding_all(*own)
            if node.position:
                expect(node.position.type == INT and node.source.type.name in LISTED_TYPES, "a source with positions")
                inner = inner.binding({node.position.name: INT})
        for variable in node.variables:
            if variable.step:
                self.has(variable.step, variable.binder.type, inner)
        target = LoopTarget(node.label, node.type if node.nobreak else None, types)
        self.has(node.body, UNIT, inner._replace(loops=(*scope.loops, target)))
        self._otherwise(node.nobreak, node.type, after)

    def _jump(self, node: ast.Jump, scope: Scope) -> None:
        if isinstance(node, ast.Return):
            expect(scope.returns == node.value.type, "the function's result")
            self.expression(node.value, scope)
        elif isinstance(node, ast.Raise):
            expect(self._definitions.is_error(node.error.type) and scope.may_raise(node.error.type), "a handler")
            self.expression(node.error, scope)
        elif (loop := next((loop for loop in scope.loops if loop.label == node.label), None)) is None:
            raise IllTyped("a loop to leave")
        elif isinstance(node, ast.Break):
            self._arguments([node.value] if node.value else [], [loop.result] if loop.result else [], scope)
        elif loop.is_block:
            raise IllTyped("a loop to continue")
        elif node.values or loop.needs_values:
            self._arguments(node.values, loop.variables, scope)

    def _try(self, node: ast.Try, scope: Scope) -> None:
        self.expression(node.body, scope._replace(raises=ERROR))
        if node.handlers:
            self._arms(node.handlers, ERROR, node.type, scope)
            expect(all(names_errors(arm.pattern) for arm in node.handlers), "an error")
            expect(may_catch(node.handlers, node.body, self._definitions), "errors that the body may raise")
        if node.noraise:
            self._arms(node.noraise, node.body.type, node.type, scope)
        expect(node.handlers or (node.style == "try" and not node.noraise), "a plain `try!`")
        expect(node.style == "try" or bool(node.noraise) == (node.style == "result"), "arms that suit its style")
        expect(node.noraise or node.body.type == node.type, "the body's type")
