"""Run many programs with one link, as the packages of one program."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from broker.model.programs import MAIN_FILE, Package, Program
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.splitting import halves
from worker.targets.moonbit.project.manifests import library_imports

_LABEL = "== program "
_LABEL_LINE = re.compile(rf"^{_LABEL}\d+\n", re.MULTILINE)
_MAIN = re.compile(r"^fn main\b", re.MULTILINE)


def outputs(programs: Sequence[Program], configuration: str, compiler: CompilerUnderTest) -> Iterator[str | None]:
    """Yield what each program prints, or None if it does not run to its end. Stop early if the time is up."""
    if not programs or compiler.is_late():
        return
    result = compiler.run(joined(programs), configuration)
    printed = _LABEL_LINE.split(result.stdout or "")[1:]
    if result.status == "valid" and len(printed) == len(programs):
        yield from printed
    elif 0 < len(printed) <= len(programs):
        yield from (*printed[:-1], None)
        yield from outputs(programs[len(printed) :], configuration, compiler)
    elif len(programs) == 1:
        yield None
    else:
        for half in halves(programs):
            yield from outputs(half, configuration, compiler)


def joined(programs: Sequence[Program]) -> Program:
    """Return one program whose `main` prints a label before it calls each of their `main`s."""
    module, homes = programs[0].module, [f"p{at}" for at in range(len(programs))]
    files, packages = {}, []
    for home, program in zip(homes, programs, strict=True):
        for path, text in program.files.items():
            files[f"{home}/{path}"] = _MAIN.sub("pub fn moonfarm_main() -> Unit", text)
        for package in program.packages:
            imports = library_imports(program.listing) if program.is_one_file else package.imports
            moved = {alias: name.replace(f"{module}/", f"{module}/{home}/") for alias, name in imports.items()}
            folder = posixpath.join(home, package.folder).rstrip("/")
            packages.append(Package(folder=folder, is_entered=False, imports=moved))
    calls = "".join(f'  println("{_LABEL}{at}")\n  @{home}.moonfarm_main()\n' for at, home in enumerate(homes))
    main = Package(is_main=True, imports={home: f"{module}/{home}" for home in homes})
    return Program(files=files | {MAIN_FILE: f"fn main {{\n{calls}}}\n"}, packages=(*packages, main))
