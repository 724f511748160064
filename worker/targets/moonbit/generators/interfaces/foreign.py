"""Tell foreign code that only computes from foreign code that may touch the machine. What is not known is impure."""

import re

from worker.targets.moonbit.generators.interfaces.packages import LibraryDeclaration
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS
from worker.targets.moonbit.syntax.statements import words

# An intrinsic is the compiler's own operation, so only its name can tell.
_OUTSIDE_WORDS = frozenset((
    "async", "clock", "env", "exec", "exit", "file", "fs", "io", "net", "now", "os", "process", "rand", "random",
    "socket", "spawn", "stdin", "sys", "syscall", "time",
))  # fmt: skip
_PURE_IN_C = re.compile(
    r"(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|fmod|fma|fabs|floor|ceil|trunc|round)f?"
    r"|mem(chr|cmp|cpy|move|set)"
)
_PURE_IN_JS = frozenset((
    "break", "case", "catch", "const", "continue", "default", "do", "else", "false", "finally", "for", "function", "if",
    "in", "instanceof", "let", "new", "null", "of", "return", "switch", "throw", "true", "try", "typeof", "undefined",
    "var", "void", "while",
    "Array", "ArrayBuffer", "BigInt", "BigInt64Array", "BigUint64Array", "Boolean", "DataView", "Error", "Float32Array",
    "Float64Array", "Infinity", "Int16Array", "Int32Array", "Int8Array", "JSON", "Map", "Math", "NaN", "Number",
    "Object", "RangeError", "Set", "String", "TextDecoder", "TextEncoder", "TypeError", "Uint16Array", "Uint32Array",
    "Uint8Array", "WebAssembly", "isFinite", "isNaN", "parseFloat", "parseInt",
))  # fmt: skip
_JS_PROSE = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|//.*|/\*(?s:.*?)\*/""")
_JS_NAME = re.compile(r"(?:(?<![\w$.])|(?<=\.\.\.))[A-Za-z_$][\w$]*")
_JS_KEY = re.compile(r"(?<=[{,])\s*\w+\s*:")
_JS_BINDERS = re.compile(
    r"\(([\w$,\s]*)\)\s*=>|([\w$]+)\s*=>|\b(?:function|catch)\b([\w$\s]*\([\w$,\s]*)\)|\b(?:let|const|var)\s+([\w$]+)"
)
_JS_WAYS_OUT = re.compile(r"\b(random|constructor|toLocale\w*|localeCompare)\b")


def is_impure_foreign(entry: LibraryDeclaration) -> bool:
    """Return whether it is a function that is written in another language, and not known to be pure."""
    declaration = entry.declaration
    if declaration.kind in ("let", "const", *TYPE_KINDS) or entry.borrowed:
        return False
    if declaration.text.endswith("\n}"):  # Most functions end with a block, and need not be read again.
        return False
    said, body = words(entry.code), foreign_body(entry)
    if not body:
        has_no_body = declaration.kind == "fn" and said[-1] != "{}" and "declare" not in declaration.modifiers
        return has_no_body or "extern" in said
    lines = [each[2:] if each.startswith("#|") else each[1:-1] for each in body]
    if "extern" in said:
        language = said[said.index("extern") + 1].strip('"').lower()
        return not _is_pure_in(language, "\n".join(lines))
    is_host_import = len(body) == 2 and not body[0].startswith("#|")
    if is_host_import:
        return lines[0] != "Math" or lines[1] == "random"
    if lines[0].startswith(("%", "$moonbit.")):
        return not _OUTSIDE_WORDS.isdisjoint(re.findall(r"[a-z]+", lines[0]))
    return not _is_pure_in("wasm", "\n".join(lines))


def foreign_body(entry: LibraryDeclaration) -> list[str]:
    """Return the strings that stand after `=` in place of a function's block, with their quotes."""
    said = words(entry.code)
    after_equals = said[said.index("=") + 1 :] if "=" in said else []
    return after_equals if all(each.startswith(('"', "#|")) for each in after_equals) else []


def _is_pure_in(language: str, code: str) -> bool:
    match language:
        case "js":
            return _is_pure_javascript(code)
        case "wasm":
            return code.lstrip().startswith("(func") and not re.search(r"call|import|global", code)
        case "c":
            return bool(_PURE_IN_C.fullmatch(code))
        case _:
            return False


def _is_pure_javascript(code: str) -> bool:
    """Return whether every name in the code is its own, or one of the language's that only computes."""
    code = _JS_KEY.sub(" ", _JS_PROSE.sub('""', code))
    own = {name for groups in _JS_BINDERS.findall(code) for name in _JS_NAME.findall(" ".join(groups))}
    return set(_JS_NAME.findall(code)) <= own | _PURE_IN_JS and not _JS_WAYS_OUT.search(code)
