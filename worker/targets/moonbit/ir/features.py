"""The names of the parts of the language that a generator can leave out. `core` is always on."""

from typing import Literal

Feature = Literal[
    "core", "uint", "int64", "uint64", "int16", "uint16", "byte", "char", "float", "double", "string", "bytes",
    "bigint", "unit", "tuples", "structs", "tuple-structs", "enums", "valtype", "option", "result", "ref", "arrays",
    "fixed-arrays", "readonly-arrays", "views", "spreads", "comprehensions", "generics", "traits", "trait-objects",
    "operators", "derive", "match", "range-patterns", "or-patterns", "array-patterns", "bit-patterns", "match-guards",
    "is", "guard", "while", "for", "for-in", "range-loops", "loop", "jumps", "errors", "defer", "functions", "closures",
    "local-functions", "recursion", "methods", "labelled-arguments", "pipes", "globals", "assignment", "effects",
    "dropped-values", "opaque-values", "shadowing", "awkward-names", "interpolation", "division", "bits", "conversions",
    "rounding", "formatting", "string-library", "array-library", "higher-order", "raising-callbacks", "iterators",
    "maps", "cascades", "panics", "wide-matches", "inlining", "library-tables", "packages", "async",
    "default-methods", "super-traits", "generic-impls", "error-types", "errdefer", "aliases", "mutable-payloads",
    "lexmatch", "regex", "json", "giants", "labelled-blocks", "lexscan", "iterator-literals", "pattern-defaults",
    "loop-patterns", "template-writing", "bytes-interpolation", "extensible-enums", "constructors",
    "partial-application", "autofill", "optional-arguments", "error-polymorphism", "extend", "nocancel",
    "generic-methods", "error-type-patterns", "suspension", "async-closures", "re-exports", "derive-default",
    "derive-hash", "derive-json", "signed-zeros", "wide-valtypes", "constant-expressions", "rich-comprehensions",
    "loop-accumulators", "guard-jumps",
]  # fmt: skip
