"""Decide when two failures count as one bug. Two bugs merged is worse than one bug listed twice."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from broker.model.records import Signature, sha256
from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.constructs import Category, Construct, call, form, of_category, owners
from worker.targets.moonbit.identity.failures import (
    BARE_EXCEPTION,
    backends_of,
    family_of,
    functions_with_its_code,
    is_misbehaviour,
    is_outside_contract,
    makeup_of,
)
from worker.targets.moonbit.identity.messages import LOST_EFFECT, REORDERED_EFFECTS, is_syntax_error, names_its_bug

_FORM_OF_OWNER = {
    **dict.fromkeys(("Double", "Float", "@double", "@float"), "float"),
    "BigInt": "bigint", "String": "text", "Bytes": "bytes",
}  # fmt: skip
_FORM_OF_ASPECT = {
    're"…" (ignoring case)': form("regex-ignoring-case"),
    're"…" (surrogate pairs)': form("regex-on-surrogates"),
}
"""`library` also tests the compiler's own regular expressions, whose faults other sources know by these constructs."""
_AFTER_THE_OWNER = re.compile(r"::|\.(?=\w+$)")
_DROPPING_A_VALUE = frozenset(
    map(Construct.from_code, ("unused-value", "field", "index", "call:length", "array-pattern", "loop", "trait"))
)
"""Once it is optimised, each of these can leave a value unused. Backends that then lose its effect have one bug."""
_NUMBER = re.compile(r"\d+")
_ASSERTION = re.compile(r'(?:\w+: )?Assert_failure\("(?P<file>[^"]+)", (?P<line>\d+)')
_NEIGHBOURING_LINES = 10
_START_OF_A_SYNTAX_ERROR = re.compile(r"SyntaxError: (Unexpected|\S+ \S+)")
"""All that is unexpected is one complaint. `Invalid` starts many, so the next word counts too."""


def finding_id(signature: Signature) -> str:
    return sha256("\n".join((*_symptom(signature), *signature.essence)))[:10]


def explains(known: Signature, seen: Signature, unrun: Collection[str] = ()) -> bool:
    """Return whether a reduced bug accounts for an unreduced failure: it fails alike, and has all the same parts.

    `unrun` are the configurations on which that program did not run to its end. Another bug may have been first there.
    """
    if _tests_the_library(known) or _tests_the_library(seen):
        return _test_the_same_code(known, seen) and is_outside_contract(known) == is_outside_contract(seen)
    hidden = set(unrun).difference(seen.configurations)
    expected = tuple(name for name in known.configurations if name not in hidden)
    fails_alike = (known.kind, known.message) == (seen.kind, seen.message)
    fails_in_the_same_places = not is_misbehaviour(known) or expected == seen.configurations
    has_the_same_parts = is_syntax_error(known) or makeup_of(known).constructs <= makeup_of(seen).constructs
    return fails_alike and fails_in_the_same_places and has_the_same_parts


def as_found_in(original: Signature, reduced: Signature) -> Signature:
    """Drop the scaffolding that the reducer brought in, so that a bug explains the failure that it came from."""
    if not original.constructs:
        return reduced
    needed = makeup_of(original).constructs | makeup_of(reduced).essence
    in_order = map(Construct.from_code, reduced.constructs)
    return replace(
        reduced, constructs=tuple(each.code for each in in_order if each in needed or not each.is_scaffolding)
    )


def is_same_bug(one: Signature, other: Signature) -> bool:
    """Return whether two reduced programs show the same bug."""
    if _tests_the_library(one) or _tests_the_library(other):
        return _blame_one_function(one, other) and is_outside_contract(one) == is_outside_contract(other)
    if is_syntax_error(one) and is_syntax_error(other) and one.message != other.message:
        return _are_one_syntax_error(one, other)
    if _symptom(one) == _symptom(other):
        return _have_one_cause(one, other)
    return (
        _share_a_rare_cause(one, other)
        or _are_one_wrong_order(one, other)
        or _are_one_wrong_order(other, one)
        or _are_one_type_mismatch(one, other)
        or _fail_neighbouring_assertions(one, other)
    )


def is_same_failure(then: Signature, now: Signature) -> bool:
    """Return whether one program fails alike on two compilers, though line numbers in their source may differ."""
    if not _fail_together(then, now) and not names_its_bug(then):
        return False
    if is_misbehaviour(then) and is_misbehaviour(now):
        return True
    return (then.kind, _NUMBER.sub("", then.message)) == (now.kind, _NUMBER.sub("", now.message))


def _symptom(signature: Signature) -> tuple[str, ...]:
    """Return how and where it fails, as far as that goes into a finding's id."""
    if _tests_the_library(signature):
        return (signature.kind,) if is_outside_contract(signature) else ()
    if not signature.essence:
        return (signature.kind, signature.message, *(() if signature.message else signature.configurations))
    return (family_of(signature).code, *sorted(backends_of(signature)))


def _fail_together(one: Signature, other: Signature) -> bool:
    return not set(one.configurations).isdisjoint(other.configurations)


def _are_one_syntax_error(one: Signature, other: Signature) -> bool:
    """Compare only how the messages start, since a parser may give up well after the fault."""
    shared = makeup_of(one).constructs & makeup_of(other).constructs
    start_alike = _START_OF_A_SYNTAX_ERROR.findall(one.message) == _START_OF_A_SYNTAX_ERROR.findall(other.message)
    return start_alike and any(each.rank > Rank.SCAFFOLDING for each in shared)


def _have_one_cause(one: Signature, other: Signature) -> bool:
    """Return whether two programs that fail alike have the same key constructs, or nearly."""
    smaller, larger = sorted((makeup_of(one).essence, makeup_of(other).essence), key=len)
    only_drop_values = smaller | larger <= _DROPPING_A_VALUE
    if smaller == larger or (one.message == LOST_EFFECT and (smaller & larger or only_drop_values)):
        return True
    if family_of(one) == BARE_EXCEPTION and not _rare(smaller):
        # A general message and a part of some ordinary constructs would fit many bugs.
        return False
    # One may have kept a telling construct only to hold the other's.
    needs_only_more_constructs = bool(smaller) and smaller < larger
    have_the_same_owners = owners(smaller) == owners(larger)
    return _fail_together(one, other) and needs_only_more_constructs and have_the_same_owners


def _share_a_rare_cause(one: Signature, other: Signature) -> bool:
    """Return whether a rare construct joins two failures that differ in their backends, or in how they end."""
    essence = makeup_of(one).essence
    is_rare_and_shared = essence == makeup_of(other).essence and bool(_rare(essence))
    if not (is_rare_and_shared and _fail_together(one, other)):
        return False
    return family_of(one) == family_of(other) or _are_one_miscompilation(one, other)


def _rare(constructs: Collection[Construct]) -> set[Construct]:
    return {each for each in constructs if each.rank >= Rank.RARE}


def _are_one_wrong_order(of_effects: Signature, of_a_value: Signature) -> bool:
    """Return whether one wrong order explains both. It changes a value if one operand assigns what another reads."""
    if of_effects.message != REORDERED_EFFECTS or not is_misbehaviour(of_a_value):
        return False
    # With no more than this, nothing says what has the operands.
    operation = makeup_of(of_effects).essence - {form("unused-value")}
    assigns_in_that_operation = operation | {form("assignment")} <= makeup_of(of_a_value).constructs
    # A value that is also wrong on a backend which keeps the order has another cause.
    is_wrong_only_there = _fail_together(of_effects, of_a_value) and backends_of(of_a_value) <= backends_of(of_effects)
    return bool(operation) and assigns_in_that_operation and is_wrong_only_there


def _are_one_type_mismatch(one: Signature, other: Signature) -> bool:
    """Return whether wasm refuses the same several constructs. Its words then differ only by the types in them."""
    are_mismatches = all(each.message.startswith("type mismatch") for each in (one, other))
    return are_mismatches and len(one.essence) > 1 and one.essence == other.essence


def _fail_neighbouring_assertions(one: Signature, other: Signature) -> bool:
    """Return whether the compiler fails two assertions that are so close that they guard one piece of code."""
    first, second = (_ASSERTION.match(each.message) for each in (one, other))
    if not (first and second):
        return False
    return first["file"] == second["file"] and abs(int(first["line"]) - int(second["line"])) <= _NEIGHBOURING_LINES


def _are_one_miscompilation(one: Signature, other: Signature) -> bool:
    """Return whether both could be one wrong type, which wasm refuses in one program and miscomputes in the next."""
    are_miscompiled = all(is_misbehaviour(each) or each.kind == "invalid-artifact" for each in (one, other))
    need_the_same_rarities = _rare(makeup_of(one).constructs) == _rare(makeup_of(other).constructs)
    return are_miscompiled and need_the_same_rarities and one.configurations == other.configurations


def _tests_the_library(signature: Signature) -> bool:
    return bool(makeup_of(signature).tested_functions)


def _test_the_same_code(one: Signature, other: Signature) -> bool:
    return not functions_with_its_code(one).isdisjoint(functions_with_its_code(other))


def _blame_one_function(one: Signature, other: Signature) -> bool:
    """Return whether one function is at fault in both. At another width, it must fail in the same way."""
    if _test_the_same_code(one, other) or _tests_a_form_of(one, other) or _tests_a_form_of(other, one):
        return True
    if backends_of(one).isdisjoint(backends_of(other)):
        return False
    if _tests_the_library(one) and _tests_the_library(other):
        return one.kind == other.kind and bool(_calls_at_fault(one) & _calls_at_fault(other))
    tester, caller = (one, other) if _tests_the_library(one) else (other, one)
    # A program from another source shows a function's broken law by calling that function.
    tested = {_owner_and_call(name.removesuffix("_law")) for name in functions_with_its_code(tester)}
    return bool(tested & _calls_at_fault(caller))


def _tests_a_form_of(tester: Signature, other: Signature) -> bool:
    forms = {_FORM_OF_ASPECT.get(name) for name in makeup_of(tester).tested_functions}
    return is_misbehaviour(other) and not forms.isdisjoint(makeup_of(other).essence)


def _calls_at_fault(signature: Signature) -> set[tuple[Construct, Construct]]:
    """Return each call with its owner, so that `library` and `swarm` can meet the same faulty function."""
    makeup = makeup_of(signature)
    if makeup.functions_with_its_code:
        return set(map(_owner_and_call, makeup.functions_with_its_code))
    calls = of_category(Category.CALL, makeup.essence) if is_misbehaviour(signature) else set()
    return {(owner, each) for owner in owners(makeup.essence) for each in calls}


def _owner_and_call(function: str) -> tuple[Construct, Construct]:
    """Read a name such as `BigInt::to_int16` or `@math.cosh`."""
    parts = _AFTER_THE_OWNER.split(function)
    return Construct.from_code(_FORM_OF_OWNER.get(parts[0], parts[0])), call(parts[-1])
