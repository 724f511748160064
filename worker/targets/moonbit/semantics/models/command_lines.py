"""What `@argparse` makes of a command line.

A command has at most the flag `v`, the option `o`, the positionals `p` and `q`, and the subcommand `b`, which may have
the subcommand `c`. Where a global argument stands makes no difference.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from worker.targets.moonbit.ir.types import Type
from worker.targets.moonbit.semantics.models.contract import Models, MustRaise, known_if

COMMAND = Type("@argparse.Command")
POSITIONALS, SUBCOMMANDS = "pq", "bc"


class Flag(NamedTuple):
    action: Literal["SetTrue", "SetFalse", "Count"] = "SetTrue"
    has_short_form: bool = False
    is_global: bool = False
    is_negatable: bool = False


class ValuedOption(NamedTuple):
    appends: bool = False
    has_short_form: bool = False
    is_global: bool = False
    is_required: bool = False
    has_default: bool = False
    allows_hyphens: bool = False


class Positional(NamedTuple):
    least: int = 0
    most: int | None = 1


@dataclass(frozen=True)
class CommandSpec:
    flag: Flag | None = None
    option: ValuedOption | None = None
    positionals: tuple[Positional, ...] = ()
    allows_hyphens: bool = False
    """Its positionals take a word that starts with a hyphen, unless that names the flag or the option."""
    depth: int = 0
    """How many subcommands it has, one inside the other."""

    def simpler(self) -> Iterator["CommandSpec"]:
        """Yield it with each of its parts left out, and with each setting at its default."""
        yield from (replace(self, flag=None), replace(self, option=None), replace(self, allows_hyphens=False))
        yield from (replace(self, depth=each) for each in range(self.depth))
        yield from (replace(self, positionals=each) for each in (self.positionals[1:], self.positionals[:-1]))
        for at in range(len(self.positionals)):
            for plain in (Positional(), Positional(1, 1)):
                yield replace(self, positionals=(*self.positionals[:at], plain, *self.positionals[at + 1 :]))
        if flag := self.flag:
            yield from (replace(self, flag=flag._replace(**{k: v})) for k, v in Flag._field_defaults.items())
        if option := self.option:
            yield from (replace(self, option=option._replace(**{name: False})) for name in option._fields)


@dataclass
class _Parser:
    command: CommandSpec
    words: list[str]
    level: int = 0
    flag: bool | None = None
    count: int = 0
    values: list[str] = field(default_factory=list)
    plain_words: list[str] = field(default_factory=list)

    def read(self, word: str) -> None:
        if word == "--":
            self.plain_words += self.words
            _raise_if(self.level and self.words)
            self.words.clear()
        elif self._read_named(word):
            pass
        elif word == SUBCOMMANDS[: self.command.depth][self.level : self.level + 1]:
            known_if(not self.plain_words)
            self.level += 1
        else:
            _raise_if(self.level or (_has_a_hyphen(word) and not self.command.allows_hyphens))
            self.plain_words.append(word)

    def _read_named(self, word: str) -> bool:
        """Read the word, and return true, if it names the flag or the option."""
        flag, option = (
            each if each and (each.is_global or not self.level) else None
            for each in (self.command.flag, self.command.option)
        )
        if isinstance(flag, Flag):
            if word == "--v" or (word == "--no-v" and flag.is_negatable):
                self._set_flag(flag, is_negated=word != "--v")
                return True
            if flag.has_short_form and word.startswith("-v"):
                self._set_flag(flag, is_negated=False)
                _raise_if(word[2:] and not self._read_named("-" + word[2:]))
                return True
        if not isinstance(option, ValuedOption):
            return False
        names_the_option = word.partition("=")[0] == "--o" or (option.has_short_form and word.startswith("-o"))
        if names_the_option:
            self._take_value(option, attached=word.lstrip("-")[1:])
        return names_the_option

    def _set_flag(self, flag: Flag, *, is_negated: bool) -> None:
        self.flag = is_negated == (flag.action == "SetFalse")
        self.count = 0 if is_negated or flag.action != "Count" else self.count + 1

    def _take_value(self, option: ValuedOption, attached: str) -> None:
        _raise_if(self.values and not option.appends)
        _raise_if(not attached and (not self.words or (_has_a_hyphen(self.words[0]) and not option.allows_hyphens)))
        self.values.append(attached.removeprefix("=") if attached else self.words.pop(0))


def _raise_if(condition: object) -> None:
    if condition:
        raise MustRaise


def _has_a_hyphen(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _shared_out(words: Sequence[str], positionals: Sequence[Positional]) -> Iterator[list[str]]:
    """Yield each positional's words. It takes as many as it may, but leaves those that later ones need."""
    for at, positional in enumerate(positionals):
        spare = len(words) - sum(each.least for each in positionals[at + 1 :])
        taken = min(spare, len(words) if positional.most is None else positional.most)
        _raise_if(taken < positional.least)
        # Only a positional that takes several words is documented to leave some.
        known_if(positional.most != 1 or taken or not words)
        yield list(words[:taken])
        words = words[taken:]
    _raise_if(words)


class Matches(NamedTuple):
    flag: bool | None
    flag_count: int
    values: dict[str, list[str]]


def parsed(command: CommandSpec, words: Sequence[str]) -> Matches:
    parser = _Parser(command, list(words))
    while parser.words:
        parser.read(parser.words.pop(0))
    values = dict(zip(POSITIONALS, list(_shared_out(parser.plain_words, command.positionals)), strict=False))
    if option := command.option:
        values["o"] = parser.values or ["d"] * option.has_default
        _raise_if(option.is_required and not values["o"])
    return Matches(parser.flag, parser.count, values)


MODELS: Models = {
    "@argparse.parse (flags)": lambda command, words: parsed(command, words).flag,
    "@argparse.parse (counts)": lambda command, words: parsed(command, words).flag_count,
    "@argparse.parse (options)": lambda command, words: parsed(command, words).values.get("o", []),
    "@argparse.parse (positionals)": lambda command, words: parsed(command, words).values.get("p", []),
}
