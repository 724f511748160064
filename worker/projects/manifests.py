"""Write the files that tell `moon` what a program's packages are."""

import json
import posixpath
from typing import Literal

from msgspec.structs import replace

from broker.programs import Package, Program
from broker.settings import CONFIGURATIONS, Configuration
from worker.projects.packages import LIBRARY, has_main
from worker.syntax import tokenize

DEPENDENCIES = ".mooncakes"
_ALWAYS_THERE = {"builtin", "prelude"}

Style = Literal["pkgtype", "options", "json"]
"""How a release of `moon` is told that a package is an executable, newest first."""


def manifests(program: Program, style: Style = "pkgtype") -> dict[str, str]:
    modules = {_module_of(package) for package in program.packages if package.folder.startswith(f"{DEPENDENCIES}/")}
    written = {"moon.mod": f'name = {json.dumps(program.module)}\nversion = "0.0.0"\n'}
    if modules or style != "pkgtype":
        # By path, so that moon asks no registry. Only the JSON form of a manifest can say that.
        def of_module(name: str, others: set[str], way_up: str) -> str:
            deps = {other: {"path": f"{way_up}{DEPENDENCIES}/{other}"} for other in sorted(others)}
            return json.dumps({"name": name, "version": "0.0.0", "deps": deps}, indent=2) + "\n"

        written = {"moon.mod.json": of_module(program.module, modules, "")}
        for name in modules:
            own = (package for package in program.packages if _module_of(package) == name)
            used = {"/".join(imported.split("/")[:2]) for package in own for imported in package.imports.values()}
            written[f"{DEPENDENCIES}/{name}/moon.mod.json"] = of_module(name, used & modules - {name}, "../../../")
    packages = program.packages
    if program.is_one_file:
        packages = (replace(packages[0], imports=library_imports(program.listing)),)
    for each in packages:
        if style == "json":
            written[posixpath.join(each.folder, "moon.pkg.json")] = _as_json(program, each)
        else:
            written[posixpath.join(each.folder, "moon.pkg")] = _of_package(program, each, style)
    return written


def library_imports(text: str) -> dict[str, str]:
    """A lone file has no manifest of its own, so it imports the packages of the library that it names."""
    tokens = tokenize(text) if "@" in text else ()
    named = {token.text[1:] for token in tokens if token.kind == "name" and token.text.startswith("@")}
    return {name: f"{LIBRARY}/{name}" for name in sorted(named - _ALWAYS_THERE)}


def _module_of(package: Package) -> str:
    return "/".join(package.folder.split("/")[1:3]) if package.folder.startswith(f"{DEPENDENCIES}/") else ""


def _of_package(program: Program, package: Package, style: Style) -> str:
    kinds = ((package.imports, ""), (package.test_imports, ' for "test"'), (package.wbtest_imports, ' for "wbtest"'))
    text = "".join(_imports(imports, purpose) for imports, purpose in kinds if imports)
    if package.targets is not None:
        text += f'supported_targets = "{"".join(f"+{target}" for target in package.targets) or "-all"}"\n'
    if style == "pkgtype" and has_main(program, package):
        text += 'pkgtype(kind: "executable")\n'
    if options := _options(program, package, style):
        text += "options(\n" + "".join(f"  {json.dumps(k)}: {json.dumps(v)},\n" for k, v in options.items()) + ")\n"
    return text


def _as_json(program: Program, package: Package) -> str:
    kinds = {"import": package.imports, "test-import": package.test_imports, "wbtest-import": package.wbtest_imports}
    imports = {key: [{"path": name, "alias": alias} for alias, name in each.items()] for key, each in kinds.items()}
    targets = {} if package.targets is None else {"supported-targets": package.targets}
    return json.dumps({**imports, **targets, **_options(program, package, "json")}, indent=2) + "\n"


def _options(program: Program, package: Package, style: Style) -> dict[str, object]:
    options = dict(package.options)
    if style != "pkgtype" and has_main(program, package):
        options["is-main"] = True
    conditions = {name: _condition(only) for name, only in package.only_in.items() if name in program.files_of(package)}
    return options | ({"targets": conditions} if conditions else {})


def _imports(imports: dict[str, str], purpose: str) -> str:
    lines = "".join(f"  {json.dumps(name)} @{alias},\n" for alias, name in imports.items())
    return f"import {{\n{lines}}}{purpose}\n"


def _condition(configurations: tuple[str, ...]) -> list[object]:
    chosen = (Configuration.named(name) for name in CONFIGURATIONS if name in configurations)
    return ["or", *(["and", target, mode] for target, mode in chosen)] if configurations else ["llvm"]
