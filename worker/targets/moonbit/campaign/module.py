"""`generation.module`: a person's module. The task folder keeps a copy, and each order carries one package of it."""

import math
import os
from bisect import bisect
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError, NothingLeftToTest
from broker.model.programs import Program
from broker.model.records import Notice, Record, to_json
from worker.planning.planner import CodeUnderTest
from worker.targets.moonbit.campaign.discovery import WORKSPACE_FILE, root_of
from worker.targets.moonbit.campaign.project import read_program
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.subjects import subject_for

COPY = "module.json"
# Its multiples spread evenly between 0 and 1, so a package's turns do not come in runs.
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class ModuleCopy(Record, frozen=True, kw_only=True):
    """`module.json`."""

    program: Program
    sizes: dict[str, dict[str, int]]
    """For each source, how much it has to test in each package, by the package's full name. The largest is first."""

    def idle_sources(self, turns: Mapping[str | None, int], left_out: Collection[str]) -> list[str]:
        """Name the sources that get no seed now. All wait until the first has had a turn at each of its packages."""
        first, *others = self.sizes
        if turns.get(first, 0) < len(self.sizes[first]):
            return others
        return [source for source, sizes in self.sizes.items() if all(name in left_out for name in sizes)]

    def check_something_is_left(self, notices: Sequence[Notice]) -> None:
        """Raise if the samples' notices have left out each package, or one that it imports."""
        packages = set(map(self.program.name_of, self.program.packages))
        broken = {name: notice for notice in notices for name in notice.left_out if name in packages}
        if not broken:
            return
        for name in {name for sizes in self.sizes.values() for name in sizes}:
            needed = subject_for(self.program, name, with_tests=False)
            if broken.keys().isdisjoint(map(needed.name_of, needed.packages)):
                return
        name, notice = next(iter(broken.items()))
        error = notice.detail.removeprefix("which the hunt leaves out ")
        raise NothingLeftToTest(
            f"there is nothing to hunt, since {name} is {notice.subject} {error}",
            "mend that error, and start a new hunt",
        )

    def subject(self, source: str, turn: int, left_out: Collection[str]) -> Program:
        """Return the package for a source's turn. Each has one turn, and after that they take turns by their sizes."""
        every = self.sizes[source]
        sizes = {name: size for name, size in every.items() if name not in left_out} or every
        if turn < len(every):
            name = list(every)[turn]
        else:
            totals = list(accumulate(sizes.values()))
            name = list(sizes)[bisect(totals, turn * _GOLDEN_RATIO % 1 * totals[-1])]
        return subject_for(self.program, name, with_tests=source_named(source).needs_tests)


def found_module(given: str, base: Path) -> str:
    """Return the module's folder as an absolute path."""
    path = os.path.realpath(base / os.path.expanduser(given))  # noqa: PTH111 (Path's may raise)
    if not os.path.isdir(path):  # noqa: PTH112
        raise FarmError(f"`{given}` is not a folder", "name the folder of a MoonBit module, or of a package in one")
    return path


def read_module(path: Path, generator: str) -> CodeUnderTest:
    """Read the module or package, and ask each of the generator's sources what it can test there."""
    if not (root_of(path) or (path / WORKSPACE_FILE).is_file()):
        raise FarmError(
            f"{path} is in no MoonBit module: no moon.mod or moon.mod.json is in it or above it",
            "name the folder of a module, of a package in one, or of a workspace",
        )
    program = read_program(path)
    names = [program.name_of(package) for package in program.packages if package.is_entered]
    sizes: dict[str, dict[str, int]] = {}
    functions: list[str] = []
    left_out: dict[Notice, list[str]] = {}
    for part in source_named(generator).parts or (generator,):
        source = source_named(part)
        found = {name: source.inventory(subject_for(program, name, with_tests=source.needs_tests)) for name in names}
        largest_first = sorted(found.items(), key=lambda pair: -pair[1].size)
        sizes[part] = {name: inventory.size for name, inventory in largest_first if inventory.size}
        functions += (function for inventory in found.values() for function in inventory.functions)
        for notice in (notice for inventory in found.values() for notice in inventory.notices):
            left_out.setdefault(replace(notice, left_out=()), []).extend(notice.left_out)
    notices = tuple(replace(cause, left_out=tuple(sorted(names))) for cause, names in left_out.items())
    for reason in dict.fromkeys(program.unrun.values()):
        unread = tuple(name for name, own in program.unrun.items() if own == reason)
        notices += (Notice("skipped", "code that the hunt leaves out", program.module, f"since {reason}", unread, ""),)
    if not any(sizes.values()):
        raise FarmError(
            "; ".join((f"{path} has nothing that a hunt can test", *(notice.words for notice in notices))),
            "name a module or a package that has public functions, and is not an executable",
        )
    copy = to_json(ModuleCopy(program=program, sizes=sizes))
    return CodeUnderTest(program.module, {COPY: copy}, tuple(sorted(functions)), notices)


@lru_cache(maxsize=1)
def saved_module(root: Path) -> ModuleCopy:
    return folder.load(root / COPY, ModuleCopy)
