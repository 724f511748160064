"""Where the programs come from that are rewritten."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from broker.model.messages import Examine
from broker.model.programs import one_file
from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.corpus import forms, swarm_probes
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.rewrite.excerpts import (
    PURE_PACKAGES,
    as_one_program,
    examples_in,
    excerpt,
    is_runnable,
    usable,
)
from worker.targets.moonbit.generators.rewrite.fitting import checked, error_places
from worker.targets.moonbit.generators.rewrite.novelty import is_reproducer_of_any
from worker.targets.moonbit.project.packages import role_of
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, located

_MOST_BYTES = 2500
_LARGEST_FILE = 60_000
_FOR_ONE_TARGET = re.compile(r"(?<!non)(?:js|native|wasm|llvm)")
_ORIGINS = ("library",) * 3 + ("form",) * 3 + ("swarm",) * 3


def programs(job: Examine, settings: Generation, library: Path, dice: Dice) -> Iterator[str | None]:
    """Yield a program for each draw, without end, or None if a draw gives none. The compiler may refuse one."""
    fixed = [each for each in job.reproducers if not is_reproducer_of_any(each, job.known)]
    given = {"corpus": job.corpus, "reproducer": fixed, "form": list(forms().values())}
    origins = _ORIGINS + ("corpus",) * (5 if job.corpus else 0) + ("reproducer",) * bool(fixed)
    probes: list[str] = []
    while True:
        origin = dice.pick(origins)
        if origin == "library":
            yield _of_library(library, dice)
        elif origin == "swarm":
            probes = probes or swarm_probes(dice, settings)
            yield of_file(probes.pop(), dice) if probes else None
        else:
            yield of_file(dice.pick(given[origin]), dice)


def of_file(file: str, dice: Dice) -> str | None:
    """Return an excerpt of one file, from its `main`, its tests or the examples in its documentation."""
    every = (*usable(file), *usable(examples_in(file)))
    if len(file) <= _MOST_BYTES and any(each.is_main and is_runnable(each) for each in every):
        return as_one_program([each for each in every if each.kind != "test"])
    return excerpt(list(filter(is_runnable, every)), every, _MOST_BYTES, dice)


def pruned(text: str, compiler: CompilerUnderTest, rounds: int = 4) -> str | None:
    """Return the program without the declarations that the compiler refuses, or None if no test is left.

    A function of the library that cannot be copied is thus left to the library.
    """
    for _ in range(rounds):
        if (result := checked(one_file(text), compiler)).status != "rejected":
            return text if result.status == "valid" else None
        places = error_places(text, result)
        placed = located(text)
        refused = [each for start, each in placed if any(0 <= place - start < len(each.text) for place in places)]
        if not refused or any(each.is_main for each in refused):
            return None
        text = as_one_program([each for _, each in placed if each not in refused])
        for each in refused:
            text = re.sub(rf"^  {each.name}\(\) catch .*\n", "", text, flags=re.MULTILINE)
        if text.endswith("fn main {\n}\n"):
            return None
    return None


def _of_library(library: Path, dice: Dice) -> str | None:
    """Return a few tests or examples of one file, with copies of the library's functions that they call."""
    if not (files := _files_of(library)):
        return None
    path = dice.pick(files)
    package, file = path.parent, _read(path)
    code = file + examples_in(file)
    own = usable(code, package.name)
    others = dict.fromkeys((*_copyable(package), *_test_helpers(package)))
    if text := excerpt(list(filter(is_runnable, own)), list(others), _MOST_BYTES, dice):
        return text
    # Its functions are too large to copy, so only the tests are rewritten.
    alone = usable(code.replace(f"@{package.name}.", f"@{package.relative_to(library).as_posix()}."))
    return excerpt(list(filter(is_runnable, alone)), alone if role_of(path.name) == "test" else (), _MOST_BYTES, dice)


@cache
def _files_of(library: Path) -> list[Path]:
    paths = (path for package in sorted(PURE_PACKAGES) for path in sorted((library / package).glob("*.mbt*")))
    small = (path for path in paths if path.stat().st_size <= _LARGEST_FILE and "bench" not in path.name)
    return [path for path in small if re.search(r"^(?:/// ?)?test\b", _read(path), re.MULTILINE)]


@cache
def _copyable(package: Path) -> Sequence[Declaration]:
    """Return what another package can define as well. That leaves out the built-in types, and their implementations."""
    paths = sorted(package.glob("*.mbt"))
    sources = (path for path in paths if role_of(path.name) == "source" and not _FOR_ONE_TARGET.search(path.stem))
    every = [each for path in sources for each in usable(_read(path), package.name)]
    is_built_in = package.name in ("builtin", "debug", "ref")
    own_types = set() if is_built_in else {each.name for each in every if each.kind in TYPE_KINDS}

    def can_be_copied(each: Declaration) -> bool:
        if each.kind == "impl":
            return bool(own_types.intersection(each.owners)) and not {"ToJson", "FromJson"}.intersection(each.owners)
        is_syntax = any(name.startswith(('"', "op_", "iter")) or name in ("at", "set") for name in each.names)
        if each.kind == "fn":
            return not is_syntax or bool(own_types.intersection(each.owners))
        return each.kind in ("let", "const") or each.name in own_types

    return list(filter(can_be_copied, every))


@cache
def _test_helpers(package: Path) -> Sequence[Declaration]:
    paths = (path for path in sorted(package.glob("*test.mbt")) if path.stat().st_size <= _LARGEST_FILE)
    return [each for path in paths for each in usable(_read(path), package.name) if each.kind != "test"]


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
