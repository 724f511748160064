"""Regular expressions, and subjects over the same few characters, so that many match."""

from dataclasses import dataclass

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.library.grammars.spoiling import cut_short, spoiled
from worker.targets.moonbit.semantics.models.regex_syntax import POSIX_CLASSES

_ALPHABETS = ("ab", "ab", "aab😀", "abA", "abA 1", "a😀😁é\U00010000\U0010ffff\uffff", "aB\n\t\v\f\r.\\v-_")
_ESCAPES = (r"\u0061", r"\u{1F600}", r"\.", r"\\", r"\n", r"\t", r"\v", r"\f", r"\r")
_LITERALS = (*"aaaaaabbbbA 1é😀😀😁", *_ESCAPES)
_RANGES = ("a-b", "A-Z", "Z-a", "0-a", "😀-😁", "a-😀", r"\u{FFFF}-\u{10000}", r"\u{10001}-\u{10FFFF}", r"\t-\r", r"\-")
_QUANTIFIERS = ("*", "*", "+", "+", "?", "?", "{2}", "{0}", "{1,}", "{2,}", "{0,2}", "{1,3}")
GROUP_NAMES = ("m", "n")


@dataclass(frozen=True)
class PatternSyntax:
    """What a pattern may use where it stands."""

    groups: tuple[str, ...] = ("(?:", "(?:", "(?i:")
    assertions: tuple[str, ...] = ()
    has_lazy_quantifiers: bool = True


_OF_THE_LIBRARY = PatternSyntax(
    groups=("(", "(", "(", "(?:", "(?i:", "(?i:", *(f"(?<{each}>" for each in GROUP_NAMES)),
    assertions=("^", "$", r"\b", r"\B"),
)


def subject(dice: Dice, _: Thresholds) -> str:
    alphabet = dice.pick(_ALPHABETS)
    return "".join(dice.pick(alphabet) for _ in range(dice.below(8)))


def for_the_library(dice: Dice, _: Thresholds) -> str:
    text = cut_short(pattern(dice, _OF_THE_LIBRARY, dice.between(0, 2)), dice, 0.2)
    return spoiled(text, ("(", ")", "[", "*", r"\d", "{2,1}"), dice, 0.05)


def pattern(dice: Dice, syntax: PatternSyntax, depth: int) -> str:
    """Draw a pattern. A third are one term alone, in which no other can make up for a fault."""
    if dice.chance(0.35):
        return _term(dice, syntax, depth)

    def sequence() -> str:
        return "".join(_term(dice, syntax, depth) for _ in range(dice.pick((1, 1, 1, 2, 2, 3))))

    return "|".join(sequence() for _ in range(dice.pick((1, 1, 1, 2, 2, 3))))


def _term(dice: Dice, syntax: PatternSyntax, depth: int) -> str:
    if syntax.assertions and dice.chance(0.1):
        return dice.pick(syntax.assertions)
    if depth and dice.chance(0.5):
        atom = f"{dice.pick(syntax.groups)}{pattern(dice, syntax, depth - 1)})"
    else:
        atom = dice.pick((dice.pick(_LITERALS), dice.pick("ab"), dice.pick("ab."), _class(dice), _class(dice)))
    is_lazy = syntax.has_lazy_quantifiers and dice.chance(0.3)
    return atom + (dice.pick(_QUANTIFIERS) + "?" * is_lazy if dice.chance(0.4) else "")


def _class(dice: Dice) -> str:
    def member() -> str:
        named = f"[:{dice.pick(tuple(POSIX_CLASSES))}:]"
        return dice.pick((dice.pick(_LITERALS), dice.pick("abA"), dice.pick(_ESCAPES), dice.pick(_RANGES), named))

    return f"[{dice.pick(('', '^'))}{''.join(member() for _ in range(dice.between(1, 2)))}]"
