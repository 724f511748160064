"""Edits that break the syntax, as half-typed code does. The compiler type-checks whatever its parser recovers."""

from collections.abc import Callable

from worker.targets.moonbit.generators.mutate.dictionary import entries
from worker.targets.moonbit.generators.mutate.editor import IN_LISTS, ON_LINES, Editor
from worker.targets.moonbit.syntax import KEYWORDS, Token, tokenize

_WORDS = (
    *sorted(KEYWORDS),
    *entries(r"""
, ¦ ; ¦ : ¦ :: ¦ . ¦ .. ¦ ~ ¦ ? ¦ ! ¦ = ¦ => ¦ -> ¦ | ¦ & ¦ _ ¦ () ¦ [] ¦ {} ¦ ( ¦ [ ¦ { ¦ ) ¦ ] ¦ } ¦ ¶ ¦ - ¦ =~ ¦ ..<
l~: ¦ nocancel ¦ declare ¦ where ¦ extend ¦ @a ¦ # ¦ " ¦ \{ ¦ |> ¦ <+
"""),
)


def _some_tokens(editor: Editor, most: int) -> list[Token]:
    """Pick a few tokens in a row from one fragment. Small fragments are the most, and hold the rare syntax."""
    fragment = editor.fragment(*ON_LINES, *IN_LISTS)
    tokens = [each._replace(start=fragment.start + each.start) for each in tokenize(editor.text_of(fragment))]
    at = editor.dice.below(len(tokens))
    return tokens[at : at + editor.dice.between(1, most)] or [Token("newline", "", 0)]


def _delete_tokens(editor: Editor) -> str:
    tokens = _some_tokens(editor, 2)
    return f"{editor.text[: tokens[0].start]} {editor.text[tokens[-1].end :]}"


def _insert_a_token(editor: Editor) -> str:
    (token,) = _some_tokens(editor, 1)
    end = editor.dice.pick((token.start, token.end))
    return f"{editor.text[: token.start]} {editor.dice.pick(_WORDS)} {editor.text[end:]}"


def _leave_unfinished(editor: Editor) -> str:
    """Cut a fragment short, and close the brackets that are then open."""
    fragment = editor.fragment(*ON_LINES, "value", "pattern", "parameter")
    tokens = list(tokenize(editor.text_of(fragment)))
    kept, closers = tokens[: editor.dice.below(len(tokens))], ""
    for token in kept:
        if token.text in ("(", "[", "{"):
            closers = ")]}"["([{".index(token.text)] + closers
        closers = closers.removeprefix(token.text)
    return editor.put(fragment, editor.text_of(fragment)[: kept[-1].end if kept else 0] + closers)


EDITS: tuple[Callable[[Editor], str], ...] = (_delete_tokens, _insert_a_token, _leave_unfinished)
