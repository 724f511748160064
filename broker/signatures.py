"""When two failures count as one bug. Two bugs merged is worse than one bug listed twice."""

import re

from broker.records import Signature, sha256

MISBEHAVIOUR = "misbehaviour"
_BARE_EXCEPTION = re.compile(r'(\w+: )?[A-Z][\w.]*(\("?(NAME|N)"?\))?')
_STOCK_PHRASES = ("exited with status", "moonc failed without", "index out of bounds", "unexpected situation")


def finding_id(signature: Signature) -> str:
    return sha256("\n".join((*_symptom(signature), *signature.essence)))[:10]


def names_its_bug(signature: Signature) -> bool:
    """Whether its message is enough: a place in the compiler, or the text that JavaScript could not parse."""
    if signature.kind == "compiler-crash":
        is_stock = any(phrase in signature.message for phrase in _STOCK_PHRASES)
        return not (is_stock or _BARE_EXCEPTION.fullmatch(signature.message))
    return signature.kind == "invalid-artifact" and signature.message.startswith("SyntaxError")


def family(signature: Signature) -> str:
    """The same for all the ways in which one bug may show."""
    told = (signature.kind, signature.message)
    if signature.kind == "runtime-crash" or told in (("wrong-output", ""), ("hang", "run")):
        # One wrong computation prints a wrong value in one program, and traps or never ends in the next.
        return MISBEHAVIOUR
    if signature.kind == "compiler-crash" and not names_its_bug(signature):
        return "bare exception"
    return f"{signature.kind}: {signature.message}"


def explains(known: Signature, seen: Signature) -> bool:
    """Whether a reduced bug accounts for a failure that is not reduced: it fails alike, and has all the same parts."""
    return (
        (known.kind, known.message) == (seen.kind, seen.message)
        and (family(known) != MISBEHAVIOUR or known.configurations == seen.configurations)
        and set(known.constructs) <= set(seen.constructs)
    )


def is_same_bug(one: Signature, other: Signature) -> bool:
    """Of two reduced programs. One may have kept a telling construct only to hold the other's."""
    smaller, larger = sorted((set(one.essence), set(other.essence)), key=len)
    return _symptom(one) == _symptom(other) and smaller <= larger and bool(smaller) == bool(larger)


def _symptom(signature: Signature) -> tuple[str, ...]:
    if not signature.essence:
        return (signature.kind, signature.message, *(() if signature.message else signature.configurations))
    if family(signature) != MISBEHAVIOUR and signature.kind != "wrong-output":
        return (family(signature),)
    # Whether a release build shows it too often turns on what the optimiser could fold.
    backends = {name.removesuffix("-debug").removesuffix("-release") for name in signature.configurations}
    return (family(signature), *sorted(backends))
