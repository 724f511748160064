"""Make whole programs of the pieces of code in an issue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from worker.planning.issues import IssueText
from worker.targets.moonbit.campaign.issues.snippets import code_blocks, inline_calls
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, declarations
from worker.targets.moonbit.syntax.statements import ASSIGNMENTS, parse, words

DESCRIPTION = "its description"
MOST_PROGRAMS = 8
LONGEST_PROGRAM = 20_000
_LONGEST_TEXT = 100_000
_MOST_BLOCKS = 100
_TOP_LEVEL = ("fn", "test", "impl", "const", "using", "typealias", "fnalias", "traitalias", "extend", *TYPE_KINDS)
_GIVES_NO_VALUE = ("let", "letrec", "for", "while", "guard", "if", "defer", "return", "println", "debug", "ignore")
_PRINTERS = ("println", "debug", "ignore")


@dataclass(frozen=True)
class IssueProgram:
    place: str
    """Where the issue has it, such as "comment 2"."""
    form: Literal["whole", "declarations", "statements", "inline"]
    """A whole program came with its own `main` or tests."""
    spellings: tuple[str, ...]
    """Its text. If the farm prints a value for it, there is one text for each way to print."""


def programs_in(issue: IssueText) -> tuple[list[IssueProgram], list[str]]:
    """Return an issue's programs, and a sentence for each part that is left out."""
    texts = {DESCRIPTION: issue.body} | {f"comment {number}": text for number, text in enumerate(issue.comments, 1)}
    skipped = [f"{place} is too long to read" for place, text in texts.items() if len(text) > _LONGEST_TEXT]
    texts = {place: text for place, text in (texts | {"its title": issue.title}).items() if len(text) <= _LONGEST_TEXT}
    blocks = [(place, code) for place, text in texts.items() for code in code_blocks(text)]
    if len(blocks) > _MOST_BLOCKS:
        skipped.append(f"only the first {_MOST_BLOCKS} of its {len(blocks)} blocks of code were read")
    inline = (
        IssueProgram(place, "inline", _in_a_test([], declarations(call)))
        for place, text in texts.items()
        for call in inline_calls(text)
    )
    distinct: dict[tuple[str, ...], IssueProgram] = {}
    for program in (*_of_blocks(blocks[:_MOST_BLOCKS]), *inline):
        if len(program.spellings[0]) > LONGEST_PROGRAM:
            skipped.append(f"a program in {program.place} has over {LONGEST_PROGRAM:,} characters")
        else:
            distinct.setdefault(program.spellings, program)
    if len(distinct) > MOST_PROGRAMS:
        skipped.append(f"only the first {MOST_PROGRAMS} of its {len(distinct)} programs were tried")
    return list(distinct.values())[:MOST_PROGRAMS], skipped


def _of_blocks(blocks: Sequence[tuple[str, str]]) -> Iterator[IssueProgram]:
    """Yield a program for each block, with what it needs of the others. One that only serves another is none."""
    parsed = [declarations(code) for _, code in blocks]
    needed = [_blocks_needed_by(at, parsed) for at in range(len(blocks))]
    for at, (place, code) in enumerate(blocks):
        own = parsed[at]
        borrowed = [each.text for other in sorted(needed[at]) for each in _definitions(parsed[other])]
        if any(map(_is_entry, own)):
            yield IssueProgram(place, "whole", ("\n\n".join([*borrowed, code]),))
        elif _has_statements(own):
            top_level = [each.text for each in own if each.kind in _TOP_LEVEL]
            inside = [each for each in own if each.kind not in _TOP_LEVEL]
            yield IssueProgram(place, "statements", _in_a_test([*borrowed, *top_level], inside))
        elif not any(at in needs and (other not in needed[at] or other > at) for other, needs in enumerate(needed)):
            yield IssueProgram(place, "declarations", ("\n\n".join([*borrowed, code]),))


def _blocks_needed_by(at: int, blocks: Sequence[Sequence[Declaration]]) -> set[int]:
    """Return the other blocks that define what this one uses. The nearest earlier block wins over a rival."""
    by_nearness = [*range(at - 1, -1, -1), *range(at + 1, len(blocks))]
    program, taken = list(blocks[at]), set[int]()
    while True:
        defined = {(each.owners, each.name) for each in program if each.name and each.kind != "test"}
        own_names = {name for each in program for name in each.names}
        missing = {name for each in program for name in each.mentions} - own_names
        for other in by_nearness:
            offered = _definitions(blocks[other])
            is_rival = any((each.owners, each.name) in defined for each in offered)
            is_used = any(each.names & missing for each in offered)
            only_implements = bool(offered) and all(own_names.intersection(each.owners) for each in offered)
            if other not in taken and not is_rival and (is_used or only_implements):
                taken.add(other)
                program += offered
                break
        else:
            return taken


def _definitions(block: Sequence[Declaration]) -> list[Declaration]:
    """Return what another block may use. A `let` is a global, unless it stands among statements."""
    kinds = _TOP_LEVEL if any(each.kind not in (*_TOP_LEVEL, "let") for each in block) else (*_TOP_LEVEL, "let")
    return [each for each in block if each.kind in kinds and not _is_entry(each)]


def _is_entry(declaration: Declaration) -> bool:
    is_init = (declaration.kind, declaration.name, declaration.owners) == ("fn", "init", ())
    return declaration.is_main or is_init or declaration.kind == "test"


def _has_statements(block: Sequence[Declaration]) -> bool:
    return any(each.kind not in (*_TOP_LEVEL, "let") for each in block)


def _in_a_test(top_level: Sequence[str], inside: Sequence[Declaration]) -> tuple[str, ...]:
    """Put loose statements in a test, where they may raise, and print the value of each bare expression."""

    def spelled(printer: str) -> str:
        lines = (f"  {printer}({each.text})" if _is_expression(each) else f"  {each.text}" for each in inside)
        return "\n\n".join([*top_level, "\n".join(["test {", *lines, "}\n"])])

    return tuple(dict.fromkeys(map(spelled, _PRINTERS)))


def _is_expression(statement: Declaration) -> bool:
    is_a_check = statement.kind.endswith("inspect") or statement.kind.startswith("assert_")
    assigns = not ASSIGNMENTS.isdisjoint(words(parse(statement.text)))
    return not (statement.kind in _GIVES_NO_VALUE or is_a_check or assigns)
