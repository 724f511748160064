"""`generation.focus`: the features that every program leans on."""

from collections.abc import Iterable

from worker.targets.moonbit.generators.focus import named_features
from worker.targets.moonbit.generators.swarm.features import FEATURES
from worker.targets.moonbit.ir.features import Feature

# Without these, a feature has nowhere to appear.
_NEEDS: dict[Feature, tuple[Feature, ...]] = {
    **dict.fromkeys(("range-patterns", "or-patterns", "match-guards", "wide-matches"), ("match",)),
    **dict.fromkeys(("generics", "labelled-arguments", "pipes", "inlining"), ("functions",)),
    **dict.fromkeys(("views", "spreads", "comprehensions", "for-in", "array-library", "iterators"), ("arrays",)),
    **dict.fromkeys(("operators", "derive"), ("structs",)),
    "array-patterns": ("match", "arrays"),
    "bit-patterns": ("match", "array-patterns", "bytes"),
    **dict.fromkeys(("trait-objects", "default-methods", "super-traits", "generic-impls"), ("traits",)),
    **dict.fromkeys(("packages", "aliases", "async"), ("functions",)),
    **dict.fromkeys(("error-types", "errdefer"), ("errors",)),
    **dict.fromkeys(("lexmatch", "lexscan", "regex", "json", "template-writing"), ("string",)),
    "bytes-interpolation": ("string", "bytes"),
    "iterator-literals": ("arrays",),
    "pattern-defaults": ("arrays", "option"),
    "loop-patterns": ("arrays", "tuples"),
    "mutable-payloads": ("enums",),
    "methods": ("functions", "structs"),
    "jumps": ("while", "for"),
    "interpolation": ("string",),
    "conversions": ("int64", "byte"),
    "rounding": ("double",),
    "formatting": ("string",),
    "string-library": ("string", "char", "views"),
    "higher-order": ("arrays", "option"),
    "raising-callbacks": ("errors", "arrays", "option"),
    "maps": ("arrays", "tuples", "option"),
    "cascades": ("arrays", "string", "char"),
    "extensible-enums": ("enums",),
    "constructors": ("functions", "structs", "enums"),
    "partial-application": ("functions", "closures"),
    "autofill": ("functions",),
    "optional-arguments": ("functions", "labelled-arguments", "option"),
    "error-polymorphism": ("functions", "errors"),
    "extend": ("traits", "structs"),
    "generic-methods": ("traits",),
    "error-type-patterns": ("errors", "error-types"),
    "nocancel": ("functions", "async", "defer"),
    "suspension": ("async",),
    "async-closures": ("async", "closures"),
    "re-exports": ("functions", "packages"),
    **dict.fromkeys(("derive-default", "derive-hash", "derive-json"), ("derive", "structs", "enums")),
    "constant-expressions": ("globals",),
    "signed-zeros": ("double",),
    "wide-valtypes": ("valtype",),
    "rich-comprehensions": ("comprehensions", "arrays", "fixed-arrays", "for-in"),
    "loop-accumulators": ("arrays", "for-in"),
    "guard-jumps": ("match", "match-guards", "jumps", "for"),
}


def features_in_focus(focus: Iterable[str]) -> frozenset[Feature]:
    named = named_features(focus)
    own = [feature for feature in FEATURES if feature in named]
    return frozenset((*own, *(needed for feature in own for needed in _NEEDS.get(feature, ()))))


def forms_of(focus: Iterable[str]) -> list[Feature]:
    """Return the features that are rarer forms of a focus, such as a jump out of a guard. Its bugs are often there."""
    named = named_features(focus)
    return [feature for feature, needed in _NEEDS.items() if named.intersection(needed) and feature not in named]
