"""Take out whole tests, declarations and bodies. Files and packages go with their last declaration."""

from collections.abc import Iterator

from worker.targets.moonbit.project.tests import tests_in
from worker.targets.moonbit.reduce.editing import ParsedProgram, Splice, TextCandidate, chunks
from worker.targets.moonbit.reduce.headings import plain_value, result_type
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS
from worker.targets.moonbit.syntax.reach import reached
from worker.targets.moonbit.syntax.scopes import free

_MOST_HALVINGS = 4


def only_test(name: str | None, parsed: ParsedProgram) -> Iterator[TextCandidate]:
    """Keep only what the named test needs or, with no name, what `main` needs."""
    for path, text in parsed.program.files.items() if name else ():
        for test in tests_in(path, text):
            if test.name == name:
                yield parsed.keeping(at for at in parsed.entries if parsed.declarations[at] is test.declaration)
    if name is None:
        yield parsed.keeping(at for at in parsed.entries if parsed.declarations[at].is_main)


def fewer_entries(parsed: ParsedProgram) -> Iterator[TextCandidate]:
    """Keep half of the entries, which usually has the failure. Then try the code that no entry runs too."""
    entries = parsed.entries
    for chunk in chunks(entries, 2):
        yield parsed.keeping(chunk)
    used = reached(parsed.declarations, entries)
    roots = [*(at for at in range(len(parsed.declarations)) if at not in used), *entries]
    for chunk in chunks(roots, 2):
        yield parsed.keeping(chunk)
    for chunk in chunks(roots, _MOST_HALVINGS):
        yield parsed.keeping(set(roots) - set(chunk))


def no_entries(parsed: ParsedProgram) -> Iterator[TextCandidate]:
    """Drop every entry, since a compiler may crash on a declaration that nothing runs."""
    yield parsed.keeping(at for at in range(len(parsed.declarations)) if at not in parsed.entries)


def drop_declarations(parsed: ParsedProgram) -> Iterator[list[Splice]]:
    """Drop the declarations that only seem to be used. A method's name, say, may be another type's too."""
    taken = frozenset().union(*(free(each.text) for each in parsed.declarations))

    def may_be_unused(at: int) -> bool:
        each = parsed.declarations[at]
        if each.kind in TYPE_KINDS:
            return not parsed.mentioned[each.name or ""]
        is_doubled = sum(other.name == each.name for other in parsed.declarations) > 1
        return bool(each.owners) or is_doubled or each.name not in taken

    for chunk in chunks([at for at in range(len(parsed.declarations)) if may_be_unused(at)]):
        yield [parsed.whole(at) for at in chunk]


def empty_bodies(parsed: ParsedProgram) -> Iterator[list[Splice]]:
    """Replace functions' bodies by a plain value of their type, or by `panic()`."""
    edits = [
        Splice(at, body.start, body.end, new)
        for at, text, body in parsed.bodies()
        if parsed.declarations[at].kind in ("fn", "impl") and at not in parsed.entries
        if len(new := f"{{ {plain_value(result_type(text)) or 'panic()'} }}") + 4 < body.end - body.start
    ]
    return map(list, chunks(edits))
