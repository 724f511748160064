"""Find the function of the standard library that a failure is probably the fault of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.constructs import Category, call, of_category
from worker.targets.moonbit.identity.facts import FailureFacts
from worker.targets.moonbit.identity.messages import INJECTED, LOST_EFFECT, REORDERED_EFFECTS
from worker.targets.moonbit.syntax import Bracketed
from worker.targets.moonbit.syntax.statements import levels, parse, parts, source_of, word

ASSERTIONS = re.compile(r"assert_\w+|(\w+_)?inspect|fail")
_CORE = "moonbitlang/core/"
# These are suspected only if a program calls nothing else. Most calls of them make an argument, or show a result.
_HELPERS = re.compile(
    r"(unsafe_)?(to|from|reinterpret|as|is|write)_\w+|\w*length|all|any|count|take|contains|map|makei|of|pure|repeat"
    r"|stringify|valid|until|get_or_default|[A-Z]\w*"
)
_EXTREME = re.compile(r"(\w+ ?= ?)?(-\d+|\d{9,})[UL]*")
_NEGATIVE = re.compile(r"(\w+ ?= ?)?-\d+L?")
_PACKAGES_OF_TYPES = {
    "BigInt": "bigint", "Float": "float", "Regex": "string", "Set": "set", "Buffer": "buffer", "Json": "json",
    "Lazy": "lazy", "Ref": "ref", "Int16": "int16",
}  # fmt: skip
"""The other types that need no `@package` are in `builtin`."""
_RECEIVER = re.compile(r'@([\w/]+)|\b(BigInt|Float|Regex|Set|Buffer)\b|\b\d+(N)\b|\b(re)"')
_WAYS_TO_WRITE_DATA = {"map", "negative-zero", "cascade", "spread", "comprehension", "non-ascii-name"}


@dataclass(frozen=True)
class LibraryCall:
    function: str
    """It is as a person would write it, such as `@math.acoshf`, or only `chunks` for a method."""
    package: str
    arguments: tuple[str, ...] = ()
    aspect: str = ""
    """What of the function a generator put to the test, such as "very long numerals"."""
    is_certain: bool = False
    """Whether a generator set out to test this function."""

    @property
    def name(self) -> str:
        return re.split(r"::|\.", self.function)[-1]

    @property
    def extreme_argument(self) -> str | None:
        return next(filter(_EXTREME.fullmatch, self.arguments), None)

    @property
    def negative_argument(self) -> str | None:
        return next(filter(_NEGATIVE.fullmatch, self.arguments), None)

    @property
    def is_helper(self) -> bool:
        return not self.extreme_argument and (_HELPERS.fullmatch(self.name) is not None or _is_plumbing(self.name))


def suspect_call(facts: FailureFacts) -> LibraryCall | None:
    """Return the library call to blame, or None if the evidence points at the compiler."""
    own = facts.own
    misbehaves = own.kind in ("wrong-output", "runtime-crash") or (own.kind, own.message) == ("hang", "run")
    # Debug and release builds have the same library, and the compiler decides the order of evaluation.
    is_the_compilers = facts.differs_by_mode or own.message in (REORDERED_EFFECTS, INJECTED) or derives_the_call(facts)
    if own.kind != "outside-contract" and (not misbehaves or is_the_compilers):
        return None
    if facts.program.subjects:
        return tested_call(facts)
    best = max(calls_in(facts), key=_suspicion, default=None)
    if best is None or (_is_plumbing(best.name) and not best.extreme_argument):
        return None
    forms = (each for each in of_category(Category.FORM, facts.constructs) if each.name not in _WAYS_TO_WRITE_DATA)
    rarest = max((each.rank for each in forms if not each.name.startswith("regex-")), default=Rank.SCAFFOLDING)
    if best.is_helper and (own.message == LOST_EFFECT or (rarest >= Rank.CONTROL and "@" not in best.function)):
        return None
    return best if rarest < Rank.RARE else None


def tested_call(facts: FailureFacts) -> LibraryCall:
    """Return the call that a generator put to the test. A subject may name a law or a topic, and not a function."""
    function, _, aspect = facts.program.subjects[0].partition(" (")
    subject = LibraryCall(function, package_of(function, facts.text), (), aspect.removesuffix(")"), is_certain=True)
    calls = calls_in(facts)
    named = [each for each in calls if f"{subject.name}_".startswith(f"{each.name}_")]
    best = max(named or calls, key=_suspicion, default=None)
    if best is None:
        return subject
    is_law, is_qualified = function.endswith("_law"), function != subject.name
    if named and is_qualified:
        real_name = function.removesuffix(subject.name) + best.name if is_law else function
        return replace(subject, function=real_name, arguments=best.arguments)
    is_a_topic = is_law or (function.islower() and not is_qualified)
    return replace(best, aspect=subject.aspect, is_certain=True) if is_a_topic else subject


def derives_the_call(facts: FailureFacts) -> bool:
    """Return whether it converts to or from JSON by code that `derive` has written."""
    return re.search(r"derive\([^\n]{0,200}\b(To|From)Json", facts.text) is not None


def calls_in(facts: FailureFacts) -> list[LibraryCall]:
    """List the calls of the library in the order of the text, without a test's assertions."""
    imports = {
        alias: name
        for package in facts.program.packages
        for alias, name in (package.imports | package.test_imports | package.wbtest_imports).items()
    }
    calls = []
    for start, function, arguments in sorted(_calls(facts.text)):
        found = LibraryCall(function, package_of(function, facts.text[:start], facts.text), arguments)
        full_name = imports.get(found.package, _CORE + found.package)
        is_undefined = call(found.name) in facts.constructs or (function[0] == "@" and found.name[0].isupper())
        if is_undefined and full_name.startswith(_CORE) and not ASSERTIONS.fullmatch(found.name):
            calls.append(replace(found, package=full_name.removeprefix(_CORE)))
    return calls


def package_of(function: str, before: str = "", whole: str = "") -> str:
    """Return a function's package. For a method, go by the last package or type that the text names before it."""
    if function.startswith("@"):
        return function[1:].partition(".")[0]
    owner, has_owner, _ = function.partition("::")
    if has_owner and owner not in ("Hash", "Show", "Compare", "Eq", "ToJson", "Default"):
        return _PACKAGES_OF_TYPES.get(owner, "builtin")
    receivers = _RECEIVER.findall(before) or _RECEIVER.findall(whole if has_owner else "")
    if not receivers:
        return "builtin"
    package, type_name, is_big, _ = receivers[-1]
    return str(package or _PACKAGES_OF_TYPES[type_name or ("BigInt" if is_big else "Regex")])


def _calls(text: str) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """Yield each call's place, its function with what qualifies it, and its arguments."""
    for level in levels(parse(text)):
        spelled = list(map(word, level))
        for at, group in enumerate(level):
            if at and isinstance(group, Bracketed) and group.opener.text == "(" and spelled[at - 1].isidentifier():
                first = at - 1
                while first >= 2 and (spelled[first - 1] == "::" or spelled[first - 2].startswith("@")):
                    first -= 2
                arguments = tuple(source_of(text, part) for part in parts(group.items) if part)
                yield level[first].start, "".join(spelled[first:at]), arguments


def _is_plumbing(name: str) -> bool:
    return call(name).rank < Rank.RARE or name.startswith("write_") or name == "default"


def _suspicion(found: LibraryCall) -> tuple[bool, ...]:
    is_a_question = found.name in ("valid", "contains", "all", "any")
    return not found.is_helper, bool(found.extreme_argument), not _is_plumbing(found.name), not is_a_question
