"""The choices that a probe is made from.

Each choice has a path, such as `operand/left/form`, and its first option is the simplest. Any set of choices gives a
probe with its right output, because a choice that is missing, or that no longer fits, falls back on that first option.
So a probe shrinks by its choices, and never loses its right output.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import TypeVar

from worker.dice import Dice

_SHARE_OF_OFTEN = 0.65
_SHARE_OF_FAVOURED = 0.4
_EARLY_OPTIONS = 3
_ALIKE_ROWS = 8
_WORD = re.compile(r"\w\w+|[^\w\s]")
_CONSTRUCTION = re.compile(r"\$N\w?\(«~?([^«»]+)», «~?([^«»]+)»\)")

X = TypeVar("X")


@dataclass(frozen=True)
class Recipe:
    """What was chosen for one probe."""

    options: dict[str, Sequence[str]] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    """By path, each choice that was not the first option."""
    parts: dict[str, str] = field(default_factory=dict)
    """The sort of each part, by the prefix of its paths. A part can take the place of another of its sort."""

    @property
    def lateness(self) -> int:
        """How far down their lists the chosen options are."""
        return sum(self.options[path].index(option) for path, option in self.chosen.items())

    @cached_property
    def ingredients(self) -> frozenset[tuple[str, str]]:
        """Its choices, wherever in the probe each was made."""
        return frozenset((path.rpartition("/")[2], option) for path, option in self.chosen.items())

    def with_fewer_choices(self) -> Iterator[dict[str, str]]:
        """Yield the choices with a part replaced by one inside it, with a part left out, or with one choice less."""
        namesakes: dict[str, dict[str, str]] = {}
        for outer, sort in self.parts.items():
            yield {path: option for path, option in self.chosen.items() if not path.startswith(outer)}
            for inner in self.parts:
                if inner != outer and inner.startswith(outer) and self.parts[inner] == sort:
                    yield _hoisted(self.chosen, outer, inner)
                    alike = namesakes.setdefault(inner.removeprefix(outer), {})
                    if not outer.startswith(tuple(alike)):
                        alike[outer] = inner
        # A type, a value of it and a pattern for it can only shrink together.
        for alike in namesakes.values():
            yield reduce(lambda chosen, parts: _hoisted(chosen, *parts), alike.items(), self.chosen)
        for dropped in self.chosen:
            yield {path: option for path, option in self.chosen.items() if path != dropped}

    def with_other_options(self) -> Iterator[dict[str, str]]:
        """Yield the choices with one of them changed to an early option, or to a shorter row much like it."""
        for path, option in self.chosen.items():
            options = self.options[path]
            earlier = list(dict.fromkeys(options[1 : options.index(option)]))[:_EARLY_OPTIONS]
            for other in (*earlier, *_shorter_and_alike(option, options), *_with_its_construction(option, options)):
                yield self.chosen | {path: other}


def _hoisted(chosen: dict[str, str], outer: str, inner: str) -> dict[str, str]:
    """Return the choices with a part in the place of one that held it."""
    outside = {path: option for path, option in chosen.items() if not path.startswith(outer)}
    return outside | {outer + path.removeprefix(inner): chosen[path] for path in chosen if path.startswith(inner)}


def _shorter_and_alike(row: str, options: Sequence[str]) -> list[str]:
    """Return the shorter options that share the rarest words with a row of a table."""
    words = {each: set(_WORD.findall(each)) for each in options}
    uses = Counter(word for own in words.values() for word in own)
    shorter = [each for each in words if len(each) < len(row) and words[each] & words[row]]
    shorter.sort(key=lambda each: -math.fsum(1 / uses[word] for word in words[each] & words[row]))
    return shorter[:_ALIKE_ROWS]


def _with_its_construction(row: str, options: Sequence[str]) -> list[str]:
    """Return the options that give a constructor the same operands, whatever they then do with the value."""
    own = _CONSTRUCTION.findall(row)
    return [each for each in options if _CONSTRUCTION.findall(each) == own] if own else []


@dataclass(frozen=True)
class Choices:
    """Makes choices by the dice or, without dice, as they are given. It notes them in its recipe."""

    dice: Dice | None = None
    given: Mapping[str, str] = field(default_factory=dict)
    favoured: Collection[str] = ()
    recipe: Recipe = field(default_factory=Recipe)
    prefix: str = ""

    def pick(self, name: str, options: Sequence[str], plain: float = 0.0, often: Sequence[str] = ()) -> str:
        """Choose an option. `plain` is the share of throws that give the first. Most others give one of `often`."""
        path = self.prefix + name
        if self.dice is None:
            option = self.given[path] if self.given.get(path) in options else options[0]
        elif self.dice.chance(plain):
            option = options[0]
        elif often and self.dice.chance(_SHARE_OF_OFTEN):
            option = self.dice.pick([each for each in often if each in options] or options)
        elif self.favoured and self.dice.chance(_SHARE_OF_FAVOURED):
            option = self.dice.pick([each for each in options if each in self.favoured] or options)
        else:
            option = self.dice.pick(options)
        if option != options[0]:
            self.recipe.chosen[path], self.recipe.options[path] = option, options
        return option

    def mood(self, moods: Sequence[X]) -> X:
        """Choose something that only loads the dice, and so is no part of the recipe. Without dice, it is the first."""
        return self.dice.pick(moods) if self.dice else moods[0]

    def chance(self, name: str, probability: float) -> bool:
        return self.pick(name, ("no", "yes", "yes"), plain=max(0.0, 1 - 1.5 * probability)) == "yes"

    def part(self, name: str, sort: str = "") -> "Choices":
        """Return the choices of one part of the probe."""
        prefix = f"{self.prefix}{name}/"
        self.recipe.parts[prefix] = sort or prefix
        return replace(self, prefix=prefix)
