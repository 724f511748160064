"""Evaluate expressions: operands left to right, and arguments in the order of their parameters."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.library import overload_of
from worker.targets.moonbit.ir.operations import PRINT, infix
from worker.targets.moonbit.ir.simplest import default_value
from worker.targets.moonbit.ir.types import BYTES, STRING, Type, is_object, substitute, type_variables_in, unify
from worker.targets.moonbit.semantics.evaluate.calls import meaning_of
from worker.targets.moonbit.semantics.evaluate.limits import MAX_LENGTH
from worker.targets.moonbit.semantics.evaluate.matching import Environment, Matcher, for_errors_of
from worker.targets.moonbit.semantics.models.showing import show
from worker.targets.moonbit.semantics.values import (
    NONE,
    ArrayValue,
    TraitObject,
    Undefined,
    Value,
    VariantValue,
    elements,
    require,
    some,
)

_MAX_CALL_DEPTH = 16
_MAX_OUTPUT = 14_000
"""In characters, which in UTF-8 stay under a stream's limit."""


class _Jump(Exception):
    def __init__(self, label: str, value: Value) -> None:
        self.label = label
        self.value = value


class _Break(_Jump):
    pass


class _Continue(_Jump):
    pass


class _Return(_Jump):
    pass


class _Raise(_Jump):
    pass


class Machine:
    def __init__(self, definitions: Definitions, steps: int) -> None:
        self._definitions = definitions
        self._matcher = Matcher(definitions, self._global)
        self._steps = steps
        self._depth = 0
        self._writes = 0
        self._globals: dict[str, Value] = {}
        self._lines: list[str] = []
        self._schedulers: list[Callable[[], Value] | None] = []

    @property
    def steps_left(self) -> int:
        return self._steps

    @property
    def is_exhausted(self) -> bool:
        return self._steps < 0

    def output_of(self, main: ast.Expression) -> str:
        try:
            # Even one that is never read must have a value, since the compiler works out every constant.
            for name in self._definitions.globals:
                self._global(name)
            self.value(main, {})
        except RecursionError:
            raise Undefined("deep recursion") from None
        output = "".join(f"{line}\n" for line in self._lines)
        require(len(output) <= _MAX_OUTPUT, "too much output")
        return output

    def value(self, node: ast.Expression, env: Environment) -> Value:
        self._steps -= 1
        if self._steps < 0:
            raise Undefined("too many steps")
        match node:
            case ast.Literal():
                return node.value
            case ast.Variable():
                return env[node.name][0] if node.name in env else self._global(node.name)
            case ast.Primitive():
                return self._operation(node, env)
            case ast.Then():
                self.value(node.first, env)
                return self.value(node.rest, env)
            case ast.Let():
                return self.value(node.rest, self._matcher.bind(node.pattern, self.value(node.value, env), env) or env)
            case ast.Construction():
                return VariantValue(self._matcher.tag(node), self._values(node.args, env))
            case ast.Project():
                return self.value(node.target, env).fields[node.index]
            case ast.If():
                if (inner := self._holds(node.condition, env)) is not None:
                    return self.value(node.then, inner)
                return self.value(node.otherwise, env) if node.otherwise else None
            case ast.Match():
                return self._arms(node.arms, self.value(node.value, env), env)
            case ast.Call():
                return self._call(node, env)
            case ast.Logic() | ast.Is():
                return self._holds(node, env) is not None
            case ast.Assign():
                return self._assign(node, env)
            case ast.SetPayload():
                return self._set_payload(node, env)
            case ast.Async():
                return self._run_async(node, env)
            case ast.Suspend():
                return self._suspend(self.value(node.value, env))
            case ast.Omitted():
                return NONE
            case ast.Default():
                return self.value(default_value(node.type, self._definitions), env)
            case ast.Collection():
                return self._collection(node, env)
            case ast.Update():
                base, writes = self.value(node.base, env), self._writes
                new = self.value(node.value, env)
                require(writes == self._writes, "a write between a struct update's base and its copy")
                return VariantValue(0, [new if index == node.index else old for index, old in enumerate(base.fields)])
            case ast.Interpolation():
                return _bounded("".join(show(self.value(part, env), part.type) for part in node.parts))
            case ast.Guard():
                inner = self._holds(node.condition, env)
                return self.value(node.otherwise, env) if inner is None else self.value(node.rest, inner)
            case ast.Defer():
                return self._defer(node, env)
            case ast.LocalFunctions():
                inner = env | {function.name: [None] for function in node.functions}
                for function in node.functions:
                    inner[function.name][0] = partial(self._enter, function.binders, function.body, inner)
                return self.value(node.rest, inner)
            case ast.For():
                return self._for(node, env)
            case ast.ForIn():
                return self._for_in(node, env)
            case ast.LabelledBlock():
                end = self._round(node.label, partial(self.value, node.body, env))
                return end.value if isinstance(end, _Break) else end
            case ast.Loop():
                return self._loop(node, env)
            case ast.Range():
                start, end = self.value(node.start, env), self.value(node.end, env)
                if node.operator.startswith(">"):
                    return range(start - (node.operator == ">.."), end - 1, -1)
                return range(start, end + (node.operator == "..<="))
            case ast.Comprehension():
                return self._comprehension(node, env)
            case ast.Break():
                raise _Break(node.label, self.value(node.value, env) if node.value else None)
            case ast.Continue():
                raise _Continue(node.label, self._values(node.values, env))
            case ast.Return():
                raise _Return("", self.value(node.value, env))
            case ast.Raise():
                raise _Raise(node.error.type.name, self.value(node.error, env))
            case ast.Try():
                return self._try(node, env)
            case ast.Lambda():
                return partial(self._enter, node.parameters, node.body, env)
            case ast.Apply():
                return self.value(node.callee, env)(*self._values(node.args, env))
            case ast.TraitCall():
                return self._trait_call(node, env)
            case ast.AsObject():
                return TraitObject(_concrete(node.value.type, env), self.value(node.value, env))

    def _values(self, nodes: Iterable[ast.Expression], env: Environment) -> list[Value]:
        return [self.value(node, env) for node in nodes]

    def _global(self, name: str) -> Value:
        if function := self._definitions.functions.get(name):
            return partial(self._enter, function.binders, function.body, {})
        if name not in self._globals:
            self._globals[name] = self.value(self._definitions.globals[name].value, {})
        return self._globals[name]

    def _operation(self, node: ast.Primitive, env: Environment) -> Value:
        first, writes = self._values(node.args[:1], env), self._writes
        others = self._values(node.args[1:], env)
        if writes != self._writes:
            require(not overload_of(node).reads_early, "a write to what a call may have read already")
        return self._primitive(node, first + others)

    def _primitive(self, node: ast.Primitive, args: list[Value]) -> Value:
        overload = overload_of(node)
        result = meaning_of(overload)(*args)
        self._writes += overload.mutates
        if node.operation == PRINT:
            return self._lines.append(result)
        return _bounded(result)

    def _holds(self, condition: ast.Expression, env: Environment) -> Environment | None:
        """Return the environment with what the condition's `is` tests bind, or None if the condition is false."""
        if isinstance(condition, ast.Is):
            return self._matcher.bind(condition.pattern, self.value(condition.value, env), env)
        if not isinstance(condition, ast.Logic):
            return env if self.value(condition, env) else None
        left = self._holds(condition.left, env)
        if condition.operator == "&&":
            return None if left is None else self._holds(condition.right, left)
        return env if left is not None or self.value(condition.right, env) else None

    def _arms(self, arms: Sequence[ast.Arm], value: Value, env: Environment) -> Value:
        for arm in arms:
            inner = self._matcher.bind(arm.pattern, value, env)
            if inner is not None and arm.guard:
                before = _contents(value)
                inner = self._holds(arm.guard, inner)
                require(inner is not None or _are_the_same(before, _contents(value)), "a guard that changes its value")
            if inner is not None:
                return self.value(arm.body, inner)
        raise AssertionError("the checker lets no match be partial")

    def _enter(
        self, binders: Sequence[ast.Bind | ast.Wildcard], body: ast.Expression, env: Environment, *args: Value
    ) -> Value:
        require(self._depth < _MAX_CALL_DEPTH, "deep recursion")
        self._depth += 1
        try:
            return self.value(
                body, env | {b.name: [a] for b, a in zip(binders, args, strict=True) if isinstance(b, ast.Bind)}
            )
        except _Return as jump:
            return jump.value
        finally:
            self._depth -= 1

    def _run_async(self, node: ast.Async, env: Environment) -> None:
        self._schedulers.append(partial(self._enter, (), node.meanwhile, env) if node.meanwhile else None)
        self._enter((), node.body, env)
        self._schedulers.pop()

    def _suspend(self, value: Value) -> Value:
        """Do what the scheduler does. It has one task and resumes that next, so the task can wait on Python's stack."""
        if (meanwhile := self._schedulers[-1]) is None:
            raise Undefined("a task that nothing resumes")
        meanwhile()
        return value

    def _call(self, node: ast.Call, env: Environment) -> Value:
        function = self._definitions.functions[node.function]
        inner: Environment = {}
        found: dict[Type, Type] = {}
        given = [NONE] * len(function.parameters)
        for at, (parameter, arg) in enumerate(zip(function.parameters, node.args, strict=False)):
            value = self.value(arg, env)
            given[at] = value if isinstance(arg, ast.Omitted) or parameter.is_forwarded(arg) else some(value)
            if function.generics:
                unify(parameter.argument_type, _concrete(arg.type, env), found)
        inner |= {variable.name: [type_] for variable, type_ in found.items()}
        for parameter, maybe in zip(function.parameters, given, strict=True):
            if parameter.argument_type != parameter.binder.type:
                inner[parameter.binder.name] = [maybe]
            elif parameter.default and not maybe.tag:
                inner[parameter.binder.name] = [self.value(parameter.default, inner)]
            else:
                inner[parameter.binder.name] = [maybe.fields[0]]
        return self._enter((), function.body, inner)

    def _trait_call(self, node: ast.TraitCall, env: Environment) -> Value:
        receiver, *others = self._values(node.args, env)
        type_ = _concrete(node.args[0].type, env)
        if is_object(type_):
            type_, receiver = receiver.type, receiver.value
        function = self._definitions.method(node, type_)
        found: dict[Type, Type] = {}
        unify(function.binders[0].type, type_, found)
        for binder, arg in zip(function.binders[1:], node.args[1:], strict=True) if function.generics else ():
            unify(binder.type, _concrete(arg.type, env), found)
        inner: Environment = {variable.name: [own] for variable, own in found.items()}
        return self._enter(function.binders, function.body, inner, receiver, *others)

    def _set_payload(self, node: ast.SetPayload, env: Environment) -> None:
        target = self.value(node.target, env)
        if list(self._definitions.variants(node.target.type))[target.tag] == node.variant:
            target.fields[node.index] = self.value(node.value, env)
            self._writes += 1

    def _assign(self, node: ast.Assign, env: Environment) -> None:
        target = node.target
        if isinstance(target, ast.Variable):
            cells, index = env[target.name], 0
        elif isinstance(target, ast.Project):
            cells, index = self.value(target.target, env).fields, target.index
        else:
            assert isinstance(target, ast.Primitive)
            array, index = self._values(target.args, env)
            cells = array.cells
        require(0 <= index < len(cells), "an index out of bounds")
        old, value = cells[index], self.value(node.value, env)
        require(index < len(cells), "an index out of bounds")
        if node.operator:
            require(cells[index] is old, "a write to the target of `+=` from its right side")
            operands = (target, node.value)
            value = self._primitive(ast.Primitive(target.type, infix(node.operator), operands), [old, value])
        cells[index] = value
        self._writes += not isinstance(target, ast.Variable)

    def _collection(self, node: ast.Collection, env: Environment) -> Value:
        values: list[Value] = []
        writes = None
        for item in node.items:
            if isinstance(item, ast.Spread):
                values += elements(self.value(item.source, env))
                writes = self._writes if writes is None else writes
            else:
                values.append(self.value(item, env))
        require(writes in (None, self._writes), "a write between a spread and its copy")
        return _sequence(node.type, values)

    def _defer(self, node: ast.Defer, env: Environment) -> Value:
        try:
            result = self.value(node.rest, env)
        except _Jump as jump:
            if isinstance(jump, _Raise) or not node.is_for_errors:
                self.value(node.action, env)
            raise
        if not node.is_for_errors:
            self.value(node.action, env)
        return result

    def _round(self, label: str, run: Callable[[], Value]) -> Value:
        """Run one round of a loop, and return its value or the jump to this loop that ended it."""
        try:
            return run()
        except (_Break, _Continue) as jump:
            if jump.label != label:
                raise
            return jump

    def _for(self, node: ast.For, env: Environment) -> Value:
        values = self._values((variable.start for variable in node.variables), env)
        while True:
            env = _with_variables(node, values, env)
            if (inner := self._holds(node.condition, env)) is None:
                return self.value(node.nobreak, env) if node.nobreak else None
            jump = self._round(node.label, partial(self.value, node.body, inner))
            if isinstance(jump, _Break):
                return jump.value
            values = (jump and jump.value) or self._stepped(node, env)

    def _stepped(self, node: ast.For | ast.ForIn, env: Environment) -> list[Value]:
        return [self.value(each.step, env) if each.step else env[each.binder.name][0] for each in node.variables]

    def _items(self, source: ast.Expression, env: Environment) -> Iterable[Value]:
        sequence = self.value(source, env)
        if isinstance(sequence, ArrayValue):
            return sequence.iterator()
        return elements(sequence) if isinstance(sequence, str) else iter(sequence)

    def _for_in(self, node: ast.ForIn, env: Environment) -> Value:
        items = self._items(node.source, env)
        env = _with_variables(node, self._values((variable.start for variable in node.variables), env), env)
        for position, item in enumerate(items):
            inner = self._matcher.bind(node.binder, item, env) or env
            inner = inner | {node.position.name: [position]} if node.position else inner
            if isinstance(jump := self._round(node.label, partial(self.value, node.body, inner)), _Break):
                return jump.value
            env = _with_variables(node, (jump and jump.value) or self._stepped(node, inner), env)
        return self.value(node.nobreak, env) if node.nobreak else None

    def _comprehension(self, node: ast.Comprehension, env: Environment) -> Value:
        values = []
        for item in self._items(node.source, env):
            inner: Environment | None = self._matcher.bind(node.binder, item, env)
            if inner is not None and node.condition:
                inner = self._holds(node.condition, inner)
            if inner is not None:
                values.append(self.value(node.item, inner))
        return _sequence(node.type, values)

    def _loop(self, node: ast.Loop, env: Environment) -> Value:
        value = self.value(node.value, env)
        while isinstance(end := self._round(node.label, partial(self._arms, node.arms, value, env)), _Continue):
            (value,) = end.value
        return end.value if isinstance(end, _Break) else end

    def _try(self, node: ast.Try, env: Environment) -> Value:
        try:
            value = self.value(node.body, env)
        except _Raise as jump:
            require(node.handlers, "`try!` on an error")
            error, type_name = jump.value, jump.label
        else:
            return self._arms(node.noraise, value, env) if node.noraise else value
        narrowed = ((for_errors_of(type_name, arm.pattern), arm) for arm in node.handlers)
        return self._arms([ast.Arm(pattern, arm.guard, arm.body) for pattern, arm in narrowed if pattern], error, env)


def _with_variables(loop: ast.For | ast.ForIn, values: Sequence[Value], env: Environment) -> Environment:
    return env | {variable.binder.name: [value] for variable, value in zip(loop.variables, values, strict=True)}


def _sequence(type_: Type, values: list[Value]) -> Value:
    if type_ == STRING:
        return _bounded("".join(map(chr, values)))
    return _bounded(bytes(values) if type_ == BYTES else ArrayValue(values))


def _contents(value: Value) -> list[Value]:
    """List all that a pattern could read in a value."""
    found, seen = [value], set[int]()
    for part in found:
        if isinstance(part, VariantValue | ArrayValue) and id(part) not in seen:
            seen.add(id(part))
            found += part.fields if isinstance(part, VariantValue) else part.values
    return found


def _are_the_same(before: Sequence[Value], after: Sequence[Value]) -> bool:
    return list(map(id, before)) == list(map(id, after))


def _concrete(type_: Type, env: Environment) -> Type:
    """Return the type with its variables filled in. Inside a generic function, the environment holds their types."""
    return substitute(type_, {variable: env[variable.name][0] for variable in type_variables_in(type_)})


def _bounded(value: Value) -> Value:
    if isinstance(value, str | bytes | ArrayValue):
        require(len(value.cells if isinstance(value, ArrayValue) else value) <= MAX_LENGTH, "too long a sequence")
    return value
