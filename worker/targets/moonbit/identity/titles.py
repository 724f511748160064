"""Say where, with what, and what is wrong, as the first line of a bug report would. No id depends on these words."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from broker.model.records import FindingKind, Result, ResultStatus, Signature
from broker.model.settings import NAMED_CONFIGURATIONS, TARGETS, Configuration, backend_of
from worker.pipeline.messages import WASM_OFFSET, normalise
from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.constructs import Category, Construct, form, most_telling
from worker.targets.moonbit.identity.detection import constructs_in
from worker.targets.moonbit.identity.failures import makeup_of
from worker.targets.moonbit.identity.memory import LEAK
from worker.targets.moonbit.identity.messages import (
    DISAGREEMENT,
    LOST_EFFECT,
    REORDERED_EFFECTS,
    is_before_linking,
    leaves_a_value,
)

_MOST_CONSTRUCTS = 3
_STATUSES: dict[FindingKind, tuple[ResultStatus, ...]] = {
    "compiler-crash": ("compiler-crash",),
    "invalid-artifact": ("invalid-artifact",),
    "rejected-valid-program": ("rejected",),
    "runtime-crash": ("runtime-crash",),
    "hang": ("hang", "timed-out"),
    "memory-fault": ("valid",),
    "wrong-output": ("valid", "malformed-output", "output-limit"),
}

WORDS = {
    LOST_EFFECT: "loses a side effect", REORDERED_EFFECTS: "reorders side effects",
    "valtype": "a `#valtype`", "valtype-struct": "a `#valtype` struct", "valtype-enum": "a `#valtype` enum",
    "async": "`async` code", "regex": "a regular expression",
    "lexscan": "`lexscan`", "labelled-block": "a labelled block", "errdefer": "`errdefer`",
    "iterator-literal": "an iterator literal", "template-writing": "`<+`", "pattern-default": "a pattern's default",
    "regex-ignoring-case": "a regular expression that ignores case", "float-pattern": "a floating-point pattern",
    "regex-inner-anchor": "a `$` inside a regular expression",
    "regex-on-surrogates": "a regular expression on a surrogate pair",
    "several-globals": "a global that needs another",
    "text": "a string", "bytes": "bytes",
    "trait-object": "a trait object", "labelled-argument": "a labelled argument",
    "pipe-into-constructor": "a pipe into a constructor", "narrow-readonly-array": "a `ReadOnlyArray` of a narrow type",
    "reserved-name": "a name that a backend uses", "non-ascii-name": "a name that is not ASCII",
    "range-up": "a range that counts up", "range-down": "a range that counts down", "defer": "`defer`",
    "comprehension": "a comprehension", "spread": "a spread", "view": "a view", "cascade": "a cascade", "map": "a map",
    "immediate-lambda": "a lambda that is called at once", "derive": "a derived trait", "constant": "a constant",
    "global": "a global", "trait": "a trait", "string-interpolation": "interpolation", "assignment": "an assignment",
    "loop": "a loop", "jump": "a jump", "error-handling": "error handling", "pattern-guard": "a pattern's guard",
    "closure": "a closure", "condition": "a condition", "field": "a field", "index": "indexing",
    "compare": "a comparison", "add-or-multiply": "arithmetic", "divide": "a division", "bitwise": "a bit operation",
    "negate": "a negation", "bigint": "a BigInt", "float": "a floating-point number", "panic": "a branch that panics",
    "function": "a function", "struct": "a struct", "enum": "an enum", "pattern": "a pattern",
    "bit-pattern": "a bit pattern", "map-pattern": "a map pattern", "array-pattern": "an array pattern",
    "range-pattern": "a range pattern", "or-pattern": "an `|` or `as` pattern", "unused-value": "an unused value",
    "letrec": "`letrec`", "foreign-js": "a foreign function", "inline-wasm": "inline WebAssembly",
    "external-type": "an `#external` type", "foreign-escape": "an escape in foreign code",
    "wasm-float": "a floating-point constant", "wasm-null": "a null reference", "wasm-funcref": "a `funcref`",
    "js-strings": "`use-js-builtin-string`", "exports": "the option `exports`",
    "export-twice": "two names for one export", "export-symbols": "an exported name that is no identifier",
    "suspension": "a suspended task", "int16-pattern": "a pattern on an `Int16`", "negative-zero": "`-0.0`",
    "extensible-enum": "an extensible enum", "constructor": "a custom constructor", "autofill": "autofill",
    "partial-application": "a partial application", "forwarded-argument": "`label?=`", "extend": "`extend`",
    "error-polymorphism": "`raise?`", "generic-method": "a trait's generic method", "re-export": "`pub using`",
    "error-type-pattern": "the pattern `Type::_`",
    "hex-float": "a hexadecimal floating-point literal", "aliased-option": "an alias of an option",
    "negative-binary-or-octal": "a negative binary or octal literal", "wide-enum": "an enum of very many constructors",
    "high-octal-escape": "an octal escape above 127",
    "regex-surrogate-escape": "an escaped surrogate in a regular expression",
    "call:to_int": "a conversion to an integer", "call:from_int": "a conversion from an integer",
}  # fmt: skip


def title(
    signatures: Sequence[Signature], results: Sequence[Result], planned: Iterable[str] = (), text: str = ""
) -> str:
    """Return a title such as "js: the name `undefined` crashes at run time: TypeError"."""
    own = signatures[0]
    where = places(_showing(signatures, results), {*planned, *(result.configuration for result in results)})
    first, *others = [*map(_words, _causes(own, text)[:_MOST_CONSTRUCTS])] or ["a program"]
    cause = f"{first} with {_listed(others)}" if others else first
    if own.kind == "outside-contract":
        effect = "backends disagree" if own.message == DISAGREEMENT else f"misbehaves on {where}"
        return f"{cause} is called outside its contract, and {effect}"
    if own.message == DISAGREEMENT:
        trapped = {result.configuration for result in results if result.status == "runtime-crash"}
        if trapped and len({result.stdout for result in results if result.status == "valid"}) == 1:
            return f"{places(trapped, set())}: {cause} traps, where other backends give a result"
        return f"backends disagree on {cause}"
    return f"{where}: {cause} {_effect(own, results)}"


def _causes(own: Signature, text: str) -> list[Construct]:
    """Return the constructs that the title may name, the most telling first."""
    if not own.essence:
        return _causes_in_text(own, text)
    makeup = makeup_of(own)
    key = sorted(map(Construct.from_code, own.essence), key=attrgetter("rank"), reverse=True)
    rare = {each for each in most_telling(makeup.constructs) if each.rank >= Rank.RARE}
    return [*key, *sorted(rare - makeup.essence, key=attrgetter("code"))]


def _causes_in_text(own: Signature, text: str) -> list[Construct]:
    """Return what sets off a bug whose message names it, and whose signature so has no key constructs."""
    found = constructs_in(text)
    if is_before_linking(own):
        # The program may be ill typed, and then a name that is left in it is seldom the cause.
        found = {each for each in found if each.category is not Category.CALL} - {form("non-ascii-name")}
    return sorted((each for each in most_telling(found) if each.rank > Rank.SCAFFOLDING), key=attrgetter("code"))


def _showing(signatures: Sequence[Signature], results: Sequence[Result]) -> set[str]:
    """Return the configurations of which the title is true. One bug may trap here, and print a wrong value there."""
    failing = {name for signature in signatures for name in signature.configurations}
    statuses = _STATUSES.get(signatures[0].kind, ())
    alike = {result.configuration for result in results if result.status in statuses or result.tests}
    return (failing & alike) or failing


def places(failing: set[str], planned: set[str]) -> str:
    """Name the failing configurations briefly, as in `wasm-gc and js-release`.

    It says "every backend" only if every backend was tried, native too.
    """
    has_every_backend = {Configuration.named(name).target for name in planned} == set(TARGETS)
    if has_every_backend and failing == planned:
        return "every backend"
    for mode in ("debug", "release"):
        if len(failing) > 1 and failing == {name for name in planned if name.endswith(mode)}:
            targets = dict.fromkeys(backend_of(name) for name in NAMED_CONFIGURATIONS if name in failing)
            return f"{mode} builds of {_listed(list(targets))}"
    names = []
    for target in dict.fromkeys(backend_of(name) for name in NAMED_CONFIGURATIONS):
        own = sorted(failing & {f"{target}-debug", f"{target}-release"})
        names += [target] if len(own) == 2 else own
    return _listed(names)


def _effect(own: Signature, results: Sequence[Result]) -> str:
    """Say what goes wrong."""
    failed = [result for result in results if result.configuration in own.configurations]
    # The tool's own words, since the signature's have lost their names and types.
    told = (result.diagnosis.message for result in failed if result.diagnosis)
    message = WASM_OFFSET.sub("", next((text for text in told if normalise(text) == own.message), own.message))
    message = message.replace("NUMBER_TYPE, found NUMBER_TYPE", "one type of number, found another")
    message = message.replace("NUMBER_TYPE", "a number")
    match own.kind:
        case "compiler-crash":
            return f"crashes the compiler: {message}"
        case "invalid-artifact" if leaves_a_value(own) and form("unused-value") in makeup_of(own).essence:
            return "is left on the stack"
        case "invalid-artifact":
            return f"compiles to invalid code: {message}"
        case "rejected-valid-program":
            return f"is valid but rejected: {message}"
        case "runtime-crash":
            return f"crashes at run time: {message}"
        case "memory-fault":
            return "leaks memory" if own.message == LEAK else "frees a value that is still in use"
        case "hang":
            return "makes the compiler hang" if own.message == "build" else "never ends"
        case "wrong-output" if own.message:
            return WORDS.get(own.message, f"gives a wrong result: {own.message}")
        case _:
            return "prints without end" if any(r.status == "output-limit" for r in failed) else "gives a wrong result"


def _words(construct: Construct) -> str:
    if construct.category is Category.RESERVED_NAME:
        return f"the name `{construct.name}`"
    if construct.category is Category.FUNCTION and " (" in construct.name:
        function, _, aspect = construct.name.partition(" ")
        return f"`{function}` {aspect}"
    is_function = construct.category in (Category.CALL, Category.FUNCTION)
    return WORDS.get(construct.code, f"`{construct.name if is_function else construct.code}`")


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
