"""How each kind of expression is written.

`known` says that the compiler expects a type at this place. Where it does not, an expression that cannot
tell its own type, such as `None`, is annotated.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING
from worker.targets.moonbit.ir.definitions import OPERATOR_TRAITS, Definitions
from worker.targets.moonbit.ir.library import overload_of
from worker.targets.moonbit.ir.operations import PRINT, method
from worker.targets.moonbit.ir.render.dialect import Dialect
from worker.targets.moonbit.ir.render.layout import braces, listed
from worker.targets.moonbit.ir.render.literals import NEEDS_CONTEXT, characters, literal
from worker.targets.moonbit.ir.render.operations import Place, written
from worker.targets.moonbit.ir.render.patterns import constructor, pattern, simple_pattern
from worker.targets.moonbit.ir.render.runtime import PAUSE, RUN_ASYNC, RUN_TASK
from worker.targets.moonbit.ir.render.types import enclosed, result_clause, spelled
from worker.targets.moonbit.ir.traversal import walk
from worker.targets.moonbit.ir.types import STRING, STRING_VIEW, UNIT, converts_to_view, type_variables_in

AUTOFILLED = {"loc": "SourceLoc", "args_loc": "ArgsLoc"}

_ATOMS = (
    ast.Async,
    ast.Suspend,
    ast.Default,
    ast.Variable,
    ast.Project,
    ast.Collection,
    ast.Interpolation,
    ast.Apply,
    ast.Comprehension,
)
_NOT_OPERANDS = ast.Jump | ast.Assign
_TO_STRING = method("to_string")
# It is no loop's label, so every jump inside a labelled block names its target, as the language demands.
_INSIDE_A_BLOCK = ""


def _may_default_to_a_view(arg: ast.Expression) -> bool:
    """The library often takes a view where a row has the whole, and `Default::default()` would then be the view's."""
    return converts_to_view(arg.type) and any(isinstance(node, ast.Default) for node in walk(arg))


class Renderer:
    def __init__(self, definitions: Definitions, dialect: Dialect) -> None:
        self._dialect = dialect
        self.assigned_fields: set[tuple[str, int]] = set()
        self.definitions = definitions
        self._assigned: set[str] = set()
        self._loops: list[str] = []
        self._named_loops: set[str] = set()

    def block(self, node: ast.Expression, known: bool = True, *, may_join: bool = True) -> str:
        return braces(self._lines(node, known), may_join=may_join)

    def parameters(self, function: ast.Function) -> str:
        def declared(parameter: ast.Parameter) -> str:
            mark = {"positional": "", "labelled": "~", "optional": "?"}[parameter.passing]
            default = f" = {self.value(parameter.default)}" if parameter.default else ""
            return f"{parameter.binder.name}{mark} : {enclosed(parameter.argument_type)}{default}"

        filled = (f"{name}~ : {type_}" for name, type_ in AUTOFILLED.items() if function.is_autofilled)
        effects = result_clause(function.type) + " + nocancel" * function.is_nocancel
        return listed([*map(declared, function.parameters), *filled]) + effects

    def value(self, node: ast.Expression, known: bool = True) -> str:
        """Write an expression as an argument, or as the right side of `=`."""
        if not known and self._needs_context(node):
            return f"({self.value(node)} : {spelled(node.type)})"
        text = self._bare(node, known)
        return f"{{ {text} }}" if isinstance(node, _NOT_OPERANDS) else text

    def _operand(self, node: ast.Expression, known: bool = False) -> str:
        text = self.value(node, known)
        is_enclosed = not known and self._needs_context(node)
        return text if is_enclosed or self._is_atom(node) else f"({text})"

    def _receiver(self, node: ast.Expression) -> str:
        """Write an expression that stands before a dot, where the digits of a number would run on."""
        text = self._operand(node)
        return f"({text})" if isinstance(node, ast.Literal) and text[0].isdigit() else text

    def _head(self, node: ast.Expression) -> str:
        """Write an expression that stands before a brace."""
        is_infix = isinstance(node, ast.Logic | ast.Is | ast.Primitive | ast.TraitCall)
        return self.value(node, known=False) if is_infix else self._operand(node)

    def _is_atom(self, node: ast.Expression) -> bool:
        match node:
            case ast.Literal():
                return not literal(node).startswith("-")
            case ast.Primitive():
                return node.operation.form not in ("infix", "prefix")
            case ast.Construction():
                fields = self.definitions.fields(node.type)
                return not node.is_piped and not (fields and fields[0].label)
            case ast.Call():
                return node.style != "pipe"
            case ast.TraitCall():
                return node.trait not in OPERATOR_TRAITS
            case _:
                return isinstance(node, _ATOMS)

    def _needs_context(self, node: ast.Expression) -> bool:
        match node:
            case ast.Literal():
                return node.type in NEEDS_CONTEXT
            case ast.Construction():
                if not node.type.args or node.type.name == "Tuple":
                    return False
                definition = self.definitions.types[node.type.name]
                variant = next(variant for variant in definition.variants if variant.name == node.variant)
                told = (field.type for field in variant.fields if field.type in definition.type.args)
                return len(set(told)) < len(node.type.args)
            case ast.Collection():
                return node.type.name != "Array" or not node.items or isinstance(node.items[0], ast.Spread)
            case ast.Comprehension():
                return node.type.name != "Array"
            case ast.Loop() | ast.LabelledBlock() | ast.Default():
                return True
            case ast.For() | ast.ForIn():
                return node.type != UNIT
            case ast.Primitive():
                return not node.args
            case ast.Break() | ast.Continue() | ast.Return() | ast.Raise():
                return True
            case (
                ast.Variable() | ast.Project() | ast.Update() | ast.Interpolation() | ast.Suspend() | ast.Omitted()
                | ast.Range() | ast.AsObject() | ast.Logic() | ast.Is() | ast.If() | ast.Match() | ast.Try()
                | ast.Apply() | ast.Call() | ast.TraitCall() | ast.Lambda() | ast.Assign() | ast.Then() | ast.Let()
                | ast.Guard() | ast.Defer() | ast.LocalFunctions() | ast.SetPayload() | ast.Async()
            ):  # fmt: skip
                return False

    def _bare(self, node: ast.Expression, known: bool) -> str:
        match node:
            case ast.Literal():
                return literal(node)
            case ast.Variable():
                return node.name
            case ast.Primitive():
                return self._primitive(node)
            case ast.Then() | ast.Let() | ast.Guard() | ast.Defer() | ast.LocalFunctions():
                return self.block(node, known, may_join=False)
            case ast.Construction():
                return self._construct(node, known)
            case ast.Project():
                label = self.definitions.fields(node.target.type)[node.index].label
                return f"{self._receiver(node.target)}.{label or node.index}"
            case ast.If():
                text = f"if {self._head(node.condition)} {self.block(node.then, known)}"
                if isinstance(node.otherwise, ast.If):
                    return f"{text} else {self._bare(node.otherwise, known)}"
                return f"{text} else {self.block(node.otherwise, known)}" if node.otherwise else text
            case ast.Match():
                return f"match {self._head(node.value)} {self._arms(node.arms, known)}"
            case ast.Call():
                return self._call(node)
            case ast.Logic():
                return f"{self._conjunct(node.left, node)} {node.operator} {self._conjunct(node.right, node)}"
            case ast.Is():
                return f"{self._operand(node.value)} is {simple_pattern(node.pattern, self.definitions)}"
            case ast.Assign():
                return self._assign(node)
            case ast.SetPayload():
                return self._set_payload(node)
            case ast.Async():
                task = f"async fn() -> Unit noraise {self.block(node.body)}"
                if node.meanwhile:
                    return f"{RUN_TASK}({task}, fn() {self.block(node.meanwhile)})"
                return f"{RUN_ASYNC}({task})"
            case ast.Suspend():
                return f"{PAUSE}({self.value(node.value, known=False)})"
            case ast.Omitted():
                raise AssertionError("only a call has one, and writes nothing for it")
            case ast.Default():
                return "Default::default()"
            case ast.Collection():
                return f"[{', '.join(self._item(item, known) for item in node.items)}]"
            case ast.Update():
                label = self.definitions.fields(node.type)[node.index].label
                base, is_plain = self._operand(node.base, known), known or not node.type.args
                return f"{node.type.name}::{{ ..{base}, {label}: {self.value(node.value, is_plain)} }}"
            case ast.Interpolation():
                return f'"{"".join(map(self._interpolated, node.parts))}"'
            case ast.For() | ast.ForIn() | ast.Loop():
                return self._loop(node)
            case ast.LabelledBlock():
                return self._labelled_block(node)
            case ast.Range():
                return self._operand(node.start) + node.operator + self._operand(node.end)
            case ast.Comprehension():
                condition = f" if {self._operand(node.condition)}" if node.condition else ""
                head = f"{pattern(node.binder, self.definitions)} in {self._source(node.source)}{condition}"
                return f"[for {head} => {self.value(node.item, known)}]"
            case ast.Break():
                return self._jump("break", node.label, [node.value] if node.value else [])
            case ast.Continue():
                return self._jump("continue", node.label, node.values)
            case ast.Return():
                return "return" if node.value == NOTHING else f"return {self._operand(node.value, known=True)}"
            case ast.Raise():
                return f"raise {self._operand(node.error)}"
            case ast.Try():
                return self._try(node, known)
            case ast.Lambda():
                return self._lambda(node, known)
            case ast.Apply():
                callee = self._operand(node.callee)
                is_plain = not isinstance(node.callee, ast.Project)
                return (callee if is_plain else f"({callee})") + listed(map(self.value, node.args))
            case ast.TraitCall():
                return self._trait_call(node)
            case ast.AsObject():
                return f"{self._operand(node.value)} as {spelled(node.type)}"

    def _lines(self, node: ast.Expression, known: bool) -> list[str]:
        if not isinstance(node, ast.Statement):
            return [self._statement(node, known)]
        # The rest first: whether a variable is `mut` depends on it.
        name = node.pattern.name if isinstance(node, ast.Let) and isinstance(node.pattern, ast.Bind) else ""
        shadowed = self._assigned & {name}
        self._assigned.discard(name)
        is_last = node.rest == NOTHING and isinstance(node, ast.Let | ast.LocalFunctions)
        rest = [] if is_last else self._lines(node.rest, known)
        is_mutable = name in self._assigned
        self._assigned = self._assigned - {name} | shadowed
        match node:
            case ast.Then():
                return [self._statement(node.first, known=True), *rest]
            case ast.Let():
                target = "mut " * is_mutable + simple_pattern(node.pattern, self.definitions)
                if self._needs_context(node.value):
                    return [f"let {target} : {spelled(node.value.type)} = {self.value(node.value)}", *rest]
                return [f"let {target} = {self.value(node.value, known=False)}", *rest]
            case ast.Guard():
                return [f"guard {self._head(node.condition)} else {self.block(node.otherwise, known)}", *rest]
            case ast.Defer(is_for_errors=True) if "errdefer" not in self._dialect:
                handler = braces([self._statement(node.action, known=True), "raise (error : Error)"])
                return [f"try {braces(rest)} catch {braces([f'error => {handler}'])}"]
            case ast.Defer():
                return [f"{'err' * node.is_for_errors}defer {self._operand(node.action, known=True)}", *rest]
            case ast.LocalFunctions():
                return [self._local_functions(node.functions), *rest]

    def _local_functions(self, functions: Sequence[ast.Function]) -> str:
        def written(function: ast.Function, name: str = "") -> str:
            return f"{'async ' * function.is_async}fn{name}{self.parameters(function)} {self.block(function.body)}"

        if len(functions) == 1:
            return written(functions[0], f" {functions[0].name}")
        return "letrec " + "\nand ".join(f"{function.name} = {written(function)}" for function in functions)

    def _statement(self, node: ast.Expression, known: bool) -> str:
        is_bare = isinstance(node, ast.Assign) or (known and isinstance(node, ast.Jump))
        return self._bare(node, known) if is_bare else self.value(node, known)

    def _arms(self, arms: Sequence[ast.Arm], known: bool) -> str:
        return braces([self._arm(arm, known) for arm in arms])

    def _arm(self, arm: ast.Arm, known: bool, wrapper: str = "") -> str:
        written = pattern(arm.pattern, self.definitions)
        guard = f" if {self._head(arm.guard)}" if arm.guard else ""
        return f"{f'{wrapper}({written})' if wrapper else written}{guard} => {self._statement(arm.body, known)}"

    def _conjunct(self, node: ast.Expression, parent: ast.Logic) -> str:
        is_chained = isinstance(node, ast.Logic) and node.operator == parent.operator and node is parent.right
        return self.value(node) if is_chained or isinstance(node, ast.Is) else self._operand(node)

    def _item(self, item: ast.Expression | ast.Spread, known: bool) -> str:
        if isinstance(item, ast.Spread):
            return f"..{self._operand(item.source)}"
        # `[for` would begin a comprehension.
        return self._operand(item, known) if isinstance(item, ast.For | ast.ForIn) else self.value(item, known)

    def _interpolated(self, part: ast.Expression) -> str:
        if isinstance(part, ast.Literal) and part.type == STRING:
            return characters(str(part.value), '"')
        return f"\\{{{self.value(part, known=False)}}}"

    def _primitive(self, node: ast.Primitive) -> str:
        parameters, operands = overload_of(node).parameters, enumerate(node.args)
        # These have a row for each type, but the compiler expects none, so it would take a Float for a Double.
        takes_any_type = any(part.name in (PRINT.name, "write_object") for part in node.operation.parts())

        def next_operand(place: Place) -> str:
            position, arg = next(operands)
            if place != "argument":
                return self._receiver(arg) if place == "receiver" else self._operand(arg)
            is_told = type_variables_in(parameters[position]) <= type_variables_in(*parameters[:position])
            return self.value(arg, known=is_told and not takes_any_type and not _may_default_to_a_view(arg))

        operation = node.operation
        if "to-owned" in self._dialect and operation == _TO_STRING and parameters[0] == STRING_VIEW:
            operation = method("to_owned")
        return written(operation, next_operand, dialect=self._dialect)

    def _construct(self, node: ast.Construction, known: bool) -> str:
        fields = self.definitions.variants(node.type)[node.variant]
        is_told = known or not node.type.args
        if not node.variant and fields[0].label:
            items = ", ".join(f"{f.label}: {self.value(a, is_told)}" for f, a in zip(fields, node.args, strict=True))
            return f"{{ {items} }}" if known else f"{node.type.name}::{{ {items} }}"
        pairs = list(zip(fields, node.args, strict=True))[node.is_piped :]
        call = constructor(node, [(field, self.value(arg, is_told)) for field, arg in pairs], self.definitions)
        return f"{self._operand(node.args[0])} |> {call}" if node.is_piped else call

    def _call(self, node: ast.Call) -> str:
        function = self.definitions.functions[node.function]
        pairs = list(zip(function.parameters, node.args, strict=False))[node.style in ("pipe", "dot") :]
        if node.style == "reordered":
            positional = [pair for pair in pairs if pair[0].passing == "positional"]
            pairs = [pair for pair in reversed(pairs) if pair[0].passing != "positional"] + positional
        args = listed(
            f"{parameter.binder.name}{'?' * parameter.is_forwarded(arg)}=" * (parameter.passing != "positional")
            + self.value(arg, known=not type_variables_in(parameter.binder.type))
            for parameter, arg in pairs
            if not isinstance(arg, ast.Omitted)
        )
        if node.style == "dot":
            return f"{self._receiver(node.args[0])}.{function.name}{args}"
        name = f"{function.owner.name}::{function.name}" if function.owner else function.name
        name = function.result.name if function.is_constructor else name
        return f"{self._operand(node.args[0])} |> {name}{args}" if node.style == "pipe" else name + args

    def _trait_call(self, node: ast.TraitCall) -> str:
        receiver, *others = node.args
        if node.trait in OPERATOR_TRAITS:
            return f"{self._operand(receiver)} {OPERATOR_TRAITS[node.trait]} {self._operand(others[0])}"
        are_told = self.definitions.has_objects(node.trait)
        if node.is_dotted and "qualified-calls" not in self._dialect:
            return f"{self._receiver(receiver)}.{node.method}{listed(self.value(arg, are_told) for arg in others)}"
        args = [self.value(receiver, known=False), *(self.value(arg, are_told) for arg in others)]
        return f"{node.trait}::{node.method}{listed(args)}"

    def _assign(self, node: ast.Assign) -> str:
        if isinstance(node.target, ast.Variable):
            self._assigned.add(node.target.name)
        elif isinstance(node.target, ast.Project):
            self.assigned_fields.add((node.target.target.type.name, node.target.index))
        return f"{self.value(node.target)} {node.operator}= {self.value(node.value)}"

    def _set_payload(self, node: ast.SetPayload) -> str:
        self.assigned_fields.add((node.variant, node.index))
        fields = self.definitions.variants(node.target.type)[node.variant]
        shape = ast.Destructure(node.target.type, node.variant, tuple(ast.Wildcard(field.type) for field in fields))
        store = f"it.{fields[node.index].label} = {self.value(node.value)}"
        arms = [f"{pattern(shape, self.definitions)} as it => {store}", "_ => ()"]
        return f"match {self._head(node.target)} {braces(arms)}"

    def _source(self, node: ast.Expression) -> str:
        return self.value(node) if isinstance(node, ast.Range) else self._operand(node)

    def _starts(self, node: ast.For | ast.ForIn) -> str:
        return ", ".join(f"{each.binder.name} = {self._operand(each.start)}" for each in node.variables)

    def _steps(self, node: ast.For | ast.ForIn) -> str:
        return ", ".join(f"{each.binder.name} = {self._head(each.step)}" for each in node.variables if each.step)

    def _loop(self, node: ast.Looping) -> str:
        match node:
            case ast.Loop():
                head = f"loop {self._operand(node.value)}"
            case ast.ForIn():
                names = (pattern(name, self.definitions) for name in (node.position, node.binder) if name)
                head = f"for {', '.join(names)} in {self._source(node.source)}"
                head = "; ".join(filter(None, (head, self._starts(node), self._steps(node))))
            case ast.For() if node.variables:
                head = f"for {self._starts(node)}; {self._head(node.condition)}; {self._steps(node)}".rstrip()
            case ast.For():
                head = f"while {self._head(node.condition)}"
        self._loops.append(node.label)
        body = self._arms(node.arms, known=True) if isinstance(node, ast.Loop) else self.block(node.body)
        self._loops.pop()
        label = f"{node.label}~: " if node.label in self._named_loops else ""
        self._named_loops.discard(node.label)
        nobreak = f" nobreak {self.block(node.nobreak)}" if not isinstance(node, ast.Loop) and node.nobreak else ""
        return f"{label}{head} {body}{nobreak}"

    def _labelled_block(self, node: ast.LabelledBlock) -> str:
        self._loops.append(_INSIDE_A_BLOCK)
        body = self.block(node.body)
        self._loops.pop()
        self._named_loops.discard(node.label)
        return f"{node.label}~: {body}"

    def _jump(self, keyword: str, label: str, values: Sequence[ast.Expression]) -> str:
        if label != self._loops[-1]:
            self._named_loops.add(label)
            keyword = f"{keyword} {label}~"
        return f"{keyword} {', '.join(self._operand(value, known=True) for value in values)}".rstrip()

    def _try(self, node: ast.Try, known: bool) -> str:
        body_is_known = known and not node.noraise
        if not node.handlers:
            return f"try! {self._operand(node.body, known)}"
        if node.style == "result":
            arms = [self._arm(arm, known, "Ok") for arm in node.noraise]
            arms += [self._arm(arm, known, "Err") for arm in node.handlers]
            body = self._operand(node.body)
            result = f"try Ok({body}) catch {{ e => Err(e) }}" if "try-catch" in self._dialect else f"try? {body}"
            return f"match ({result}) {braces(arms)}"
        body = self._operand(node.body, body_is_known)
        if isinstance(node.body, ast.Statement) and node.style == "try":
            body = body[1:-1]
        noraise = f" noraise {self._arms(node.noraise, known)}" if node.noraise else ""
        return f"{'try ' * (node.style == 'try')}{body} catch {self._arms(node.handlers, known)}{noraise}"

    def _lambda(self, node: ast.Lambda, known: bool) -> str:
        if node.is_partial and (call := self._with_holes(node)):
            return self._call(call)
        names = [pattern(parameter, self.definitions) for parameter in node.parameters]
        # Where `raise?` is expected, the compiler cannot tell that an arrow function may raise.
        if node.is_arrow and known and not node.type.raises:
            body = (
                self.block(node.body) if isinstance(node.body, ast.Statement) else self._operand(node.body, known=True)
            )
            return f"{names[0] if len(names) == 1 else listed(names)} => {body}"
        typed = (f"{name} : {enclosed(p.type)}" for name, p in zip(names, node.parameters, strict=True))
        return f"{'async ' * node.type.is_async}fn{listed(typed)}{result_clause(node.type)} {self.block(node.body)}"

    def _with_holes(self, node: ast.Lambda) -> ast.Call | None:
        """Return its body with `_` for its parameters, if that is a call which takes each of them once, in order."""
        call, names = node.body, [each.name for each in node.parameters if isinstance(each, ast.Bind)]
        if not isinstance(call, ast.Call) or call.style != "plain" or not names or len(names) < len(node.parameters):
            return None
        if node.type.raises or node.type.is_async or self.definitions.functions[call.function].generics:
            return None

        def is_hole(part: ast.Node) -> bool:
            return isinstance(part, ast.Variable) and part.name in names

        holes = [ast.Variable(each.type, name) for each, name in zip(node.parameters, names, strict=True)]
        if not list(filter(is_hole, call.args)) == list(filter(is_hole, walk(call))) == holes:
            return None
        return replace(call, args=tuple(ast.Variable(arg.type, "_") if is_hole(arg) else arg for arg in call.args))
