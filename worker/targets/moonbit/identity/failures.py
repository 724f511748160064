"""A stored signature, read into the values that identity reasons about."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from broker.model.records import FindingKind, Signature
from worker.targets.moonbit.identity.constructs import Category, Construct, of_category
from worker.targets.moonbit.identity.messages import names_its_bug


class Family(NamedTuple):
    """What is common to all the ways in which one bug may show."""

    kind: FindingKind | Literal["misbehaviour", "bare exception"]
    message: str | None = None

    @property
    def code(self) -> str:
        """Return the text that finding ids are made from."""
        return self.kind if self.message is None else f"{self.kind}: {self.message}"


MISBEHAVIOUR = Family("misbehaviour")
"""One wrong computation prints a wrong value in one program, and traps or never ends in the next."""
BARE_EXCEPTION = Family("bare exception")
"""The compiler crashes with a message that any of its bugs could give."""


def family_of(signature: Signature) -> Family:
    kind, message = signature.kind, signature.message
    if kind == "runtime-crash" or (kind, message) in (("wrong-output", ""), ("hang", "run")):
        return MISBEHAVIOUR
    if kind == "compiler-crash" and not names_its_bug(signature):
        return BARE_EXCEPTION
    return Family(kind, message)


def is_misbehaviour(signature: Signature) -> bool:
    return family_of(signature) == MISBEHAVIOUR


def hangs_the_compiler(signature: Signature) -> bool:
    return (signature.kind, signature.message) == ("hang", "build")


def is_outside_contract(signature: Signature) -> bool:
    return signature.kind == "outside-contract"


def backends_of(signature: Signature) -> set[str]:
    """Return its configurations without their modes. Whether a release build shows a bug often turns on a detail."""
    return {name.removesuffix("-debug").removesuffix("-release") for name in signature.configurations}


@dataclass(frozen=True)
class Makeup:
    """What the program of a signature is made of."""

    constructs: frozenset[Construct]
    essence: frozenset[Construct]
    """Its key constructs. Only a reduced program has any."""
    tested_functions: frozenset[str]
    """The library functions that it puts to the test."""
    functions_with_its_code: frozenset[str]
    """Those, and the library functions that have the same code."""


@lru_cache(maxsize=4096)
def makeup_of(signature: Signature) -> Makeup:
    constructs = frozenset(map(Construct.from_code, signature.constructs))
    tested = frozenset(each.name for each in of_category(Category.FUNCTION, constructs))
    with_same_code = {each.name for each in of_category(Category.SAME_CODE, constructs)}
    essence = frozenset(map(Construct.from_code, signature.essence))
    return Makeup(constructs, essence, tested, tested | with_same_code)


def functions_with_its_code(signature: Signature) -> frozenset[str]:
    """Return the library functions that its program puts to the test, and those that have the same code."""
    return makeup_of(signature).functions_with_its_code
