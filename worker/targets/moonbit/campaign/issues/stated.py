"""Read what an issue says of its own failure, so that a program which works is not lightly called fixed."""

import re
from dataclasses import dataclass

from broker.model.records import FindingKind
from worker.planning.issues import IssueText

_QUOTED_FAILURES: dict[FindingKind, re.Pattern[str]] = {
    "compiler-crash": re.compile(
        r"compiler has encountered an unexpected situation|\.ml\", line \d+.{0,40}Assertion failed|Key_not_found"
    ),
    "invalid-artifact": re.compile(r"CompileError: WebAssembly|SyntaxError: "),
    "runtime-crash": re.compile(r"RuntimeError: (?:illegal cast|memory access out|dereferencing a null)"),
}
_BACKEND = re.compile(r"\b(?:wasm-?gc|wasm|js|javascript|native|llvm)\b", re.IGNORECASE)
_OTHER_SPELLINGS = {"wasmgc": "wasm-gc", "javascript": "js"}
_TARGET_FLAG = re.compile(r"-target[ =]([\w,-]+)")
_TARGET_LINE = re.compile(r"^[-* ]*(?:target|backend)s?\**:(.*)", re.IGNORECASE | re.MULTILINE)
# A form that nobody has filled in lists every backend, and then this word.
_UNFILLED_FORM = "irrelevant"
_NATIVE = {"native", "llvm"}
_BEYOND_ONE_FILE = re.compile(
    r"js-builtin-string|\"link\"|\blink *:|enable-coverage|-blackbox-test|pre-build|native-stub|\"virtual\"|\.mooncakes"
    r"|output-wat|\bmoon (?:fmt|info|doc|ide|coverage|bench|prove)\b"
)
_BEFORE_LINKING = re.compile(r"moonc(?:\.exe)? (?:check|build-package)\b")
_FAILING_TEST = re.compile(r"\btests? (?:\w+ )?fail|failing test|\bfailed: [1-9]", re.IGNORECASE)


@dataclass(frozen=True)
class StatedFailure:
    kinds: frozenset[FindingKind]
    """Those whose own words it quotes."""
    backends: frozenset[str]
    setting: str | None
    """An option or a command that it names, and that a replay of one file goes without."""
    is_before_linking: bool
    has_failing_test: bool


def stated_failure(issue: IssueText) -> StatedFailure:
    text = f"{issue.title}\n{issue.body}"
    setting = _BEYOND_ONE_FILE.search(text)
    return StatedFailure(
        kinds=frozenset(kind for kind, words in _QUOTED_FAILURES.items() if words.search(text)),
        backends=frozenset(_backends_of(issue)),
        setting=setting[0].strip('": ') if setting else None,
        is_before_linking=_BEFORE_LINKING.search(text) is not None,
        has_failing_test=_FAILING_TEST.search(text) is not None,
    )


def _backends_of(issue: IssueText) -> set[str]:
    """Return the backends that it is about. Its prose also names those that work, so that counts last."""
    lines = [line for line in _TARGET_LINE.findall(issue.body) if _UNFILLED_FORM not in line]
    in_heading = _backends_in(" ".join([issue.title, *lines]))
    in_commands = _backends_in(" ".join(_TARGET_FLAG.findall(issue.body)))
    return in_heading or in_commands or _backends_in(_TARGET_LINE.sub("", issue.body)) & _NATIVE


def _backends_in(text: str) -> set[str]:
    return {_OTHER_SPELLINGS.get(name, name) for name in map(str.lower, _BACKEND.findall(text))}
