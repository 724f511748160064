"""Write a model's value as a term that builds it in the plainest way."""

import copy
import re

from worker.targets.moonbit.generators.library.catalogue import Catalogue
from worker.targets.moonbit.generators.library.grammars.commands import written_command
from worker.targets.moonbit.generators.library.language_forms import written
from worker.targets.moonbit.generators.library.terms import CallTerm, LiteralTerm, Term, TermWriter
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.render.literals import literal, standalone
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import BIGINT, BYTES, DOUBLE, SCALARS, STRING, Type, of
from worker.targets.moonbit.semantics.models.command_lines import CommandSpec
from worker.targets.moonbit.semantics.models.contract import Undecided
from worker.targets.moonbit.semantics.models.json_values import JSON, JsonValue
from worker.targets.moonbit.semantics.models.regex_matching import REGEX, PatternTest
from worker.targets.moonbit.semantics.models.shapes import (
    ARRAYS,
    BYTE_STRINGS,
    TEXTS,
    V128,
    Value,
    as_characters,
    element,
    family,
)

_LONG_RUN = re.compile(r"((.)\2{39,})", re.DOTALL)


def term_for(value: Value, type_: Type, catalogue: Catalogue) -> Term:
    """Return a term that builds the value. Raises Undecided if the type has no plain way to do that."""
    if type_ == REGEX:
        if not (value.pattern is not None and (compiling := catalogue.named(f"{REGEX.name}::unsafe_from_string"))):
            raise Undecided
        return CallTerm(compiling, (constant(compiling.parameters[0].type, _string(value.pattern), value.pattern),))
    if family(type_) and type_.name not in BYTE_STRINGS:
        items = of("Array", element(type_))
        listed = ", ".join(_inline(each, element(type_), catalogue) for each in value)
        return from_array(
            constant(items, f"[{listed}]" if value else f"([] : {spelled(items)})", value), type_, catalogue
        )
    return constant(type_, _text(value, type_, catalogue), value)


def constant(type_: Type, text: str, value: Value) -> LiteralTerm:
    return LiteralTerm(type_, text, lambda _: copy.deepcopy(value) if _is_nested(value) else copy.copy(value))


def _is_nested(value: Value) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list)


def from_array(array: LiteralTerm, type_: Type, catalogue: Catalogue) -> Term:
    if type_.name in ARRAYS or type_.name in ("Iter", "Iter2"):
        is_written_out = array.text.startswith("[")
        text = {
            "Array": array.text,
            "ArrayView": f"{array.text}[:]",
            "MutArrayView": f"{array.text}.mut_view()",
            "Iter": f"{array.text}.iter()",
            "Iter2": f"Iter2({array.text}.iter())",
        }.get(type_.name)
        built = f"({array.text} : {spelled(type_)})" if is_written_out else f"{type_.name}::from_array({array.text})"
        return LiteralTerm(type_, text or built, array.make)
    if (function := catalogue.builder_of(type_)) is None:
        raise Undecided
    taken = function.parameters[0].type
    return CallTerm(function, (LiteralTerm(taken, array.text + ".iter()" * (taken.name == "Iter"), array.make),))


def _inline(value: Value, type_: Type, catalogue: Catalogue) -> str:
    return TermWriter().value(term_for(value, type_, catalogue))


def _text(value: Value, type_: Type, catalogue: Catalogue) -> str:
    if type_.name == "Tuple":
        return f"({', '.join(_inline(*pair, catalogue) for pair in zip(value, type_.args, strict=True))})"
    if type_.name == "Option":
        return f"(None : {spelled(type_)})" if value is None else f"Some({_inline(value, type_.args[0], catalogue)})"
    if type_.name == "Result":
        inner = _inline(value[1], type_.args[value[0] == "Err"], catalogue)
        return f"({value[0]}({inner}) : {spelled(type_)})"
    if type_.name in (*TEXTS, *BYTE_STRINGS):
        whole = _string(value) if type_.name in TEXTS else literal(ast.Literal(BYTES, bytes(value)))
        return whole if type_ in SCALARS else f"({whole} : {type_.name})"
    if type_ == JSON:
        return f"({_json(value)} : Json)"
    if isinstance(value, PatternTest):
        return written(value)
    if isinstance(value, CommandSpec):
        return written_command(value)
    if type_.name == "StringBuilder":
        return f"{{ let s = StringBuilder::new(); s.write_string({_string(''.join(value))}); s }}"
    if type_ == BIGINT and value.bit_length() > 128:
        return f"{value:#x}N"
    if type_ == V128:
        return f"@v128.i64x2_const({value % 2**64:#x}UL, {value >> 64:#x}UL)"
    if type_ not in SCALARS:
        raise Undecided
    return standalone(ast.Literal(type_, value))


def _string(units: str) -> str:
    """Write a String. A long run of one character is a call of `repeat`."""

    def quoted(text: str) -> str:
        return literal(ast.Literal(STRING, text))

    first, *rest = _LONG_RUN.split(as_characters(units))
    pieces = [quoted(first)] * bool(first or not rest)
    for run, character, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [f"{quoted(character)}.repeat({len(run)})", *[quoted(after)] * bool(after)]
    return f"({' + '.join(pieces)})" if len(pieces) > 1 else pieces[0]


def _json(value: JsonValue) -> str:
    match value.content:
        case list(items):
            return f"[{', '.join(map(_json, items))}]"
        case dict(members):
            return f"{{{', '.join(f'{_string(key)}: {_json(each)}' for key, each in members.items())}}}"
        case str(units):
            return literal(ast.Literal(STRING, as_characters(units)))
        case float(number):
            return literal(ast.Literal(DOUBLE, number or 0.0))
        case other:
            return "null" if other is None else str(other).lower()
