"""Write many sequences as one program: a function for each operation, and a table that says which to run.

So the compiler's work grows with the package, and hardly with the number of calls. Each step prints one line.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from string import Template

from msgspec.structs import replace

from broker.model.programs import EVERYTHING, MAIN_FILE, Package, Program
from worker.targets.moonbit.generators.calls.operations import Operation, Role, filled
from worker.targets.moonbit.generators.calls.reading import Interface
from worker.targets.moonbit.generators.calls.sequences import MOST_STEPS, Steps
from worker.targets.moonbit.generators.calls.showing import shown
from worker.targets.moonbit.generators.calls.traits import spelled_in
from worker.targets.moonbit.generators.calls.values import Value
from worker.targets.moonbit.generators.splitting import error_lines
from worker.targets.moonbit.ir.types import BIGINT, BYTES, FLOATS, STRING, Type
from worker.targets.moonbit.project.manifests import library_imports
from worker.targets.moonbit.project.modules import modules_of

MARK = "\x02"
"""It starts each line that the harness prints. The module may print lines of its own."""
BEGUN, RAISED, STOPPED, KEPT, BROKEN, VACUOUS = "#!.+-?"

# A number is written five bits a character. Its last character is from the first range, and the others from the second.
_LAST, _MORE = 40, 93
_PRELUDE = Template(Path(__file__).with_name("harness.mbt").read_text(encoding="utf-8")).substitute(
    LAST=_LAST, MORE=_MORE, BEGUN=BEGUN, RAISED=RAISED
)
_READERS = {
    "Bool": "wide() != 0L",
    "Int": "wide().to_int()",
    "UInt": "wide().to_int().reinterpret_as_uint()",
    "Int64": "wide()",
    "UInt64": "wide().reinterpret_as_uint64()",
    "Int16": "Int16::from_int(wide().to_int())",
    "UInt16": "wide().to_int().to_uint16()",
    "Byte": "wide().to_int().to_byte()",
    "Char": "wide().to_int().unsafe_to_char()",
    "Double": "wide().reinterpret_as_double()",
    "Float": "Float::from_double(wide().reinterpret_as_double())",
    "String": "text()",
    "Bytes": "Bytes::makei(next(), _ => next().to_byte())",
    "BigInt": "BigInt::from_string(text())",
}

Line = tuple[str, Sequence[Operation]]
"""A line of the program, and the operations that need it."""


class Harness:
    def __init__(self, sequences: Sequence[Steps], interface: Interface, subject: Program) -> None:
        self._interface = interface
        self._numbers = {each: at for at, each in enumerate(dict.fromkeys(s.operation for q in sequences for s in q))}
        taken = (parameter.type for each in self._numbers for parameter in each.parameters)
        self._pools = {type_: f"pool{at}" for at, type_ in enumerate(dict.fromkeys(taken))}
        self._showers: dict[Type, str] = {}
        entries = [self._encoded(steps) for steps in sequences]
        self.starts = [0, *accumulate(map(len, entries))]
        """Where each sequence is in the table. The program can be told to start at any of them."""
        self._lines = list(self._write())
        code = interface.as_written("".join(f"{line}\n" for line, _ in self._lines))
        own = {alias: name for name, alias in interface.aliases.items()}
        main = Package(is_main=True, imports=library_imports(code) | own)
        moved = _as_dependencies(subject)
        self.program = Program(
            files=moved.files | {MAIN_FILE: f'{code}let table : Bytes = b"{"".join(entries)}"\n'},
            module="moonfarm/harness",
            packages=(*moved.packages, main),
            modules=moved.modules,
            known=EVERYTHING,
        )

    def blamed_by(self, errors: str) -> set[Operation]:
        """Return the operations that need the lines which the compiler's errors name."""
        lines = (line for number in error_lines(errors) for line in self._lines[number - 1 : number])
        return {operation for _, operations in lines for operation in operations}

    def _encoded(self, steps: Steps) -> str:
        """Write the entry's length, and for each step its operation, its number, and its arguments or its literal."""
        pieces: list[str] = []
        for number, operation, arguments, value in steps:
            pieces += _number(self._numbers[operation]), _number(number)
            if operation.role is Role.LITERAL:
                pieces.append(_literal(value, operation.result))
            else:
                pieces += (_number(MOST_STEPS if each is None else each) for each in arguments)
        body = "".join(pieces)
        return _number(len(body)) + body

    def _write(self) -> Iterator[Line]:
        every = list(self._numbers)
        yield from ((line, ()) for line in _PRELUDE.splitlines())
        for operation in every:
            yield from ((line, [operation]) for line in operation.declarations.splitlines())
        for type_, pool in self._pools.items():
            users = [each for each in every if any(parameter.type == type_ for parameter in each.parameters)]
            yield (
                f"let {pool} : FixedArray[Option[{self._spelled(type_)}]] = FixedArray::make({MOST_STEPS + 1}, None)",
                users,
            )
        for type_ in dict.fromkeys(each.result for each in every if each.role in (Role.CALL, Role.LOOK)):
            if text := shown("value", type_, self._interface):
                name = self._showers[type_] = f"show{len(self._showers)}"
                users = [each for each in every if each.result == type_ and each.role in (Role.CALL, Role.LOOK)]
                yield f"fn {name}(value : {self._spelled(type_)}) -> String {{ {text} }}", users
        for operation, at in self._numbers.items():
            yield f"fn step{at}(into : Int) -> Bool raise {{ {'; '.join(self._statements(operation))} }}", [operation]
        arms = "".join(f"{at} => step{at}(into); " for at in range(len(every)))
        yield f"fn run(chosen : Int, into : Int) -> Bool raise {{ match chosen {{ {arms}_ => false }} }}", ()

    def _spelled(self, type_: Type) -> str:
        return f"({spelled_in(type_, self._interface)})"

    def _statements(self, operation: Operation) -> Iterator[str]:
        names, result = [f"a{at}" for at in range(len(operation.parameters))], operation.result
        for name, parameter in zip(names, operation.parameters, strict=True):
            yield f"let {name} = {self._pools[parameter.type]}[next()]" + ".unwrap()" * (not parameter.is_optional)
        code, premise = filled(operation.code, names), filled(operation.premise, names)
        if operation.law:
            setup = "".join(f"{filled(each, names)}; " for each in operation.law.setup)
            verdict = f'try {{ if {code} {{ "{KEPT}" }} else {{ "{BROKEN}" }} }} catch {{ _ => "{BROKEN}" }}'
            whole = f'{setup}if {premise or "true"} {{ {verdict} }} else {{ "{VACUOUS}" }}'
            yield f'say(try {{ {whole} }} catch {{ _ => "{VACUOUS}" }}); true'
            return
        if premise:
            yield f'if !({premise}) {{ say("{STOPPED}"); return false }}'
        annotation = "" if operation.is_typed else f" : {self._spelled(result)}"
        yield f"let value{annotation} = {_reader(result) if operation.role is Role.LITERAL else code}"
        yield f"{self._pools[result]}[into] = Some(value)" if result in self._pools else "ignore(value)"
        if operation.role in (Role.CALL, Role.LOOK) and result in self._showers:
            yield f"note({self._showers[result]}(value))"
        elif operation.role is not Role.LITERAL:
            yield 'say("")'
        yield "true"


def _reader(type_: Type) -> str:
    return f"Array::makei(next(), _ => {_reader(type_.args[0])})" if type_.name == "Array" else _READERS[type_.name]


def _written_number(number: int) -> str:
    text = chr(_LAST + number % 32)
    while number := number // 32:
        text = chr(_MORE + number % 32) + text
    return text


_SMALL_NUMBERS = [_written_number(number) for number in range(1024)]


def _number(number: int) -> str:
    return _SMALL_NUMBERS[number] if number < len(_SMALL_NUMBERS) else _written_number(number)


def _numbers(count: int, numbers: Iterable[int]) -> str:
    return _number(count) + "".join(map(_number, numbers))


def _literal(value: Value, type_: Type) -> str:
    if type_.name == "Array":
        return _number(len(value)) + "".join(_literal(each, type_.args[0]) for each in value)
    if type_ in (STRING, BIGINT):
        return _numbers(len(str(value)), map(ord, str(value)))
    if type_ == BYTES:
        return _numbers(len(value), value)
    signed = struct.unpack("q", struct.pack("d", value))[0] if type_ in FLOATS else (value + 2**63) % 2**64 - 2**63
    # The sign goes into the lowest bit, so that small negative numbers are short too.
    return _number(2 * signed if signed >= 0 else -2 * signed - 1)


def _as_dependencies(subject: Program) -> Program:
    """Move the subject into a folder, to make room for the harness. Each package keeps its name."""

    def moved(path: str) -> str:
        return f"subject/{path}".rstrip("/")

    packages = (
        replace(each, folder=moved(each.folder), name=subject.name_of(each), is_entered=False)
        for each in subject.packages
    )
    return Program(
        files={moved(path): text for path, text in subject.files.items()},
        packages=tuple(packages),
        modules=tuple(replace(each, folder=moved(each.folder)) for each in modules_of(subject)),
    )
