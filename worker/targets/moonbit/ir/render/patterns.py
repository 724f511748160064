"""How each kind of pattern is written."""

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.render.layout import listed
from worker.targets.moonbit.ir.render.literals import literal
from worker.targets.moonbit.ir.render.packages import PACKAGES


def pattern(node: ast.Pattern, definitions: Definitions) -> str:
    match node:
        case ast.Wildcard():
            return "_"
        case ast.Bind() | ast.Variable():
            return node.name
        case ast.Literal():
            return literal(node)
        case ast.Destructure():
            return _destructure(node, definitions)
        case ast.AnyVariant():
            return f"{node.type.name}::_"
        case ast.Between():
            operator = "..=" if node.inclusive else "..<"
            return pattern(node.low, definitions) + operator + pattern(node.high, definitions)
        case ast.Either():
            return f"{simple_pattern(node.left, definitions)} | {simple_pattern(node.right, definitions)}"
        case ast.Alias():
            return f"{simple_pattern(node.pattern, definitions)} as {node.binder.name}"
        case ast.Elements():
            return f"[{', '.join(_item(item, definitions) for item in node.items)}]"


def simple_pattern(node: ast.Pattern, definitions: Definitions) -> str:
    text = pattern(node, definitions)
    return f"({text})" if isinstance(node, ast.Between | ast.Either | ast.Alias) else text


def _destructure(node: ast.Destructure, definitions: Definitions) -> str:
    pairs = list(zip(definitions.variants(node.type)[node.variant], node.fields, strict=True))
    if not node.variant and pairs[0][0].label:
        named = [f"{field.label}: {pattern(p, definitions)}" for field, p in pairs if not isinstance(p, ast.Wildcard)]
        named = named or [f"{pairs[0][0].label}: _"]
        return f"{{ {', '.join(named + ['..'] * (len(named) < len(pairs)))} }}"
    return constructor(node, [(field, pattern(inner, definitions)) for field, inner in pairs], definitions)


def constructor(
    node: ast.Construction | ast.Destructure, fields: list[tuple[ast.Field, str]], definitions: Definitions
) -> str:
    name = node.variant or ("" if node.type.name == "Tuple" else node.type.name)
    if name:
        name = _qualifier(definitions.types[node.type.name], node.variant, definitions.package) + name
    return name + (listed(f"{f.label}={text}" if f.label else text for f, text in fields) if fields else "")


def _qualifier(declared: ast.TypeDefinition, variant: str, used_in: int) -> str:
    """Return what stands before a variant's name, or a tuple struct's, where it or its type is another package's."""
    if declared.package <= used_in:
        return ""
    if declared.form != "extenum":
        return f"{declared.type.name}::"
    home = next(each.package for each in declared.variants if each.name == variant)
    return f"{declared.type.name}::" + f"@{PACKAGES[home]}." * (home != used_in)


def _item(item: ast.Pattern | ast.Rest | ast.Bits, definitions: Definitions) -> str:
    if isinstance(item, ast.Rest):
        return ".." if isinstance(item.pattern, ast.Wildcard) else f".. {pattern(item.pattern, definitions)}"
    if isinstance(item, ast.Bits):
        return f"{'i' if item.signed else 'u'}{item.width}{item.endian}({pattern(item.pattern, definitions)})"
    return pattern(item, definitions)
