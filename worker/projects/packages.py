"""How a program's packages and files stand to each other."""

import re
from collections.abc import Iterable
from typing import Literal

from broker.programs import Package, Program
from broker.settings import Configuration
from worker.syntax.declarations import declarations

LIBRARY = "moonbitlang/core"

Role = Literal["source", "wbtest", "test"]

_PLAIN_MAIN = re.compile(r"^fn main\b", re.MULTILINE)


def role_of(file_name: str) -> Role:
    stem = file_name.rpartition("/")[2].partition(".")[0]
    return "wbtest" if stem.endswith("_wbtest") else "test" if stem.endswith("_test") else "source"


def is_in_library(name: str) -> bool:
    return name.startswith(f"{LIBRARY}/")


def has_main(program: Program, package: Package) -> bool:
    sources = [text for name, text in program.files_of(package).items() if role_of(name) == "source"]
    # Most programs are generated, and so need not be parsed.
    return package.is_main and (
        any(map(_PLAIN_MAIN.search, sources)) or any(each.is_main for text in sources for each in declarations(text))
    )


def needed_by(program: Program, names: Iterable[str]) -> list[Package]:
    """The program's packages of those names and all that they import, each after its imports."""
    wanted, found = set(names), []
    for package in reversed(program.packages):
        if program.name_of(package) in wanted:
            wanted.update(package.imports.values())
            found.append(package)
    return found[::-1]


def supports(program: Program, package: Package, configuration: str) -> bool:
    target = Configuration.named(configuration).target
    return all(
        each.targets is None or target in each.targets for each in needed_by(program, [program.name_of(package)])
    )


def entered(program: Program, configuration: str) -> list[Package]:
    return [each for each in program.packages if each.is_entered and supports(program, each, configuration)]


def left_out(program: Program, configuration: str) -> list[str]:
    target = Configuration.named(configuration).target
    return [
        f"{program.name_of(package)} was not built, since it does not support {target}"
        for package in program.packages
        if package.is_entered and not supports(program, package, configuration)
    ]
