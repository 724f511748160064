"""What an edit works with: one program's fragments, other parents' fragments, and the dictionary."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from worker.dice import Dice
from worker.targets.moonbit.generators.mutate import dictionary
from worker.targets.moonbit.generators.mutate.fragments import WORDS_OF_ROLE, Fragment, fragments_of

ON_LINES = ("statement", "arm", "member", "declaration", "definition")
IN_LISTS = ("value", "item", "field", "parameter", "generic", "attribute", "type", "pattern")
_HOLE = re.compile(rf"\$({'|'.join(dictionary.OF_ROLE)})?")
_DEEPEST_TEMPLATE = 3


@dataclass(frozen=True)
class FragmentPool:
    """The fragments of a batch's parents, by their roles."""

    texts: dict[str, list[str]]

    @classmethod
    def of(cls, parents: Sequence[str]) -> "FragmentPool":
        texts: dict[str, list[str]] = defaultdict(list)
        for text in parents:
            for role, fragments in fragments_of(text).items():
                texts[role] += [text[fragment.start : fragment.end] for fragment in fragments]
        return cls(texts)


@dataclass(frozen=True)
class Editor:
    text: str
    pool: FragmentPool
    dice: Dice

    def is_in_a_list(self, fragment: Fragment) -> bool:
        before = self.text[max(fragment.start - 9, 0) : fragment.start].rstrip()
        return fragment.role in ON_LINES or before.endswith((",", "(", "[", "{"))

    def fragment(self, *roles: str, among: Callable[[Fragment], bool] | None = None) -> Fragment:
        """Pick a fragment that has one of these roles. A role that is listed twice is twice as likely."""
        found = fragments_of(self.text)
        if among:
            found = {role: list(filter(among, found.get(role, ()))) for role in roles}
        present = [role for role in roles or found if found.get(role)]
        return self.dice.pick(found[self.dice.pick(present)]) if present else Fragment("declaration", 0, 0)

    def text_of(self, fragment: Fragment) -> str:
        return self.text[fragment.start : fragment.end]

    def put(self, fragment: Fragment, new: str) -> str:
        return self.text[: fragment.start] + new + self.text[fragment.end :]

    def filled(self, template: str, inner: str = "", depth: int = 0) -> str:
        """Fill a template's holes: `$` with `inner`, and `$type` and its like mostly with fragments of this program."""

        def text_for(hole: re.Match[str]) -> str:
            if not (role := hole[1]):
                return inner
            own = fragments_of(self.text).get(role)
            if depth >= _DEEPEST_TEMPLATE:
                return self.text_of(self.dice.pick(own)) if own else dictionary.OF_ROLE[role][0]
            if own and self.dice.chance(0.75):
                return self.text_of(self.dice.pick(own))
            return self.filled(self.dice.pick(dictionary.OF_ROLE[role]), "$", depth + 1)

        return _HOLE.sub(text_for, template)

    def another(self, role: str) -> str:
        """Return a text for this role: from the dictionary, from another parent or from this program."""
        if role in WORDS_OF_ROLE:
            return self.dice.pick(WORDS_OF_ROLE[role])
        origin = self.dice.below(5)
        if origin < 2 and role in dictionary.OF_ROLE:
            return self.filled(self.dice.pick(dictionary.OF_ROLE[role]), "$")
        if origin == 2 and self.pool.texts.get(role):
            return self.dice.pick(self.pool.texts[role])
        own = self.text_of(self.fragment(role))
        return own or self.filled(self.dice.pick(dictionary.OF_ROLE.get(role, ("",))), "$")
