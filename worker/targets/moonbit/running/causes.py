"""Say why something failed in words that no module owns, so that one bug has one cause wherever it is met."""

import re
from functools import lru_cache

from broker.model.programs import Program
from worker.pipeline.messages import normalise
from worker.targets.moonbit.syntax.declarations import declarations

_PLACE = re.compile(r"\S+\.mbt(?:\.md)?:\d+:\d+\S*")
_WORD = re.compile(r"(?<![\w/@])\w+(?![\w/]|\.ml)")
_QUOTED = re.compile(r'"(?![\w/]+\.ml")[^"]*"')
_AROUND_A_NAME = "`'\":."
_VAGUE = re.compile(r"traps: .*|does not end|fails: (?:FAILED|true|false|is|not|expected|got|it did not panic|\W)*+")
# The compiler's own sentences have these, and a module may well declare them too.
_CAPITALISED_PROSE = ("Type", "Expr", "Error")


def without_place(message: str) -> str:
    return " ".join(_PLACE.sub("", message).split())


def is_vague(cause: str) -> bool:
    """Return whether a cause says only that something went wrong: a trap, a hang, or a wrong truth value."""
    return _VAGUE.fullmatch(cause) is not None


def cause_of_crash(message: str) -> str:
    """Return a crash's message without the names in it. The place in the compiler's own source stays."""
    if ".ml" in message:
        return normalise(message)
    return normalise(_QUOTED.sub(lambda quoted: quoted[0] if " " in quoted[0] else "NAME", message))


def cause_of_complaint(message: str, program: Program) -> str:
    """Return a compiler's or an engine's complaint without the program's own names. The library's names stay."""
    message = without_place(message)
    for package in sorted(map(program.name_of, program.packages), key=len, reverse=True):
        message = message.replace(f"@{package}.", "")
    own = _declared_names(tuple(text for path, text in program.files.items() if path.endswith(".mbt")))

    def masked(word: re.Match[str]) -> str:
        return "NAME" if word[0] in own and not _may_be_prose(word) else word[0]

    return normalise(_WORD.sub(masked, message))


@lru_cache(maxsize=2)
def _declared_names(texts: tuple[str, ...]) -> set[str]:
    return {name for text in texts for each in declarations(text) for name in each.names | each.fields}


def _may_be_prose(word: re.Match[str]) -> bool:
    """Return whether it may be a word of the sentence, as `value` is, although the program has such a name too."""
    if word.start() == 0:
        return True
    is_set_off = word.string[word.start() - 1] in _AROUND_A_NAME
    is_plain = word[0].isalpha() and (word[0].islower() or word[0] in _CAPITALISED_PROSE)
    return is_plain and not is_set_off
