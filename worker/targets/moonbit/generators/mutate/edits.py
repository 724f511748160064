"""Small changes to a program's text. Most keep its syntax, so that some mutants are accepted."""

import re
from bisect import bisect
from collections.abc import Callable

from worker.dice import Dice
from worker.targets.moonbit.generators.mutate import damage, dictionary, structure
from worker.targets.moonbit.generators.mutate.editor import IN_LISTS, ON_LINES, Editor, FragmentPool
from worker.targets.moonbit.generators.mutate.fragments import WORDS_OF_ROLE, Fragment, fragments_of
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced

_TERMS = ("value", "value", "value", "type", "type", "pattern", "pattern")
# This reads characters and not tokens, so it also breaks strings, interpolations and regular expressions.
_INSIDE_BRACKETS = re.compile(r"(?<=[(\[{])[^()\[\]{}]+(?=[)\]}])")


def _replace_a_token(editor: Editor) -> str:
    words = (role for role in fragments_of(editor.text) if role in WORDS_OF_ROLE)
    fragment = editor.fragment("name", "name", "Name", "Name", "literal", "operator", "regex", *words)
    return editor.put(fragment, editor.another(fragment.role))


def _replace_a_fragment(editor: Editor) -> str:
    fragment = editor.fragment(*_TERMS, *ON_LINES, *IN_LISTS, "block")
    return editor.put(fragment, editor.another(fragment.role))


def _wrap_a_fragment(editor: Editor) -> str:
    fragment = editor.fragment(*_TERMS, *dictionary.AROUND)
    template = editor.dice.pick(dictionary.AROUND[fragment.role])
    if fragment.role == "value" and template.startswith(("{", "try", "if", "match", "for", "while", "l")):
        template = f"({template})"  # It may stand where only a simple expression can.
    return editor.put(fragment, editor.filled(template, editor.text_of(fragment)))


def _delete_a_fragment(editor: Editor) -> str:
    fragment = editor.fragment(*ON_LINES, *IN_LISTS, among=editor.is_in_a_list)
    return editor.text[: fragment.start] + editor.text[fragment.end :].removeprefix(",").removeprefix(";")


def _add_a_fragment(editor: Editor) -> str:
    fragment = editor.fragment(*ON_LINES, *ON_LINES, *IN_LISTS, among=editor.is_in_a_list)
    old = editor.text_of(fragment)
    both = (old, old if editor.dice.chance(0.25) else editor.another(fragment.role))
    if editor.text[: fragment.start][-1:] in ("", "\n"):
        separator = "\n"
    else:
        separator = "\n  " if fragment.role in ON_LINES else ", "
    return editor.put(fragment, separator.join(editor.dice.some(both, 2)))


def _empty_a_group(editor: Editor) -> str:
    """Empty a pair of brackets, since compilers tend to assume that a list has a first item."""
    groups = [Fragment("item", *found.span()) for found in _INSIDE_BRACKETS.finditer(editor.text)]
    return editor.put(editor.dice.pick(groups), "") if groups else editor.text


def _replace_a_name_everywhere(editor: Editor) -> str:
    """Rename all of a name's uses. This often keeps a program well typed, and so reaches the backends."""
    present = [name for name in dictionary.SCALARS if re.search(rf"\b{name}\b", editor.text)]
    if present and editor.dice.chance(0.6):
        old, new = editor.dice.pick(present), editor.dice.pick(dictionary.SCALARS)
    else:
        fragment = editor.fragment("name", "Name")
        old, new = editor.text_of(fragment), editor.another(fragment.role)
    return re.sub(rf"\b{re.escape(old)}\b", lambda _: new, editor.text) if old else editor.text


_LOCAL_EDITS: tuple[Callable[[Editor], str], ...] = (
    *[_replace_a_token] * 3,
    *[_replace_a_fragment] * 5,
    *[_wrap_a_fragment] * 5,
    *[_add_a_fragment] * 3,
    *[_delete_a_fragment] * 2,
    *structure.EDITS,
)
_EDITS = (
    *_LOCAL_EDITS,
    structure.misplace_a_fragment,
    *[_replace_a_name_everywhere] * 2,
    _empty_a_group,
    *damage.EDITS,
)
_CHARACTERS_FOR_AN_EDIT = 30


def mutant(text: str, pool: FragmentPool, dice: Dice) -> str:
    """Return the text after one or two random edits."""
    for _ in range(dice.pick((1, 1, 1, 2))):
        text = dice.pick(_EDITS)(Editor(text, pool, dice))
    return text


def riddled(text: str, pool: FragmentPool, dice: Dice) -> str:
    """Return the text with edits all over it. The type checker goes on after an error, so one check tries them all."""
    editor = Editor(text, pool, dice)
    count = dice.between(2, max(len(text) // _CHARACTERS_FOR_AN_EDIT, 2))
    changes = [_change(text, dice.pick(_LOCAL_EDITS)(editor)) for _ in range(count)]
    # Where two overlap the smaller wins, or one large edit would undo the rest.
    apart: list[Replacement] = []
    for change in sorted(changes, key=lambda each: each.end - each.start):
        apart += [change] if all(change.end < each.start or each.end < change.start for each in apart) else []
    text = replaced(text, apart)
    return dice.pick(damage.EDITS)(Editor(text, pool, dice)) if dice.chance(0.3) else text


def _change(old: str, new: str) -> Replacement:
    start = _shared_length(old, new)
    tail = _shared_length(old[start:][::-1], new[start:][::-1])
    return Replacement(start, len(old) - tail, new[start : len(new) - tail])


def _shared_length(one: str, other: str) -> int:
    """Return how many characters two texts start with alike."""
    return bisect(range(1, min(len(one), len(other)) + 1), False, key=lambda length: one[:length] != other[:length])
