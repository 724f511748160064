"""Make many programs the packages of one, so that one link serves them all."""

from collections.abc import Sequence

from broker.model.programs import MAIN_FILE, Package, Program
from worker.targets.moonbit.project.manifests import library_imports
from worker.targets.moonbit.project.tests import tests_in
from worker.targets.moonbit.syntax.declarations import located
from worker.targets.moonbit.syntax.rewriting import Replacement, as_function, replaced

_MAIN = "fn main"


def can_join(program: Program) -> bool:
    """Return whether it can share a link. Code for some targets only cannot, since one refusal would stop all."""
    return len(_plain_mains(program.files[MAIN_FILE])) == 1 and "#cfg" not in program.listing


def with_tests_as_functions(text: str) -> str:
    """Turn each test into a function that is called at the start.

    To link a test takes a run of `moon` for that one program. A function is linked with the rest.
    """
    tests = {f"test_{test.index}": test for test in tests_in(MAIN_FILE, text)}
    if not tests:
        return text
    functions = (test.replaced_by(as_function(test.declaration, name)) for name, test in tests.items())
    calls = "".join(f"  {name}() catch {{ _ => () }}\n" for name in tests)
    return f"{replaced(text, functions)}\nfn {'init' if _plain_mains(text) else 'main'} {{\n{calls}}}\n"


def joined(programs: Sequence[Program]) -> Program:
    """Return one program that prints `== probe_N` and calls the Nth `main`, for each N from `moonfarm_start()` on."""
    files: dict[str, str] = {}
    packages: list[Package] = []
    calls = ""
    for at, program in enumerate(programs):
        folders = {program.name_of(each): f"m{at}{each.folder and '_'}{each.folder}" for each in program.packages}
        for package in program.packages:
            folder, text = folders[program.name_of(package)], program.files_of(package)[MAIN_FILE]
            own = {
                alias: f"{program.module}/{folders[name]}" for alias, name in package.imports.items() if name in folders
            }
            packages.append(Package(folder=folder, is_entered=False, imports=library_imports(text) | own))
            files[f"{folder}/{MAIN_FILE}"] = _with_callable_main(text)
        calls += f'  if start <= {at} {{ println("== probe_{at}"); @m{at}.moonfarm_main() }}\n'
    files[MAIN_FILE] = f"fn main {{\n  let start = moonfarm_start()\n{calls}}}\n"
    main = Package(is_main=True, imports={each.folder: programs[0].name_of(each) for each in packages})
    return Program(files=files, packages=(*packages, main), judged_after="link")


def _plain_mains(text: str) -> list[int]:
    """Return where the keyword is of each `main` that is neither async nor may raise."""
    plain = ((start, each) for start, each in located(text) if each.heading == _MAIN and not each.modifiers)
    return [start + each.keyword_start for start, each in plain]


def _with_callable_main(text: str) -> str:
    headings = (Replacement(at, at + len(_MAIN), "pub fn moonfarm_main() -> Unit") for at in _plain_mains(text))
    return replaced(text, headings)
