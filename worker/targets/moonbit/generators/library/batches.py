"""Write many cases as one program. Arguments come from tables, so the optimiser cannot fold them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from broker.model.programs import one_file
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.callbacks import SEEN
from worker.targets.moonbit.generators.library.cases import LibraryCase
from worker.targets.moonbit.generators.library.language_forms import declarations_for
from worker.targets.moonbit.generators.library.terms import CallState, LiteralTerm, Term, TermWriter, as_block
from worker.targets.moonbit.generators.splitting import error_lines
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import CHAR, DOUBLE, FLOAT, Type
from worker.targets.moonbit.project.packages import LIBRARY
from worker.targets.moonbit.semantics.models.floats import bytes_of

REREADING = "\x02=\n"
"""A case prints this before it reads a collection back. It prints more only if the readings disagree."""

_PRELUDE = [
    SEEN,
    "let count : Ref[Int] = { val: 0 }",
    "let start : Int = moonfarm_start()",
    'fn begin(at : Int) -> Unit { seen.clear(); println("\\u{2}#\\{at}") }',
    "fn is_due() -> Bool { if count.val >= start { begin(count.val) }; count.val += 1; count.val > start }",
    "fn pick(table : Bytes, at : Int) -> Int { table[2 * at].to_int() * 256 + table[2 * at + 1].to_int() }",
    "fn word(table : Bytes, at : Int) -> Int { (pick(table, 2 * at) << 16) | pick(table, 2 * at + 1) }",
    "fn wide(table : Bytes, at : Int) -> Int64 { word(table, at).to_int64() & 0xFFFFFFFFL }",
]
_FROM_BITS = {
    DOUBLE: (64, "((wide(table, 2 * at) << 32) | wide(table, 2 * at + 1)).reinterpret_as_double()"),
    FLOAT: (32, "Float::reinterpret_from_int(word(table, at))"),
    CHAR: (32, "word(table, at).unsafe_to_char()"),
}
_PACKAGE = re.compile(rf"{LIBRARY}/([\w/]+)")
_REREADER = "fn reread"

Line = tuple[str, Sequence[LibraryCase]]
"""A line of the program, and the cases that need it."""


class CallBatch:
    """Each argument and each function has a line of its own, so that a refusal costs only the cases on that line."""

    def __init__(self, cases: Sequence[LibraryCase], rereads: bool) -> None:
        """With `rereads`, each collection that a call leaves is also put to the laws that read it back."""
        groups: dict[object, list[LibraryCase]] = defaultdict(list)
        for case in cases:
            groups[case.call.function, case.shown, case.is_brief].append(case)
        self._groups = list(groups.values())
        self.cases = [case for group in self._groups for case in group]
        self._pools: dict[Type, dict[str, list[LibraryCase]]] = defaultdict(lambda: defaultdict(list))
        self._text_of, self._terms = cache(as_block), dict[str, Term]()
        for case in self.cases:
            for parameter, arg in zip(case.call.function.parameters, case.call.args, strict=True):
                self._pools[parameter.type][self._text_of(arg)].append(case)
                self._terms[self._text_of(arg)] = arg
        self._places = {type_: {text: at for at, text in enumerate(pool)} for type_, pool in self._pools.items()}
        laws = self._reading_laws() if rereads else {}
        self._rereaders = {type_: f"reread{at}" for at, type_ in enumerate(laws)}
        self._lines: list[Line] = [
            *((line, ()) for line in _PRELUDE),
            *((self._rereader(type_, each), ()) for type_, each in laws.items()),
            *self._declarations(),
            *(line for number, type_ in enumerate(self._pools) for line in self._pool(number, type_)),
            *((f"fn calls{at}() -> Unit {{ {self._loop(each)} }}", each) for at, each in enumerate(self._groups)),
            (f"fn main {{ {'; '.join(f'calls{at}()' for at in range(len(self._groups)))} }}", ()),
        ]
        self.program = one_file("".join(f"{line}\n" for line, _ in self._lines))

    def blamed_by(self, errors: str) -> set[LibraryCase]:
        """Return the cases on the lines that the errors name, or else those that use a package that they name."""
        packages = [f"@{name}." for name in _PACKAGE.findall(errors)]
        lines = self._named_by(errors) or [line for line in self._lines if any(name in line[0] for name in packages)]
        return {case for _, cases in lines for case in cases}

    def refuses_rereading(self, errors: str) -> bool:
        lines = self._named_by(errors)
        return bool(self._rereaders) and (not lines or any(text.startswith(_REREADER) for text, _ in lines))

    def end_of_group(self, at: int) -> int:
        end = 0
        return next(end for group in self._groups if (end := end + len(group)) > at)

    def _named_by(self, errors: str) -> list[Line]:
        return [line for number in error_lines(errors) for line in self._lines[number - 1 : number]]

    def _reading_laws(self) -> dict[Type, list[LibraryFunction]]:
        types = {term.type: first.catalogue for first, *_ in self._groups for term in first.collections.values()}
        return {type_: laws for type_, catalogue in types.items() if (laws := catalogue.reading_laws_of(type_))}

    def _rereader(self, type_: Type, laws: Sequence[LibraryFunction]) -> str:
        agree = " && ".join(f"({str(law.template).format('c')})" for law in laws)
        body = f'println("\\u{{2}}="); if !({agree}) {{ println("disagree") }}'
        return f"fn {self._rereaders[type_]}(c : {spelled(type_)}) -> Unit {{ {body} }}"

    def _declarations(self) -> Iterator[Line]:
        users: dict[str, list[LibraryCase]] = defaultdict(list)
        for group in self._groups:
            for declaration in declarations_for(group[0].call.function.template or ""):
                users[declaration] += group
        return iter(users.items())

    def _pool(self, number: int, type_: Type) -> Iterator[Line]:
        pool, heading = self._pools[type_], f"fn pool{number}(at : Int) -> ({spelled(type_)})"
        users = [case for each in pool.values() for case in each]
        literals = [term for text in pool if isinstance(term := self._terms[text], LiteralTerm)]
        if type_ in _FROM_BITS and len(literals) == len(pool):
            # As bytes, thousands of numbers take no time to compile.
            width, number_at = _FROM_BITS[type_]
            values = (each.make(CallState()) for each in literals)
            table = _as_bytes(b"".join(each.to_bytes(4) if type_ == CHAR else bytes_of(each, width) for each in values))
            yield f"let table{number} : Bytes = {table}", users
            yield f"{heading} {{ let table = table{number}; {number_at} }}", users
            return
        yield f"{heading} {{ match at {{", users
        yield from ((f"  {at} => {text}", each) for at, (text, each) in enumerate(pool.items()))
        yield "  _ => panic() } }", users

    def _loop(self, group: Sequence[LibraryCase]) -> str:
        first, numbers = group[0], {type_: at for at, type_ in enumerate(self._pools)}
        types = [each.type for each in first.call.function.parameters]
        pairs = (pair for case in group for pair in zip(types, case.call.args, strict=True))
        table = b"".join(self._places[type_][self._text_of(arg)].to_bytes(2) for type_, arg in pairs)
        writer = TermWriter()
        args = [writer.named(f"pool{numbers[t]}(pick(table, {len(types)} * n + {at}))") for at, t in enumerate(types)]
        rest = first.statements(writer, args, self._rereaders)
        body = "; ".join([*writer.lines, *rest])
        if first.call.function.raises:
            body = " ".join(first.guarded([body]))
        return f"let table = {_as_bytes(table)}; for n in 0..<{len(group)} {{ if is_due() {{ {body} }} }}"


def _as_bytes(content: bytes) -> str:
    return 'b"' + "".join(f"\\x{each:02x}" for each in content) + '"'
