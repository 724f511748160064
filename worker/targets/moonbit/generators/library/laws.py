"""Operators and laws, each as a function that the library might have had."""

import re
from collections.abc import Iterator

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.library.language_forms import language_forms
from worker.targets.moonbit.generators.library.readers import reading_laws
from worker.targets.moonbit.generators.library.signatures import Signatures
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import (
    BIGINT,
    BOOL,
    BYTES,
    CHAR,
    DOUBLE,
    INT,
    INT64,
    SCALARS,
    STRING,
    STRING_VIEW,
    UINT,
    UINT64,
    Type,
    of,
)
from worker.targets.moonbit.semantics.models import OPERATOR_NAMES
from worker.targets.moonbit.semantics.models.command_lines import COMMAND
from worker.targets.moonbit.semantics.models.shapes import TEXTS, family, is_unordered

_OPERATOR_OF_TRAIT = {
    "Add": "+", "Sub": "-", "Mul": "*", "Div": "/", "Mod": "%", "BitAnd": "&", "BitOr": "|", "BitXOr": "^",
    "Shl": "<<", "Shr": ">>",
}  # fmt: skip
_JSON = Type("Json")
_ROUND_TRIP = "_round_trip"
LAW_SUFFIXES = (_ROUND_TRIP, "_law")
"""A function whose name ends so must always give `true`."""
_CALLED = re.compile(r"(?:@[\w/]+\.(?:\w+::)?|BigInt::)\w+(?=\()")
_PARSERS = {INT: "int", UINT: "uint", INT64: "int64", UINT64: "uint64", DOUBLE: "double", BOOL: "bool"}
_READ_BACK = (
    *((type_, "text", f"@string.parse_{name}({{0}}.to_string())") for type_, name in _PARSERS.items()),
    (BIGINT, "text", "BigInt::from_string({0}.to_string())"),
    (BIGINT, "hex", "BigInt::from_string({0}.to_string(radix=16), radix=16)"),
    (STRING, "utf8", "@encoding/utf8.decode(@encoding/utf8.encode({0}))"),
    (STRING, "utf16", "@encoding/utf16.decode(@encoding/utf16.encode({0}))"),
    (BYTES, "base64", "@encoding/base64.decode(@encoding/base64.encode({0}))"),
    (BYTES, "hex", "@encoding/hex.decode(@encoding/hex.encode({0}))"),
    (_JSON, "text", "@json.parse({0}.stringify())"),
    (_JSON, "indented", "@json.parse({0}.stringify(indent=2, escape_slash=true))"),
)

_EDIT_SCRIPTS = {
    "myers": "@diff.Diff::Diff(old={0}, new={1}).edits()",
    "patience": "@diff.Diff::Diff(old={0}, new={1}, algorithm=Patience).edits()",
    "cutoff": "@diff.Diff::Diff(old={0}, new={1}, cutoff=1).edits()",
    "levenshtein": "@diff.levenshtein_edits(old={0}, new={1})",
}
# What a script keeps of the old sequence, with what it inserts, must be the new one.
_APPLIED = (
    "{{ let made : Array[Int] = []; for edit in SCRIPT {{ match edit {{ "
    "Equal(old_index~, len~, ..) => for k in 0..<len {{ made.push({0}[old_index + k]) }}; "
    "Insert(new_index~, new_len~, ..) => for k in 0..<new_len {{ made.push({1}[new_index + k]) }}; "
    "Delete(..) => ()REPLACE }} }}; made[:] == {1} }}"
)
_REPLACED = "; Replace(new_index~, len~, ..) => for k in 0..<len {{ made.push({1}[new_index + k]) }}"

_RANDOM = "@random.Rand::chacha8()"
_SEQUENCES = {"old": of("ArrayView", INT), "new": of("ArrayView", INT)}
_BELOW_A_LIMIT = {"int": INT, "uint": UINT, "int64": INT64, "uint64": UINT64}
_WRITTEN_OUT: tuple[tuple[str, dict[str, Type], Type, str], ...] = (
    (
        "@json.parse (numbers)", {"input": STRING_VIEW}, DOUBLE,
        "match (try! @json.parse({0})) {{ Number(n, ..) => n; _ => panic() }}",
    ),
    (
        "@json.parse_error_law", {"input": STRING}, BOOL,
        "try {{ ignore(@json.parse({0})); true }} catch {{ InvalidChar(_, c) => {0}.contains_char(c); _ => true }}",
    ),
    (
        "@math.is_probable_prime (with a fixed seed)", {"number": BIGINT}, BOOL,
        f"@math.is_probable_prime({{0}}, {_RANDOM}, iters=12)",
    ),
    (
        "@math.probable_prime_law", {"bits": INT}, BOOL,
        f"{{0}} < 2 || {{0}} > 64 || @math.probable_prime({{0}}, {_RANDOM}).bit_length() == {{0}}",
    ),
    (
        "@diff.Diff::group_law", _SEQUENCES | {"context": INT}, BOOL,
        # Each hunk holds a change.
        "{2} < 0 || @diff.Diff(old={0}, new={1}).group(context={2}).all(h => !h.edits().all(e => e is Equal(..)))",
    ),
    *(
        (
            f"@random.Rand::{name}_law", {"limit": type_}, BOOL,
            f"{{0}} <= 0 || {{{{ let x = {_RANDOM}.{name}(limit={{0}}); x >= 0 && x < {{0}} }}}}",
        )
        for name, type_ in _BELOW_A_LIMIT.items()
    ),
    (
        "@quickcheck.int_range_law", {"lower": INT, "upper": INT}, BOOL,
        "{0} >= {1} || @quickcheck.int_range({0}, {1}).samples().all(x => {0} <= x && x < {1})",
    ),
    (
        "@quickcheck.char_range_law", {"lower": CHAR, "upper": CHAR}, BOOL,
        "{0} > {1} || @quickcheck.char_range({0}, {1}).samples().all(x => {0} <= x && x <= {1})",
    ),
)  # fmt: skip
"""Laws, and calls whose answers need some code to show. Each has its name, parameters, result and template."""

_READ_FROM_MATCHES = {
    "flags": ('flags.get("v")', of("Option", BOOL)),
    "counts": ('flag_counts.get_or_default("v", 0)', INT),
    "options": ('values.get_or_default("o", [])', of("Array", STRING)),
    "positionals": ('values.get_or_default("p", [])', of("Array", STRING)),
}
_SAME_BOTH_WAYS = (
    "{0}.length() < 2 || {{ let v = {0}.view(start_offset=1, end_offset={0}.length() - 1); "
    "v.rev_iter().to_array().rev() == v.iter().to_array() }}"
)


def operators_and_laws(signatures: Signatures) -> Iterator[LibraryFunction]:
    """Yield those that call nothing but what this library has, and that may be called."""
    for each in _every(signatures):
        called = _CALLED.findall(str(each.template).replace("@diff.Diff(", "@diff.Diff::Diff("))
        if all(name in signatures.functions or "Shrink::" in name for name in called):
            yield each


def _every(signatures: Signatures) -> Iterator[LibraryFunction]:
    traits: dict[str, dict[str, Type]] = {}
    for trait, type_ in sorted(signatures.implementations, key=str):
        traits.setdefault(type_.name, {})[trait] = type_
    for own in traits.values():
        for trait, type_ in own.items():
            if type_.name not in ("Tuple", "Unit"):
                yield from _of_trait(trait, type_, set(own))
    for type_, name, back in _READ_BACK:
        yield _function(type_, name + _ROUND_TRIP, f"{back} == {{0}}", [type_], BOOL, raises=type_ != BIGINT)
    for name, script in _EDIT_SCRIPTS.items():
        template = _APPLIED.replace("SCRIPT", script).replace("REPLACE", _REPLACED * (name == "levenshtein"))
        yield _function(Type("@diff.Diff"), f"{name}_law", template, [of("ArrayView", INT)] * 2, BOOL)
    for name, types, result, template in _WRITTEN_OUT:
        yield LibraryFunction(name, tuple(LibraryParameter(*each) for each in types.items()), result, template=template)
    # Where `exact_view` checks the ends of a view, `view` is documented to allow half of a surrogate pair there.
    if "String::exact_view" in signatures.functions:
        yield _function(STRING_VIEW, "rev_iter_law", _SAME_BOTH_WAYS, [STRING], BOOL)
    yield from _command_lines(signatures)
    yield from reading_laws(signatures)
    yield from language_forms(signatures)


def _command_lines(signatures: Signatures) -> Iterator[LibraryFunction]:
    """Yield a call of `parse` for each part of its answer. Given its words, it reads nothing from the machine."""
    if "@argparse.Command::Command" in signatures.functions:
        parameters = (LibraryParameter("command", COMMAND), LibraryParameter("argv", of("Array", STRING)))
        for name, (reading, result) in _READ_FROM_MATCHES.items():
            template = f"{{0}}.parse(argv={{1}}).{reading}"
            yield LibraryFunction(f"@argparse.parse ({name})", parameters, result, raises=True, template=template)


def _of_trait(trait: str, type_: Type, others: set[str]) -> Iterator[LibraryFunction]:
    both = [type_, type_]
    if trait == "Add" and family(type_) == "set":
        yield _function(type_, "plus", "{0} + {1}", both, type_)  # Its `add` is for one element.
    elif symbol := _OPERATOR_OF_TRAIT.get(trait):
        operands = [type_, INT] if trait in ("Shl", "Shr") else both
        yield _function(type_, OPERATOR_NAMES[symbol], f"{{0}} {symbol} {{1}}", operands, type_)
    elif trait == "Neg":
        yield _function(type_, "neg", "-{0}", [type_], type_)
    elif trait == "Eq":
        yield _function(type_, "equal", "{0} == {1}", both, BOOL)
    elif trait == "Compare":
        yield _function(type_, "compare", "({0} < {1}, {0} <= {1}, {0} > {1})", both, of("Tuple", BOOL, BOOL, BOOL))
    elif trait == "Hash" and "Eq" in others:
        yield _function(type_, "hash", "Hash::hash({0}) == Hash::hash({1})", both, BOOL)
    elif (
        trait == "Show"
        and (family(type_) or type_.name in TEXTS)
        and not is_unordered(type_)
        and "Buffer" not in type_.name
    ):
        yield _function(type_, "output", "Show::to_string({0})", [type_], STRING)
    elif trait == "Shrink" and "Eq" in others:
        # Each candidate must be simpler than the value, so none may equal it.
        candidates = "@quickcheck/shrink.Shrink::shrink({0}).take(50)"
        yield _function(type_, "shrink_law", f"{candidates}.all(other => other != {{0}})", [type_], BOOL)
    elif trait == "ToJson" and type_ in SCALARS:
        yield _function(type_, "json_text_law", "@json.valid(ToJson::to_json({0}).stringify())", [type_], BOOL)
    elif trait == "FromJson" and {"ToJson", "Eq"} <= others and len(type_.args) < 2:
        back = f"(@json.from_json(ToJson::to_json({{0}})) : {spelled(of(type_.name, *[INT] * len(type_.args)))})"
        yield _function(
            type_, f"json{_ROUND_TRIP}", f"{back} == {{0}}", [of(type_.name, *[INT] * len(type_.args))], BOOL, True
        )


def _function(
    owner: Type, name: str, template: str, types: list[Type], result: Type, raises: bool = False
) -> LibraryFunction:
    parameters = tuple(LibraryParameter("self" if at == 0 else "other", each) for at, each in enumerate(types))
    wraps = frozenset(word for word in ("to_string", "from_string", "stringify") if word in template)
    wraps |= {"concat", "append", "union"} if name in ("add", "plus") and family(owner) else set()
    # A hash, an order and a round trip through JSON all lean on what is equal.
    wraps |= {"equal"} if name in ("hash", "compare") or name.endswith(_ROUND_TRIP) else set()
    return LibraryFunction(f"{owner.name}::{name}", parameters, result, raises, wraps=wraps, template=template)
