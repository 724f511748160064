"""Say what goes wrong, in words that are true of every configuration that a title names."""

import re
from collections.abc import Callable

from broker.model.records import Result
from broker.text import clipped
from worker.pipeline.messages import WASM_OFFSET
from worker.targets.moonbit.identity.crashes import crash_of
from worker.targets.moonbit.identity.facts import FailureFacts, targets_of
from worker.targets.moonbit.identity.memory import LEAK
from worker.targets.moonbit.identity.messages import INJECTED, LOST_EFFECT, REORDERED_EFFECTS

_LONGEST_VALUE, _LONGEST_MESSAGE = 24, 70
_TRAPS = {
    r"out of bounds memory|memory access out of bounds": "accesses memory out of bounds at run time",
    r"out of bounds|out of range": "indexes out of bounds at run time",
    r"null reference|null pointer": "traps on a null reference",
    r"properties of undefined": "throws a TypeError on `undefined` at run time",
    r"before initialization": "reads a variable before it is set",
    r"call stack|stack overflow": "overflows the stack",
    r"allocation|out of memory|Invalid (string|array) length": "runs out of memory",
    r"by zero": "traps on a division by zero",
    r"^TypeError": "throws a TypeError at run time",
    r"unreachable|^Error$|SIGABRT": "panics",
}
_FLAWS = {
    r"values remaining on stack": "a value is left on the stack",
    r"nothing on stack": "a value is missing from the stack",
    r"expected ([if]\d+|v128), found ([if]\d+|v128)": r"\2 in place of \1",
    r"expected (?:[if]\d+|v128), found .*ref": "a reference in place of a number",
    r"expected .*ref.*, found (?:[if]\d+|v128)": "a number in place of a reference",
    r"expected .*ref.*, found .*ref": "a reference of the wrong type",
    r"global is immutable|constant variable": "it assigns to a constant",
    r"already been declared": "a name is declared twice",
    r"^SyntaxError": "a syntax error",
    r"undeclared": "a name is not declared",
}
_LANGUAGES = {"js": "JavaScript", "wasm": "wasm", "wasm-gc": "wasm"}
_FAILED_ASSERTION = re.compile(
    r"expected `(?P<right>[^`\n]*)`, got `(?P<wrong>[^`\n]*)`|`(?P<left>[^`\n]*?) != (?P<other>[^`\n]*)`"
)


def effect_of(facts: FailureFacts, *, is_of_the_library: bool = False) -> str:
    own = facts.own
    match own.kind:
        case "compiler-crash":
            return _crash(facts)
        case "invalid-artifact":
            return _invalid_code(facts)
        case "rejected-valid-program":
            said = _message(facts.showing[0]) if facts.showing else ""
            reason = "a type mismatch" if "has type" in said[:60] else _first_clause(said)
            return "is wrongly refused" + f" ({reason})" * bool(reason)
        case "runtime-crash":
            recorded = own.message if len(facts.failing) == 1 else ""
            trap = _alike(facts, lambda result: _in_words(_TRAPS, _message(result) or recorded))
            return trap or "crashes at run time"
        case "memory-fault":
            return "leaks memory" if own.message == LEAK else "frees a value that is still in use"
        case "hang":
            return "makes the compiler hang" if own.message == "build" else "never ends"
        case _:
            return _wrong_output(facts, is_of_the_library)


def wrong_and_right(facts: FailureFacts) -> tuple[str, str] | None:
    """Return the one short value that is wrong, and the right one, if all that fail give the same."""
    pairs = {_difference(result, facts.expected) for result in facts.showing}
    # Of two spellings of one program, either may be the wrong one.
    if len(pairs) != 1 or not (pair := pairs.pop()) or facts.program.marked:
        return None
    return pair if all(map(is_short_value, pair)) else None


def has_a_zero_of_the_wrong_sign(facts: FailureFacts) -> bool:
    """Return whether it divides 1 by something and gets the wrong infinity, which is how a zero's sign is seen."""
    return set(wrong_and_right(facts) or ()) == {"Infinity", "-Infinity"} and "1.0 / " in facts.text


def is_short_value(value: str) -> bool:
    return 0 < len(value) <= _LONGEST_VALUE and value.isprintable() and "`" not in value


def _difference(result: Result, expected: str | None) -> tuple[str, str] | None:
    if result.status == "failing-tests":
        told = _FAILED_ASSERTION.search(result.stdout or "")
        return (told["wrong"] or told["left"] or "", told["right"] or told["other"] or "") if told else None
    printed, right = (result.stdout or "").splitlines(), (expected or "").splitlines()
    differing = [pair for pair in zip(printed, right, strict=False) if pair[0] != pair[1]]
    return differing[0] if len(printed) == len(right) and len(differing) == 1 else None


def _wrong_output(facts: FailureFacts, is_of_the_library: bool) -> str:
    message = facts.own.message
    if message == INJECTED:
        return f"gives a wrong result: {INJECTED}"
    if facts.prints_without_end:
        return "never ends"
    if message == REORDERED_EFFECTS and facts.text:
        return "runs side effects in the wrong order"
    if message == LOST_EFFECT and facts.text and not is_of_the_library:
        return "loses a side effect (a `println` is skipped)"
    if not is_of_the_library and (surplus := _alike(facts, lambda result: _surplus(result, facts.expected))):
        return surplus
    if is_of_the_library and facts.expected and _alike(facts, lambda result: _has_less(result, facts.expected)):
        return "gives too few items"
    if has_a_zero_of_the_wrong_sign(facts):
        return "gives a zero of the wrong sign"
    values = wrong_and_right(facts)
    if values and all(re.search(rf"=> {re.escape(each)}$", facts.text, re.MULTILINE) for each in values):
        return "takes the wrong arm"
    # That a check says `false`, or that a program prints some small number, tells nothing without the program.
    are_marks = values and not is_of_the_library and all(re.fullmatch(r"\d\d?", each) for each in values)
    is_telling = values and values[1] not in ("true", "false") and not are_marks
    return "gives a wrong result" + (f" ({values[0]} instead of {values[1]})" if values and is_telling else "")


def _surplus(result: Result, expected: str | None) -> str:
    printed, right = (result.stdout or "").splitlines(), (expected or "").splitlines()
    remaining = iter(printed)
    if not 0 < len(right) < len(printed) or not all(line in remaining for line in right):
        return ""
    return "runs its code too many times" if set(printed) == set(right) else "runs code that it should skip"


def _has_less(result: Result, expected: str | None) -> str:
    printed, right = (result.stdout or "").splitlines(), (expected or "").splitlines()
    remaining = iter(right)
    return "less" if len(printed) < len(right) and all(line in remaining for line in printed) else ""


def _crash(facts: FailureFacts) -> str:
    if facts.showing and all(crash_of(result).is_stack_overflow for result in facts.showing):
        return "overflows the compiler's stack"
    told = list(dict.fromkeys(filter(None, map(_crash_words, facts.showing))))[:2]
    said = " or ".join(told).replace(" or uncaught ", " or ")
    said = said.replace(" or assertion in ", " or ") if said.startswith("assertion") else said
    return "crashes the compiler" + f" ({said})" * bool(said)


def _crash_words(result: Result) -> str:
    crash = crash_of(result)
    if crash.file:
        what = "assertion" if "assert" in crash.exception.lower() else "failure"
        return f"{what} in {crash.file}:{crash.line}"
    if raised := re.fullmatch(r'([A-Z][\w.]*)(?:\((?:"([^"]*)"|.*)\))?', crash.exception):
        # The key that was not found is a generated name.
        has_a_reason = raised[1] in ("Failure", "Invalid_argument") and raised[2]
        return f"{raised[1]}: {clipped(raised[2], _LONGEST_MESSAGE)}" if has_a_reason else f"uncaught {raised[1]}"
    return _first_clause(crash.exception)


def _invalid_code(facts: FailureFacts) -> str:
    if _alike(facts, lambda result: "exports" * ("manifest exports" in _message(result))):
        return "leaves an export missing or misnamed"
    targets = targets_of({result.configuration for result in facts.showing})
    languages = " and ".join(sorted({_LANGUAGES.get(target, "code") for target in targets}))
    flaw = _alike(facts, lambda result: _in_words(_FLAWS, _message(result)) or _first_clause(_message(result)))
    return f"compiles to invalid {languages or 'code'}" + f" ({flaw})" * bool(flaw)


def _alike(facts: FailureFacts, words_for: Callable[[Result], str]) -> str:
    """Return the words that all the failing results get, or "" if they differ."""
    words = set(map(words_for, facts.showing))
    return words.pop() if len(words) == 1 else ""


def _in_words(table: dict[str, str], message: str) -> str:
    return next((found.expand(words) for pattern, words in table.items() if (found := re.search(pattern, message))), "")


def _message(result: Result) -> str:
    return WASM_OFFSET.sub("", result.diagnosis.message)[:500] if result.diagnosis else ""


def _first_clause(message: str) -> str:
    """Return the start of a tool's message, in quotation marks."""
    clause = re.split(r", (?:but|the|which)\b|\.(?:\s|$)", message, maxsplit=1)[0].strip()
    if len(clause) > _LONGEST_MESSAGE:
        clause = clause[:_LONGEST_MESSAGE].rpartition(" ")[0] + " ..."
    return f'"{clause}"' if clause else ""
