"""Write the code that turns a value into text. It reads only what is public, and runs none of the module's code."""

from worker.targets.moonbit.generators.calls.reading import Interface, Shape
from worker.targets.moonbit.ir.types import (
    ARRAYS,
    BYTE,
    BYTES,
    BYTES_VIEW,
    CHAR,
    PRINTABLE,
    STRING,
    STRING_VIEW,
    Type,
    substitute,
)
from worker.targets.moonbit.ir.types import of as type_of

_LOOPED = (*ARRAYS, "MutArrayView", "Set", "@list.List", "@deque.Deque")
_AS_TEXT = {"Json": "{}.stringify()", "StringBuilder": "{}.to_string()"}
_DEEPEST = 4
_MOST_OF_AN_ITERATOR = 50


def shown(value: str, type_: Type, interface: Interface, depth: int = 0) -> str | None:
    """Return the code for a String that shows the value, which is a name or a field. Return None if nothing shows."""

    def inner(code: str, own: Type) -> str | None:
        return shown(code, own, interface, depth + 1)

    def items(iterator: str, element: Type) -> str | None:
        each = inner(name, element) or '"_"'
        return f'"[" + {iterator}.map({name} => {each}).to_array().join(", ") + "]"'

    name = f"x{depth or ''}"
    if type_ == STRING:
        return value
    if type_ in (BYTE, CHAR):
        return f'"\\{{{value}.to_int()}}"'
    if type_ in (*PRINTABLE, STRING_VIEW):
        return f'"\\{{{value}}}"'
    if type_.name in _AS_TEXT:
        return _AS_TEXT[type_.name].format(value)
    if type_ in (BYTES, BYTES_VIEW):
        return items(f"{value}.iter()", BYTE)
    if type_.name == "Buffer":
        return items(f"{value}.to_bytes().iter()", BYTE)
    if depth >= _DEEPEST:
        return None
    match type_.name, type_.args:
        case "Iter", [element]:
            return items(f"{value}.take({_MOST_OF_AN_ITERATOR})", element)
        case kind, [element] if kind in _LOOPED:
            return items(f"{value}.iter()", element)
        case "Map", [_, _]:
            return items(f"{value}.iter()", type_of("Tuple", *type_.args))
        case "Ref", [content]:
            return inner(f"{value}.val", content)
        case "Tuple", _:
            return _listed("", [inner(f"{value}.{at}", each) for at, each in enumerate(type_.args)])
        case "Option", [content]:
            return f'(match {value} {{ {_arm("Some", name, inner(name, content))}; None => "None" }})'
        case "Result", [good, bad]:
            arms = _arm("Ok", name, inner(name, good)), _arm("Err", name, inner(name, bad))
            return f"(match {value} {{ {'; '.join(arms)} }})"
        case _:
            shape = interface.shapes.get(type_.name)
            return _of_shape(value, type_, shape, interface, depth + 1) if shape else None


def _of_shape(value: str, type_: Type, shape: Shape, interface: Interface, depth: int) -> str | None:
    variables = dict(zip(shape.type.args, type_.args, strict=False))

    def inner(code: str, own: Type) -> str | None:
        return shown(code, substitute(own, variables), interface, depth + 1)

    if shape.kind != "enum":
        fields = enumerate(shape.variants[0].fields)
        return _listed("", [inner(f"{value}.{field.name or at}", field.type) for at, field in fields])
    arms = []
    for constructor, payload in shape.variants:
        names = [f"x{depth}_{at}" for at in range(len(payload))]
        texts = [inner(name, field.type) for name, field in zip(names, payload, strict=True)]
        patterns = ", ".join(
            f"{field.name}=" * field.is_labelled + (name if text else "_")
            for field, name, text in zip(payload, names, texts, strict=True)
        )
        whole = _listed(constructor, texts) or f'"{constructor}"'
        arms.append(f"{constructor}({patterns}) => {whole}" if payload else f"{constructor} => {whole}")
    return f"(match {value} {{ {'; '.join(arms)} }})" if arms else None


def _arm(constructor: str, name: str, content: str | None) -> str:
    if content is None:
        return f'{constructor}(_) => "{constructor}"'
    return f"{constructor}({name}) => {_listed(constructor, [content])}"


def _listed(prefix: str, texts: list[str | None]) -> str | None:
    joined = ' + ", " + '.join(filter(None, texts))
    return f'"{prefix}(" + {joined} + ")"' if joined else None
