"""Edits that break a rule which a later pass of the compiler may take for granted."""

from collections.abc import Callable

from worker.targets.moonbit.generators.mutate.dictionary import OF_ROLE
from worker.targets.moonbit.generators.mutate.editor import IN_LISTS, ON_LINES, Editor
from worker.targets.moonbit.generators.mutate.fragments import Fragment, fragments_of
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, located
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced

_NEIGHBOURS = 4
_MISTAKEN_FOR = {
    "value": ("pattern", "type", "statement", "item"),
    "pattern": ("value", "type", "parameter", "lexer"),
    "type": ("value", "Name", "generic"),
    "statement": ("declaration", "definition", "arm", "value"),
    "declaration": ("statement", "member"),
    "member": ("parameter", "declaration", "field"),
    "parameter": ("pattern", "member", "item", "type"),
    "arm": ("statement",),
    "attribute": ("value", "option"),
    "generic": ("type", "parameter"),
}


def _neighbour_of(fragment: Fragment, editor: Editor) -> Fragment:
    """Pick one of the nearest fragments that have the same role and another text, and do not overlap this one."""
    alike = fragments_of(editor.text).get(fragment.role, [])
    others = (each for each in alike if editor.text_of(each) != editor.text_of(fragment))
    apart = [each for each in others if each.end <= fragment.start or fragment.end <= each.start]
    nearest = sorted(apart, key=lambda each: abs(each.start - fragment.start))[:_NEIGHBOURS]
    return editor.dice.pick(nearest) if nearest else fragment


def _swap_neighbours(editor: Editor) -> str:
    one = editor.fragment(*ON_LINES, *IN_LISTS, "name", "Name")
    other = _neighbour_of(one, editor)
    swaps = ((one, other), (other, one))
    return replaced(editor.text, {Replacement(old.start, old.end, editor.text_of(new)) for old, new in swaps})


def _repeat_a_neighbour(editor: Editor) -> str:
    """Give two binders, labels, fields, constructors or type parameters one name."""
    fragment = editor.fragment("name", "name", "Name", "pattern", "parameter", "literal")
    return editor.put(fragment, editor.text_of(_neighbour_of(fragment, editor)))


def _refer_to_itself(editor: Editor) -> str:
    """Make a declaration name itself, in place of a type or a value in it."""
    named = [(start, each) for start, each in located(editor.text) if each.name and not each.is_main]
    if not named:
        return editor.text
    start, declaration = editor.dice.pick(named)
    roles = ("type", "Name") if declaration.kind in TYPE_KINDS else ("value", "pattern")
    fragment = editor.fragment(*roles, among=lambda each: start < each.start < start + len(declaration.text))
    template = editor.dice.pick(("$", "$", "$[$type]", "$?") if declaration.kind in TYPE_KINDS else ("$", "$($value)"))
    return editor.put(fragment, editor.filled(template, declaration.name or "")) if fragment.end else editor.text


def misplace_a_fragment(editor: Editor) -> str:
    fragment = editor.fragment(*_MISTAKEN_FOR)
    return editor.put(fragment, editor.another(editor.dice.pick(_MISTAKEN_FOR[fragment.role])))


def _declare_again(editor: Editor) -> str:
    """Add a second declaration of a name that differs in one fragment, so that the two disagree."""
    whole = editor.fragment("declaration", "definition", "member")
    part = editor.fragment(
        "type",
        "parameter",
        "generic",
        "member",
        "Name",
        among=lambda each: whole.start < each.start < each.end <= whole.end,
    )
    if not part.end:
        return editor.text
    copy = editor.text[whole.start : part.start] + editor.another(part.role) + editor.text[part.end : whole.end]
    return editor.put(whole, "\n".join(editor.dice.some((editor.text_of(whole), copy), 2)))


def _add_a_declaration(editor: Editor) -> str:
    before = editor.fragment("declaration", "definition")
    new = editor.filled(editor.dice.pick(OF_ROLE["declaration"]), "$")
    return editor.put(before, f"{new}\n{editor.text_of(before)}")


EDITS: tuple[Callable[[Editor], str], ...] = (
    _swap_neighbours,
    *[_repeat_a_neighbour] * 2,
    _refer_to_itself,
    _declare_again,
    *[_add_a_declaration] * 2,
)
