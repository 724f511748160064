"""What is left in a reduced program of any language: the names that it calls, and its operators."""

import re

from broker.records import Signature

WORD, OPERATION, PASS = "word:", "op:", "pass:"
"""A generator that ships with the farm leaves only what its bug needs, so its words are operations."""

_TEXT = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\b\d[\w.]*(?:(?<=[eE])[-+]\d+)?""")
_NAME = re.compile(r"(?<![\w.%@$])[^\W\d]\w*+(?:(?:\.[^\W\d]\w*+)+|(?=\s*\())")
_OPERATOR = re.compile(r"(?<=[\w)\]])\s*(<<=?|>>=?|[-+*/%^&|~]=?|//|[<>!=]=)(?=\s*[-\w(])")
_OWN_NAME = re.compile(r".{1,2}(\..*)?|\w*_\d+(\..*)?|main|\w*print\w*|if|for|while|return|function|switch")


def names_in(text: str) -> set[str]:
    """Those with a dot or a bracket after them. A short or numbered one is the program's own."""
    return {name for name in _NAME.findall(_TEXT.sub("0", text)) if not _OWN_NAME.fullmatch(name)}


def operators_in(text: str) -> set[str]:
    return set(_OPERATOR.findall(_TEXT.sub("0", text)))


def has_words(signature: Signature) -> bool:
    return any(code.startswith((WORD, OPERATION)) for code in signature.essence)


def have_one_cause(one: Signature, other: Signature) -> bool:
    """A reducer that knows no language leaves some words that the bug does not need."""
    smaller, larger = sorted((set(one.essence), set(other.essence)), key=len)
    is_part = smaller <= larger and all(code.startswith(WORD) for code in larger - smaller)
    # A fault of a shared step may spoil one side in one program, and both in the next.
    are_alike = one.message == other.message or (one.kind == "wrong-output" and smaller == larger)
    fail_together = not set(one.configurations).isdisjoint(other.configurations)
    return is_part and one.kind == other.kind and are_alike and fail_together
