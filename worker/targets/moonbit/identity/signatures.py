"""Give a failure's bare signature the constructs of the program that shows it."""

from collections.abc import Sequence

from msgspec.structs import replace

from broker.model.records import Result, Signature
from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.constructs import (
    Category,
    Construct,
    call,
    codes_of,
    form,
    most_telling,
    of_category,
    owners,
)
from worker.targets.moonbit.identity.detection import constructs
from worker.targets.moonbit.identity.failures import family_of, is_misbehaviour, makeup_of
from worker.targets.moonbit.identity.messages import (
    DISAGREEMENT,
    INJECTED,
    LOST_EFFECT,
    REORDERED_EFFECTS,
    is_syntax_error,
    leaves_a_value,
    manner,
    names_its_bug,
)

_UNUSED_VALUE = form("unused-value")
_DISCARDING = {_UNUSED_VALUE, form("field"), form("index"), call("length")}


def with_constructs_of(signature: Signature, text: str) -> Signature:
    """Return the signature of a failure that is not reduced: all its program's constructs, and no key ones."""
    return replace(signature, constructs=constructs(text)) if _needs_constructs(signature) else signature


def same_code_as(name: str) -> str:
    """Return how a program's `subjects` name a function that has the same code as the one under test."""
    return Construct(Category.SAME_CODE, name).code


def of_function(bare: Signature, subjects: Sequence[str]) -> Signature:
    """Blame the library functions that the program tests. All that goes wrong when one of them runs is one bug."""
    if not _needs_constructs(bare):
        return bare
    same_code = [name for name in subjects if Construct.from_code(name).category is Category.SAME_CODE]
    tested = tuple(Construct(Category.FUNCTION, name).code for name in subjects if name not in same_code)
    return replace(bare, constructs=(*tested, *same_code), essence=tested)


def identify(shown: Sequence[Signature], text: str, expected: str | None, results: Sequence[Result]) -> list[Signature]:
    """Return a reduced program's own signature, for the first of `shown`, and then its other ways to fail."""
    found = constructs(text)

    def identified(bare: Signature) -> Signature:
        if not _needs_constructs(bare):
            return replace(bare, constructs=found) if is_syntax_error(bare) else bare
        failing = {name for other in shown if family_of(other) == family_of(bare) for name in other.configurations}
        failing.update(bare.configurations)
        if is_misbehaviour(bare):
            failing |= {result.configuration for result in results if result.status == "timed-out" and result.run}
        in_order = dict.fromkeys(result.configuration for result in results if result.configuration in failing)
        message = bare.message or (_manner_of(bare, expected, results) if bare.kind == "wrong-output" else "")
        signature = Signature(bare.kind, tuple(in_order), message, found)
        return replace(signature, essence=codes_of(_essence(signature)))

    if shown[0].message == DISAGREEMENT:
        # Any side may be the wrong one, so it is the same bug as a program that shows which.
        sides = [identified(Signature("wrong-output", side)) for side in _sides(results)]
        return [identified(shown[0]), *sides]
    own, *others = dict.fromkeys(map(identified, shown))
    return [own, *(other for other in others if _is_same_bug_shown_otherwise(own, other))]


def key_constructs(signature: Signature) -> set[str]:
    """Return the codes of a reduced program's key constructs, even if its message is what identifies its bug."""
    return set(signature.essence or codes_of(most_telling(makeup_of(signature).constructs)))


def _sides(results: Sequence[Result]) -> list[tuple[str, ...]]:
    """Return the configurations that printed each output."""
    valid = [result for result in results if result.status == "valid"]
    outputs = dict.fromkeys(result.stdout for result in valid)
    return [tuple(result.configuration for result in valid if result.stdout == output) for output in outputs]


def _is_same_bug_shown_otherwise(own: Signature, other: Signature) -> bool:
    """Return whether two failures of one program count as one bug.

    Even a tiny program can show two bugs, so a failure that tells its cause explains only others of its kind.
    """
    tells_cause = (names_its_bug(each) or leaves_a_value(each) or each.message == LOST_EFFECT for each in (own, other))
    return own.kind == other.kind or not any(tells_cause)


def _needs_constructs(bare: Signature) -> bool:
    return not names_its_bug(bare) and bare.message != INJECTED


def _manner_of(bare: Signature, expected: str | None, results: Sequence[Result]) -> str:
    """Return how the output is wrong. With no expected output, the configurations that did not fail give it."""
    if expected is None:
        right = (r.stdout for r in results if r.status == "valid" and r.configuration not in bare.configurations)
        expected = next(right, None)
    wrong = (r for r in results if r.configuration in bare.configurations and r.stdout != expected)
    return next((manner(result, expected) for result in wrong), "")


def _essence(signature: Signature) -> set[Construct]:
    """Return a reduced program's key constructs."""
    found = set(makeup_of(signature).constructs)
    if discarding := _discarding_constructs(signature, found):
        return discarding
    if form("wide-enum") in found:
        # A reduced program keeps so many constructors only if their number is the cause.
        return {form("wide-enum")}
    if signature.message == REORDERED_EFFECTS:
        # The fault is in what has the operands. Its kind of enum, and what becomes of its value, do not matter.
        found -= {*_DISCARDING, form("extensible-enum")}
        found = {each for each in found if each.rank > Rank.SCAFFOLDING} or {_UNUSED_VALUE}
    telling = most_telling(found)
    if of_category(Category.PACKAGE, found):
        telling |= of_category(Category.CALL, found)
    if of_category(Category.CALL, telling):
        telling |= owners(found)
    return telling or {form("function")}


def _discarding_constructs(signature: Signature, found: set[Construct]) -> set[Construct]:
    """Return what threw a value away, if that is the fault. What the value was is then beside the point."""
    # A jump can leave a value on the stack too.
    if leaves_a_value(signature) and _UNUSED_VALUE in found and form("jump") not in found:
        return {_UNUSED_VALUE}
    if signature.message != LOST_EFFECT:
        return set()
    if found & _DISCARDING:
        return found & _DISCARDING
    # If nothing in it can skip code, it discards a value in some other spelling.
    can_skip_code = any(each.rank >= Rank.CONTROL for each in found)
    return set() if can_skip_code else {_UNUSED_VALUE}
