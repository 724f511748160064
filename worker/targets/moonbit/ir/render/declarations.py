"""How each kind of definition is written."""

from collections.abc import Collection, Iterable, Sequence

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.render.dialect import Dialect
from worker.targets.moonbit.ir.render.expressions import AUTOFILLED, Renderer
from worker.targets.moonbit.ir.render.layout import braces, listed
from worker.targets.moonbit.ir.render.packages import PACKAGES
from worker.targets.moonbit.ir.render.types import enclosed, result_clause, spelled
from worker.targets.moonbit.ir.types import SELF, type_variables_in

_BEHIND_AN_ALIAS = "_real"


def code(
    node: ast.Global | ast.Function | ast.Trait | ast.Implementation,
    renderer: Renderer,
    dialect: Dialect,
    *,
    is_public: bool,
) -> str:
    public, before_method = "pub " * is_public, "fn " if "method-fn" in dialect else ""

    def method(head: str, function: ast.Function) -> str:
        receiver, *others = function.binders
        typed = (each.name + f" : {enclosed(each.type)}" * bool(function.generics) for each in others)
        keyword = "fn[T] " if function.generics else before_method
        return f"{head} with {keyword}{function.name}{listed([receiver.name, *typed])} {renderer.block(function.body)}"

    match node:
        case ast.Global():
            keyword = "const" if node.is_constant else "let"
            return f"{public}{keyword} {node.name} : {spelled(node.value.type)} = {renderer.value(node.value)}"
        case ast.Function():
            return f"{_function_head(node, public)}{renderer.parameters(node)} {renderer.block(node.body)}"
        case ast.Trait():
            defaulted = {function.name for function in node.defaults}
            methods = [_signature(each, before_method) + " = _" * (each.name in defaulted) for each in node.methods]
            parent = f" : {node.parent}" if node.parent else ""
            trait = f"{'pub(open) ' * is_public}trait {node.name}{parent} {braces(methods)}"
            return "\n".join([trait, *(method(f"impl {node.name}", function) for function in node.defaults)])
        case ast.Implementation():
            generics = "".join(f"[{variable.name} : {node.trait}]" for variable in node.owner.args)
            head = f"{public}impl{generics} {node.trait} for {spelled(node.owner)}"
            text = "\n".join(method(head, function) for function in node.functions) or head
            names = ", ".join(each.name for each in renderer.definitions.traits[node.trait].methods)
            return text + f"\n{public}extend {node.owner.name} with {node.trait}::{{{names}}}" * node.is_extended


def _signature(method: ast.Method, keyword: str) -> str:
    type_ = method.signature
    head = "async " * type_.is_async + ("fn[T] " if type_variables_in(type_) - {SELF} else keyword)
    return head + method.name + listed(map(enclosed, type_.parameters)) + result_clause(type_)


def _function_head(node: ast.Function, public: str) -> str:
    generics = ", ".join(v.name + (f" : {bound}" if bound else "") for v, bound in node.bounds.items())
    name = node.result.name if node.is_constructor else node.name + _BEHIND_AN_ALIAS * node.is_aliased
    name = f"{node.owner.name}::{name}" if node.owner else name
    head = f"{public}{'async ' * node.is_async}fn{f'[{generics}]' if generics else ''} {name}"
    callsite = f"#callsite(autofill{listed(AUTOFILLED)})" * node.is_autofilled
    return "\n".join(filter(None, (f"#alias({node.name})" * node.is_aliased, callsite, node.attribute, head)))


def _labelled(field: ast.Field, mark: str, is_mutable: bool) -> str:
    return "mut " * is_mutable + f"{field.label}{mark} : {enclosed(field.type)}"


def _variants(variants: Iterable[ast.Variant], assigned_fields: Collection[tuple[str, int]] = ()) -> str:
    def variant(each: ast.Variant) -> str:
        written = [
            _labelled(field, "~", (each.name, at) in assigned_fields) if field.label else enclosed(field.type)
            for at, field in enumerate(each.fields)
        ]
        return each.name + (listed(written) if written else "")

    return f"{{ {'; '.join(map(variant, variants))} }}"


def extension(node: ast.TypeDefinition, added: Sequence[ast.Variant]) -> str:
    home = added[0].package
    qualifier = f"@{PACKAGES[node.package]}." * (node.package != home)
    return f"{'pub(all) ' * bool(home)}extenum {qualifier}{spelled(node.type)} += {_variants(added)}"


def type_definition(node: ast.TypeDefinition, assigned_fields: set[tuple[str, int]], dialect: Dialect) -> str:
    fields = node.variants[0].fields
    if node.form != "struct":
        own = (each for each in node.variants if node.form != "extenum" or not each.is_extension)
        body = f" {_variants(own, assigned_fields)}"
    elif fields[0].label:
        written = (_labelled(field, "", (node.type.name, at) in assigned_fields) for at, field in enumerate(fields))
        body = f" {{ {'; '.join(written)} }}"
    else:
        body = listed(enclosed(field.type) for field in fields)
    declared = spelled(node.type._replace(name=node.type.name + _BEHIND_AN_ALIAS * node.is_aliased))
    text = f"{'pub(all) ' * bool(node.package)}{node.form} {declared}{body}"
    if node.derives:
        derive = f"derive{listed(node.derives)}"
        text = f"#{derive}\n{text}" if "derive-attribute" in dialect else f"{text} {derive}"
    alias = f"\n{'pub ' * bool(node.package)}type {spelled(node.type)} = {declared}"
    return "#valtype\n" * node.is_valtype + text + alias * node.is_aliased
