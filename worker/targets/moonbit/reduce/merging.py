"""Join files and packages, so that the result is one file wherever it can be."""

from collections.abc import Iterator, Sequence
from itertools import count
from posixpath import dirname, join

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Package, Program, one_file
from worker.targets.moonbit.project.packages import LIBRARY, is_in_library, role_of
from worker.targets.moonbit.reduce.editing import (
    ParsedProgram,
    TextCandidate,
    imports_of,
    without_empty_packages,
)
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, declarations
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced
from worker.targets.moonbit.syntax.tokens import tokenize

Renames = dict[str, dict[str, str]]
"""For each package, by its full name, the new names of its declarations."""


def into_one_file(configuration: str, parsed: ParsedProgram) -> Iterator[TextCandidate]:
    """Join all the program's packages into one file."""
    program = parsed.program
    if program.is_one_file or not program.packages:
        return
    if program.module == LIBRARY:
        # Every program has the library already, so its tests may be all that is needed.
        tests = {path: text for path, text in program.files.items() if role_of(path) == "test"}
        yield from _as_lone_file(replace(program, files=tests), program.packages, configuration, is_library=True)
        yield from _as_lone_file(program, [each for each in program.packages if each.is_entered], configuration)
    yield from _as_lone_file(program, program.packages, configuration)


def into_importers(configuration: str, parsed: ParsedProgram) -> Iterator[TextCandidate]:
    """Let each package take in a package that only it imports, or join its own files.

    This is for a failure that needs several packages.
    """
    program = parsed.program
    for host in reversed(program.packages):
        others = (each for each in program.packages if each is not host)
        own = set(imports_of(host).values()).difference(*(imports_of(each).values() for each in others))
        for guests in (*([each] for each in program.packages if program.name_of(each) in own), []):
            text, imports = joined(program, [*guests, host], configuration)
            folders = {each.folder for each in (*guests, host)}
            files = {path: each for path, each in program.files.items() if dirname(path) not in folders}
            merged = Package(
                folder=host.folder, name=host.name, imports=imports, is_main=True, is_entered=host.is_entered
            )
            packages = tuple(merged if each is host else each for each in program.packages)
            new = replace(program, files=files | {join(host.folder, MAIN_FILE): text}, packages=packages)
            yield TextCandidate(without_empty_packages(new))


def _as_lone_file(
    program: Program, packages: Sequence[Package], configuration: str, is_library: bool = False
) -> Iterator[TextCandidate]:
    """Yield these packages as one file: first with no manifest, and then with the imports that it needs."""
    text, imports = joined(program, packages, configuration, is_library)
    single = replace(one_file(text), expected=program.expected, known=program.known, protocol=program.protocol)
    yield TextCandidate(single)
    yield TextCandidate(without_empty_packages(replace(single, packages=(Package(is_main=True, imports=imports),))))


def joined(
    program: Program, packages: Sequence[Package], configuration: str, is_library: bool = False
) -> tuple[str, dict[str, str]]:
    """Return the packages' declarations as one text, and what that imports. The last package keeps its names."""
    own = {
        program.name_of(package): [
            each for text in program.files_of(package, configuration).values() for each in declarations(text)
        ]
        for package in packages
    }
    renames, imports, texts = {} if is_library else _renames(own), dict[str, str](), []
    for package in packages:
        name = program.name_of(package)
        aliases = {name.rpartition("/")[2]: name} | imports_of(package)
        for each in own[name]:
            named_packages = (aliases.get(word[1:]) for word in each.mentions if word[0] == "@")
            is_needless = each.kind == "using" and any(other in renames for other in named_packages)
            if not is_needless:
                texts.append(_moved(each.text, name, aliases, renames, imports))
    return "".join(f"{text}\n" for text in texts), imports


def _renames(own: dict[str, list[Declaration]]) -> Renames:
    """Choose a new name for each declaration whose name a later package has too."""
    taken, renames = set[str](), Renames()
    mentioned = {name for every in own.values() for each in every for name in each.mentions}
    for package, every in reversed(own.items()):
        names = {
            each.name
            for each in every
            if each.name and not each.owners and each.kind in ("fn", "let", "const", *TYPE_KINDS)
        }
        renames[package] = {
            name: next(new for number in count(2) if (new := f"{name}{number}") not in mentioned | taken)
            for name in sorted(names & taken - {"init", "main"})
        }
        taken |= names | set(renames[package].values())
    return renames


def _moved(text: str, home: str, aliases: dict[str, str], renames: Renames, imports: dict[str, str]) -> str:
    """Return a declaration as it must read in the joined file, and add what it needs to `imports`."""
    tokens, edits = list(tokenize(text)), []
    for at, token in enumerate(tokens):
        named = aliases.get(token.text[1:]) if token.text.startswith("@") else None
        if named in renames and at + 2 < len(tokens):
            member = tokens[at + 2]
            edits.append(Replacement(token.start, member.end, renames[named].get(member.text, member.text)))
        elif named:
            alias = named.removeprefix(f"{LIBRARY}/") if is_in_library(named) else token.text[1:]
            imports[alias] = named
            edits.append(Replacement(token.start, token.end, f"@{alias}"))
        elif token.text in renames.get(home, ()) and tokens[at - 1].text not in (".", "::"):
            edits.append(Replacement(token.start, token.end, renames[home][token.text]))
    return replaced(text, edits)
