"""`generation.focus`: what its names stand for, and how any source can tell that a text is in the focus."""

import re
from collections.abc import Iterable
from functools import cache

from worker.targets.moonbit.ir.features import Feature

GROUPS: dict[str, tuple[Feature, ...]] = {
    "numbers": (
        "uint", "int64", "uint64", "int16", "uint16", "byte", "float", "double", "bigint", "division", "bits",
        "conversions", "rounding", "formatting", "signed-zeros", "constant-expressions",
    ),
    "text": (
        "char", "string", "bytes", "interpolation", "string-library", "lexmatch", "lexscan", "regex", "json",
        "template-writing", "bytes-interpolation",
    ),
    "data-types": (
        "tuples", "structs", "tuple-structs", "enums", "valtype", "option", "result", "derive", "aliases",
        "mutable-payloads", "extensible-enums", "constructors", "wide-valtypes", "derive-default", "derive-hash",
        "derive-json",
    ),
    "collections": (
        "arrays", "fixed-arrays", "readonly-arrays", "views", "spreads", "comprehensions", "array-library",
        "iterators", "iterator-literals", "maps", "rich-comprehensions",
    ),
    "patterns": (
        "match", "range-patterns", "or-patterns", "array-patterns", "bit-patterns", "match-guards", "is",
        "wide-matches", "pattern-defaults", "loop-patterns", "guard-jumps",
    ),
    "loops": ("while", "for", "for-in", "range-loops", "loop", "jumps", "labelled-blocks", "loop-accumulators"),
    "calls": (
        "functions", "closures", "local-functions", "recursion", "methods", "labelled-arguments", "pipes", "inlining",
        "higher-order", "async", "partial-application", "autofill", "optional-arguments", "nocancel", "suspension",
        "async-closures",
    ),
    "polymorphism": (
        "generics", "traits", "trait-objects", "operators", "default-methods", "super-traits", "generic-impls",
        "generic-methods", "extend",
    ),
    "error-handling": (
        "errors", "defer", "raising-callbacks", "panics", "error-types", "errdefer", "error-polymorphism",
        "error-type-patterns",
    ),
}  # fmt: skip

_TYPES: dict[Feature, str] = {
    "uint": "UInt", "int64": "Int64", "uint64": "UInt64", "int16": "Int16", "uint16": "UInt16", "byte": "Byte",
    "char": "Char", "float": "Float", "double": "Double", "string": "String|StringView", "bytes": "Bytes|BytesView",
    "bigint": "BigInt", "result": "Result|Ok|Err", "ref": "Ref", "arrays": "Array", "fixed-arrays": "FixedArray",
    "readonly-arrays": "ReadOnlyArray", "iterators": "Iter2?|iter2?", "maps": "Map|HashMap|SortedMap",
    "json": "Json|json", "array-library": "Array|ArrayView", "string-library": "String|StringView",
}  # fmt: skip
_KEYWORDS: dict[Feature, str] = {
    "enums": "enum|extenum", "traits": "trait|impl", "derive": "derive", "match": "match", "is": "is",
    "guard": "guard", "while": "while", "loop": "loop", "jumps": "break|continue|return", "defer": "defer",
    "errors": "raise|try|catch", "async": "async", "errdefer": "errdefer", "error-types": "suberror",
    "lexmatch": "lexmatch", "lexscan": "lexscan", "aliases": "type|using|alias",
    "rounding": "floor|ceil|trunc|round|sqrt", "formatting": "to_string|radix", "valtype": "valtype",
    "inlining": "inline", "recursion": "letrec", "extensible-enums": "extenum", "autofill": "autofill|SourceLoc",
    "extend": "extend", "nocancel": "nocancel", "suspension": "suspend", "derive-default": "Default",
    "derive-hash": "Hash", "derive-json": "ToJson|FromJson", "wide-valtypes": "valtype",
}  # fmt: skip
_LITERALS: dict[Feature, str] = {
    "uint": r"\dU\b", "int64": r"\dL\b", "uint64": r"\dUL\b", "byte": r"\bb'", "char": r"(?<!\w)'[^\n]+'",
    "double": r"\d\.\d", "string": r'(?<!\w)"', "bytes": r'\bb"', "bigint": r"\dN\b",
}  # fmt: skip
SIGNS: dict[Feature, str] = {
    **{feature: rf"\b(?:{words})\b" for feature, words in (_TYPES | _KEYWORDS).items()},
    **{feature: rf"\b(?:{_TYPES[feature]})\b|{literal}" for feature, literal in _LITERALS.items()},
    "unit": r"(?<!-> )\bUnit\b|\(\) [=!]= ",
    "tuples": r"(?<![\w\])])\([^()\n]+, [^()\n]+\)(?! *(?:->|=>))|[a-z)]\.\d",
    "structs": r"\bstruct [\w\[\], ]+\{",
    "tuple-structs": r"\bstruct [\w\[\], ]+\(",
    "option": r"\b(?:Option|Some|None)\b|\b[A-Z]\w*\?",
    "views": r"View\b|\[[^\[\]\n]*(?<![ :]):[^\[\]\n:]*\]",
    "spreads": r"[\[,] ?\.\.[\w\[(]",
    "comprehensions": r"\[\|? ?for\b",
    "generics": r"\bfn\[|\b(?:struct|enum) \w+\[",
    "trait-objects": r"&[A-Z@]",
    "operators": r"\bimpl(?:\[.*?\])? (?:Add|Sub|Mul|Div|Mod|Neg|Sh[lr]|Bit\w+) for\b",
    "range-patterns": r"\.\.[<=].*=>|\bis \(?\S+\.\.[<=]",
    "or-patterns": r" (?:\||as) .*=>|\bis \(.* (?:\||as) ",
    "array-patterns": r"\[.*\](?: if .*)? =>|\bis \(?\[",
    "bit-patterns": r"\b[ui]\d+[bl]e\(",
    "match-guards": r"(?m:^(?!.*\bfor\b).*[^\s=>{;(,] if (?:[^{}\n]+ =>|\(+\{))",
    "wide-matches": r"(?:=>.*\n.*){8}",
    "for": r"\bfor \w+ =",
    "for-in": r"\bfor [^=\n]+ in\b",
    "range-loops": r"\bfor \w+ in .*(?:\.\.[<=]|>=?\.\.)",
    "functions": r"(?m:^(?:pub )?fn(?! main\b))",
    "closures": r"\bfn ?\(|[(=,] ?(?:\w+|\([^()]*\)) =>",
    "local-functions": r"(?m:^ +fn \w|[;{] fn \w)",
    "methods": r"\bfn(?:\[.*?\])? \w+::",
    "labelled-arguments": r"\w[~?] ?:(?! (?:for|while|loop|\{))|[(,] ?\w+\??=",
    "pipes": r"\|>|<\|",
    "globals": r"(?m:^(?:pub )?(?:let|const) )",
    "assignment": r"\bmut\b|[-+*/%]= |\] = ",
    "effects": r"[{;] println\(.*\);",
    "dropped-values": r"\bignore\b|\blet _\b",
    "opaque-values": r"\bRef\b|#inline\(never\)",
    "shadowing": r"(?s:\blet (\w+)\b.*\blet \1\b)",
    "awkward-names": r"\b(?:let|fn) (?:\w*[^\x00-\x7f]|(?:this|new|class|null|undefined|arguments|eval)\b)",
    "interpolation": r"\\\{",
    "division": r" [/%]=? |\b(?:div|mod|abs)\b",
    "bits": r" (?:<<|>>|\^|&) |\b(?:lnot|land|lor|lxor|clz|ctz|popcnt|shl|shr)\b",
    "conversions": r"\b(?:to|from|reinterpret_as)_(?:u?int|byte|float|double)",
    "higher-order": r"\.(?:map|filter|fold|each|sort_by)\w*\(|: \(.*\) ->",
    "raising-callbacks": r"\braise\?",
    "cascades": r"[\w)]\.\.\w+\(|\bStringBuilder\b",
    "library-tables": r"@\w+\.",
    "packages": r"@\w+\.",
    "default-methods": r"\bimpl \w+ with\b",
    "super-traits": r"\btrait \w+ ?:",
    "generic-impls": r"\bimpl\[",
    "mutable-payloads": r"\(.*\bmut \w+~",
    "regex": r'\bre"|\bRegex\b',
    "giants": r"(?:, \w+){100}",
    "labelled-blocks": r"\w~: \{",
    "iterator-literals": r"\[\|",
    "pattern-defaults": r"\bwith \w+ =",
    "loop-patterns": r"\bfor (?:\w+, )?[({]",
    "template-writing": r" <[+?] ",
    "bytes-interpolation": r'\bb"[^"\n]*\\\{',
    "panics": r"\b(?:panic|abort)\b|\bguard!",
    "constructors": r"\bfn(?:\[.*?\])? (\w+)::\1\(",
    "partial-application": r"\b[a-z]\w*\((?:[^\n]*(?:, |=))?_[,)]",
    "optional-arguments": r"\w\? ?[:=]",
    "error-polymorphism": r"\braise\?",
    "generic-methods": r"\b(?:with|trait .*\{\s+(?:async)?) ?fn\[",
    "error-type-patterns": r"\w::_",
    "async-closures": r"\basync \(|[=({] ?async fn ?\((?!\) -> Unit noraise)|(?m:^ +async fn \w)|\{ async ",
    "re-exports": r"\bpub using\b",
    "signed-zeros": r"-0\.0\b",
    "constant-expressions": r"\bconst .* = .* (?:[-+*/%&|^]|<<|>>) ",
    "rich-comprehensions": r"\[for\b",
    "loop-accumulators": r"\bfor [^=\n]+ in .*; \w+ = ",
    "guard-jumps": r"(?s:\S if \(.{0,200}?\b(?:break|continue)\b.{0,200}?\) =>)",
}
"""For each feature, a regular expression that is found in most code which uses it, and in most such signatures."""


def named_features(focus: Iterable[str]) -> set[str]:
    return {each for name in focus for each in GROUPS.get(name, (name,))}


def is_in_focus(text: str, focus: tuple[str, ...]) -> bool:
    """Return whether a program, or a function's signature, uses any feature of the focus. With no focus, none does."""
    return any(sign.search(text) for sign in _signs_of(focus))


def without_focus(text: str, focus: tuple[str, ...]) -> str:
    """Return a program without the lines that use the focus. A failure that outlasts this has another cause."""
    return "".join(line for line in text.splitlines(keepends=True) if not is_in_focus(line, focus))


@cache
def _signs_of(focus: tuple[str, ...]) -> list[re.Pattern[str]]:
    named = named_features(focus)
    return [re.compile(sign) for feature, sign in SIGNS.items() if feature in named]
