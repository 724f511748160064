"""What titles call the forms of the language. No id depends on these, so they may be finer than the constructs."""

from typing import NamedTuple

from worker.targets.moonbit.identity.catalogue import Rank

WORDS = {
    "valtype": "a `#valtype`", "valtype-struct": "a `#valtype` struct", "valtype-enum": "a `#valtype` enum",
    "async": "`async` code", "regex": "a regular expression",
    "lexscan": "`lexscan`", "labelled-block": "a labelled block", "errdefer": "`errdefer`",
    "iterator-literal": "an iterator literal", "template-writing": "`<+`", "pattern-default": "a pattern's default",
    "regex-ignoring-case": "a regular expression that ignores case", "float-pattern": "a floating-point pattern",
    "regex-inner-anchor": "a `$` inside a regular expression",
    "regex-on-surrogates": "a regular expression on a surrogate pair",
    "several-globals": "a top-level `let` that needs another",
    "text": "a string", "bytes": "bytes",
    "trait-object": "a trait object", "labelled-argument": "a labelled argument",
    "pipe-into-constructor": "a pipe (`|>`) into a constructor",
    "narrow-readonly-array": "a `ReadOnlyArray` of small integers",
    "reserved-name": "a name that a backend uses", "non-ascii-name": "a name that is not ASCII",
    "range-up": "a range that counts up", "range-down": "a range that counts down", "defer": "`defer`",
    "comprehension": "a comprehension", "spread": "a spread", "view": "a view (slice)", "cascade": "a cascade (`..`)",
    "map": "a map",
    "immediate-lambda": "a lambda that is called at once", "derive": "a derived trait", "constant": "a `const`",
    "global": "a top-level `let`", "trait": "a trait", "string-interpolation": "string interpolation",
    "assignment": "an assignment",
    "loop": "a loop", "jump": "`break` or `continue`", "error-handling": "error handling",
    "pattern-guard": "a guard in a `match`",
    "closure": "a closure", "condition": "an `if`", "field": "a field access", "index": "indexing",
    "compare": "a comparison", "add-or-multiply": "arithmetic", "divide": "a division", "bitwise": "a bit operation",
    "negate": "a negation", "bigint": "a BigInt", "float": "a floating-point number", "panic": "a branch that panics",
    "function": "a function", "struct": "a struct", "enum": "an enum", "pattern": "pattern matching",
    "bit-pattern": "a bit pattern", "map-pattern": "a map pattern", "array-pattern": "an array pattern",
    "range-pattern": "a range pattern", "or-pattern": "an or-pattern", "unused-value": "an unused value",
    "letrec": "`letrec`", "foreign-js": "an `extern \"js\"` function", "inline-wasm": "inline WebAssembly",
    "external-type": "an `#external` type", "foreign-escape": "a backslash in the code of an `extern \"js\"` function",
    "wasm-float": "a floating-point constant", "wasm-null": "a null reference", "wasm-funcref": "a `funcref`",
    "js-strings": "`use-js-builtin-string`", "exports": "the link option `exports`",
    "export-twice": "a function exported under two names", "export-symbols": "an exported name that is no identifier",
    "suspension": "a suspended task", "int16-pattern": "a pattern on an `Int16`", "negative-zero": "`-0.0`",
    "extensible-enum": "an extensible enum",
    "constructor": "a custom constructor", "autofill": "an autofilled argument",
    "partial-application": "a partial application", "forwarded-argument": "`label?=`", "extend": "`extend`",
    "error-polymorphism": "`raise?`", "generic-method": "a trait's generic method", "re-export": "`pub using`",
    "error-type-pattern": "the error pattern `Type::_`",
    "hex-float": "a hexadecimal floating-point literal", "aliased-option": "an alias of an option",
    "negative-binary-or-octal": "a negative binary or octal literal", "wide-enum": "an enum of over 200 constructors",
    "high-octal-escape": "an octal escape above 127",
    "regex-surrogate-escape": "an escaped surrogate in a regular expression",
    "call:to_int": "a conversion to an integer", "call:from_int": "a conversion from an integer",
}  # fmt: skip


class Wording(NamedTuple):
    spelling: str
    """A regular expression for the program's text."""
    words: str
    """They may quote the expression's groups, as `\\1`."""
    rank: Rank | None = None
    """None keeps the rank of the construct."""
    covers: tuple[str, ...] = ()
    """The codes of the constructs that it makes needless to name."""


FINER_WORDS = {
    "labelled-argument": (
        Wording(r"\w\? :[^=\n]+= [^\n]*\) -> [^\n{]* raise\b", "a default argument of a function that raises"),
        Wording(r"\w\? :[^=\n]+= ", "a default argument"),
    ),
    "range-up": (Wording(r"\bin [^\n{]*?(\.\.<?=)", r"a `for` over an inclusive range (`\1`)", covers=("loop",)),),
    "range-down": (Wording(r"(>=?\.\.)", r"a `for` over a descending range (`\1`)", covers=("loop",)),),
    "regex": (Wording(r"\blexmatch\b", "`lexmatch`"), Wording(r"=~", "a regex match (`=~`)")),
    "derive": (Wording(r"derive\((\w+(?:, \w+)*)", r"`derive(\1)`"),),
    "jump": (Wording(r"\b(return|break|continue)\b", r"`\1`"),),
    "loop": (Wording(r"\bloop\b", "a `loop`"), Wording(r"\b(while|for)\b", r"a `\1` loop")),
    "wide-enum": (Wording("#valtype", "a `#valtype` enum of over 200 constructors", covers=("valtype-enum",)),),
    "or-pattern": (Wording(r"\A(?![\s\S]* \| )", "an `as` pattern"),),
    "error-handling": (Wording(r"\b(try[!?]|catch\b)", r"`\1`"), Wording(r"\braise\b", "`raise`")),
    "condition": (Wording(r"\A(?![\s\S]*\b(?:if|guard)\b)[\s\S]*?(&&|\|\|)", r"`\1`", Rank.CONTROL),),
    "field": (Wording(r"[)}]\.\d", "a field of a tuple literal", Rank.CONTROL),),
    "assignment": (
        Wording(r"\] [-+*/%]?= ", "an assignment to an element", covers=("index",)),
        Wording(r"\.\w+ [-+*/%]?= ", "an assignment to a field", covers=("field",)),
    ),
    "add-or-multiply": (Wording(r" ([-+*] -?\d+\.\d+)", r"`x \1`", Rank.CONTROL),),
    "trait-object": (Wording(r"\)\.\w+\(", "a method call on a trait object"),),
}
"""For a construct's code, the first of these that fits takes the place of its usual words."""

OTHER_FORMS = (
    Wording(r"\bFuncRef\[", "a `FuncRef`", Rank.EXOTIC, ("wasm-funcref",)),
    Wording(r"\b(proof_\w+|enumview)\b", r"`\1`", Rank.EXOTIC, ("assignment", "loop")),
    Wording(r"^(#(?!valtype|external|cfg|callsite|derive|inline)\w+)", r"the attribute `\1`", Rank.RARE),
    Wording(r"^[ \t]+(struct|enum) ", r"a local `\1`", Rank.EXOTIC),
    Wording(r"\bstruct (\w+) ?[({][^})]*\b\1\b", "a recursive struct", Rank.RARE, ("struct",)),
    Wording(r"\bstruct \w+\(\w", "a tuple struct", Rank.CONTROL, ("struct",)),
    Wording(r"^type \w+(?:\[.*\])? = ", "a type alias", Rank.RARE, ("assignment",)),
    Wording(r"^impl \w+ with ", "a trait's default method", Rank.RARE, ("trait", "assignment")),
    Wording(r"^impl\[", "a generic `impl`", Rank.RARE, ("trait",)),
    Wording(r"\braise Self\b", "a trait's method with `raise Self`", Rank.RARE, ("trait", "error-handling")),
    Wording(r"^suberror (\w+)[\s\S]*^impl Show for \1\b", "an error type's own `Show`", Rank.RARE, ("trait",)),
    Wording(r"[(,] ?mut \w+~", "a constructor's mutable field", Rank.RARE),
    Wording(r'\bfn .* = "\w+" "\w+"', "an imported function", Rank.EXOTIC),
    Wording(r"[\[,] ?bytes\(", "a `bytes` pattern", Rank.RARE, ("array-pattern",)),
    Wording(r"^const \w+ = re\"", "a `Regex` constant", Rank.RARE, ("constant", "a regular expression")),
    Wording(r'\bre"', "a regular expression", Rank.CONTROL),
    Wording(r"\bis \{\s*[-\d\"']", "a map pattern", Rank.RARE, ("map", "map-pattern", "pattern")),
    Wording(r"\bfn\[", "a generic function", Rank.CONTROL, ("function",)),
    Wording(r"^fn .*\) -> [^\n{]* raise \{", "a function that raises", Rank.CONTROL, ("function",)),
    Wording(r"^[ \t]+fn \w+\(.*\{$", "a local function", Rank.CONTROL, ("function",)),
    Wording(r"= [A-Z]\w*\((?:[^\n()]|\(\w*\))*[,{]", "a call of a constructor", Rank.COMMON, ("enum",)),
)
"""These are no constructs, since they do not tell bugs apart well enough, but a reader would want to hear of them."""

IMPLIED = {
    "valtype-struct": ("valtype", "struct"), "valtype-enum": ("valtype", "enum"), "wide-enum": ("enum",),
    "trait-object": ("trait",), "several-globals": ("global",), "foreign-escape": ("foreign-js",),
    "export-twice": ("exports",), "export-symbols": ("exports",), "aliased-option": ("a type alias",),
    "float-pattern": ("float",), "hex-float": ("float",), "wasm-float": ("float",), "negative-zero": ("float",),
    "bit-pattern": ("array-pattern",), "map-pattern": ("map",), "immediate-lambda": ("closure",),
    "letrec": ("closure",), "async": ("closure",), "regex": ("assignment", "a regular expression"),
    "regex-ignoring-case": ("regex",), "regex-inner-anchor": ("regex",), "regex-on-surrogates": ("regex",),
    "regex-surrogate-escape": ("regex",), "labelled-argument": ("a function that raises", "partial-application"),
}  # fmt: skip
"""For a construct's code, the codes and the words that go without saying beside it."""
