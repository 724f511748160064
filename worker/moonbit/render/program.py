"""How definitions, and a whole program, are written."""

from worker.moonbit import syntax as s
from worker.moonbit.definitions import Definitions
from worker.moonbit.render.dialect import Dialect
from worker.moonbit.render.expressions import Renderer
from worker.moonbit.render.layout import braces, listed
from worker.moonbit.render.types import enclosed, result_clause, spelled


def render(program: s.Program, dialect: Dialect = ()) -> str:
    renderer = Renderer(Definitions(program.definitions), dialect)
    # The code first: whether a field is `mut` depends on it.
    code = [
        _code(d, renderer, "fn " if "method-fn" in dialect else "")
        for d in program.definitions
        if not isinstance(d, s.TypeDefinition)
    ]
    code.append(f"fn main {renderer.block(program.main)}")
    types = [
        _type(d, renderer.assigned_fields, dialect) for d in program.definitions if isinstance(d, s.TypeDefinition)
    ]
    return "\n".join(types + code) + "\n"


def _code(node: s.Global | s.Function | s.Trait | s.Implementation, renderer: Renderer, before_method: str) -> str:
    match node:
        case s.Global():
            keyword = "const" if node.is_constant else "let"
            return f"{keyword} {node.name} : {spelled(node.value.type)} = {renderer.value(node.value)}"
        case s.Function():
            generics = ", ".join(v.name + (f" : {bound}" if bound else "") for v, bound in node.bounds.items())
            owner = f"{node.parameters[0].binder.type.name}::" if node.is_method else ""
            head = f"fn{f'[{generics}]' if generics else ''} {owner}{node.name}"
            head = f"{node.attribute}\n{head}".lstrip()
            return f"{head}{renderer.parameters(node)} {renderer.block(node.body)}"
        case s.Trait():
            methods = [
                before_method + m.name + listed(map(enclosed, m.signature.parameters)) + result_clause(m.signature)
                for m in node.methods
            ]
            return f"trait {node.name} {braces(methods)}"
        case s.Implementation():
            head = f"impl {node.trait} for {spelled(node.owner)} with"
            return "\n".join(
                f"{head} {before_method}{f.name}{listed(binder.name for binder in f.binders)} {renderer.block(f.body)}"
                for f in node.functions
            )


def _type(node: s.TypeDefinition, assigned_fields: set[tuple[str, int]], dialect: Dialect) -> str:
    fields = node.variants[0].fields
    if node.form != "struct":
        body = f" {{ {'; '.join(map(_variant, node.variants))} }}"
    elif fields[0].label:
        written = (
            "mut " * ((node.type.name, index) in assigned_fields) + f"{field.label} : {enclosed(field.type)}"
            for index, field in enumerate(fields)
        )
        body = f" {{ {'; '.join(written)} }}"
    else:
        body = listed(enclosed(field.type) for field in fields)
    text = f"{node.form} {spelled(node.type)}{body}"
    if node.derives:
        derive = f"derive{listed(node.derives)}"
        text = f"#{derive}\n{text}" if "derive-attribute" in dialect else f"{text} {derive}"
    return "#valtype\n" * node.is_valtype + text


def _variant(variant: s.Variant) -> str:
    fields = [f"{field.label}~ : " * bool(field.label) + enclosed(field.type) for field in variant.fields]
    return variant.name + (listed(fields) if fields else "")
