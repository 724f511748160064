"""How definitions, and a whole program, are written."""

from worker.moonbit import syntax as s
from worker.moonbit.definitions import Definitions
from worker.moonbit.render.expressions import Renderer, result_clause
from worker.moonbit.render.layout import braces, listed
from worker.moonbit.types import ERROR, T, enclosed, variables_in


def render(program: s.Program) -> str:
    definitions = Definitions(program.definitions)
    renderer = Renderer(definitions)
    # The code first: whether a field is `mut` depends on it.
    code = [_code(d, renderer, definitions) for d in program.definitions if not isinstance(d, s.TypeDefinition)]
    code.append(f"fn main {renderer.block(program.main)}")
    types = [_type(d, renderer.assigned_fields) for d in program.definitions if isinstance(d, s.TypeDefinition)]
    return "\n".join(types + code) + "\n"


def _code(
    node: s.Global | s.Function | s.Trait | s.Implementation, renderer: Renderer, definitions: Definitions
) -> str:
    match node:
        case s.Global():
            keyword = "const" if node.is_constant else "let"
            return f"{keyword} {node.name} : {node.value.type} = {renderer.value(node.value)}"
        case s.Function():
            variables = sorted(variables_in(node.type))
            generics = ", ".join(f"T : {node.bound}" if v == T and node.bound else v.name for v in variables)
            owner = f"{node.parameters[0].binder.type.name}::" if node.is_method else ""
            head = f"fn{f'[{generics}]' if generics else ''} {owner}{node.name}"
            head = f"{node.attribute}\n{head}".lstrip()
            return f"{head}{renderer.parameters(node)} {renderer.block(node.body)}"
        case s.Trait():
            *parameters, result = node.signature.args
            clause = result_clause(result, ERROR if node.signature.name == "RaisingFn" else None)
            return f"trait {node.name} {braces([node.method + listed(map(enclosed, parameters)) + clause])}"
        case s.Implementation(trait, function):
            names = listed(parameter.binder.name for parameter in function.parameters)
            method, own = definitions.traits[trait].method, function.parameters[0].binder.type
            return f"impl {trait} for {own} with {method}{names} {renderer.block(function.body)}"


def _type(node: s.TypeDefinition, assigned_fields: set[tuple[str, int]]) -> str:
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
    derive = f" derive{listed(node.derives)}" if node.derives else ""
    return "#valtype\n" * node.is_valtype + f"{node.form} {node.type}{body}{derive}"


def _variant(variant: s.Variant) -> str:
    fields = [f"{field.label}~ : " * bool(field.label) + enclosed(field.type) for field in variant.fields]
    return variant.name + (listed(fields) if fields else "")
