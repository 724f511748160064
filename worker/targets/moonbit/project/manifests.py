"""Write the files that tell `moon` what a program's packages are."""

import json
import posixpath
from typing import Literal

from msgspec.structs import replace

from broker.model.programs import Package, Program
from broker.model.settings import CONFIGURATIONS, Configuration
from worker.targets.moonbit.project.modules import module_of, modules_of, with_source_folder
from worker.targets.moonbit.project.packages import LIBRARY, has_main, imported_by
from worker.targets.moonbit.project.reading import BUILD_RULES
from worker.targets.moonbit.syntax.references import names_by_alias

_ALWAYS_THERE = {"builtin", "prelude"}
_PURPOSES = {"imports": "", "test_imports": ' for "test"', "wbtest_imports": ' for "wbtest"'}

Style = Literal["pkgtype", "options", "json"]
"""How a release of `moon` is told that a package is an executable, newest first."""


def manifests(program: Program, style: Style = "pkgtype") -> dict[str, str]:
    """Return the text of each manifest that the program needs, by its path."""
    return _module_manifests(program, style, has_source_folders=False) | _package_manifests(program, style)


def as_on_disk(program: Program, style: Style) -> tuple[dict[str, str], dict[str, str]]:
    """Return the manifests and the files, with each module's packages in its source folder, which `SourceLoc` shows."""

    def moved(files: dict[str, str]) -> dict[str, str]:
        return {with_source_folder(program, path): text for path, text in files.items()}

    of_modules = _module_manifests(program, style, has_source_folders=True)
    return of_modules | moved(_package_manifests(program, style)), moved(program.files)


def _package_manifests(program: Program, style: Style) -> dict[str, str]:
    if style == "json":
        return {posixpath.join(each.folder, "moon.pkg.json"): _as_json(program, each) for each in packages_of(program)}
    return {
        posixpath.join(each.folder, "moon.pkg"): _package_manifest(program, each, style)
        for each in packages_of(program)
    }


def packages_of(program: Program) -> tuple[Package, ...]:
    """Return the program's packages. A lone file's package gets the imports that it needs."""
    if program.is_one_file:
        return (replace(program.packages[0], imports=library_imports(program.listing)),)
    return program.packages


def library_imports(text: str) -> dict[str, str]:
    """Return the imports of a file that has no manifest: the library's packages that it names."""
    return {name: f"{LIBRARY}/{name}" for name in sorted(names_by_alias(text).keys() - _ALWAYS_THERE)}


def _module_manifests(program: Program, style: Style, has_source_folders: bool) -> dict[str, str]:
    """Write each module's manifest. Dependencies are given by their folders, so that `moon` asks no registry."""
    modules, written = modules_of(program), {}
    homes = {program.name_of(package): module_of(program, package) for package in program.packages}
    for module in modules:
        own = (package for package in program.packages if homes[program.name_of(package)] == module)
        named = {homes.get(imported) for package in own for imported in imported_by(package)}
        # Only a workspace makes a dependency's own dependencies known.
        needs_all = style != "pkgtype" and not module.folder
        used = [other for other in modules if other != module and (other in named or needs_all)]
        source = module.source if has_source_folders else ""
        if style == "pkgtype":
            listed = "".join(f'  "{other.name}@0.0.0",\n' for other in used)
            text = f'name = {json.dumps(module.name)}\nversion = "0.0.0"\n'
            text += f"import {{\n{listed}}}\n" if used else ""
            text += f"options(source: {json.dumps(source)})\n" if source else ""
            written[posixpath.join(module.folder, "moon.mod")] = text
        else:
            deps = {each.name: {"path": posixpath.relpath(each.folder or ".", module.folder or ".")} for each in used}
            fields = {"name": module.name, "version": "0.0.0", "deps": deps} | ({"source": source} if source else {})
            written[posixpath.join(module.folder, "moon.mod.json")] = json.dumps(fields, indent=2) + "\n"
    if len(modules) > 1 and style == "pkgtype":
        written["moon.work"] = f"members = {json.dumps([each.folder or '.' for each in modules])}\n"
    return written


def _package_manifest(program: Program, package: Package, style: Style) -> str:
    text = "".join(_imports(package, getattr(package, kind), kind) for kind in _PURPOSES if getattr(package, kind))
    for each in package.conditional_imports:
        condition = ", ".join(f'target = "{target}"' for target in each.targets)
        text += f"#cfg(any({condition}))\n{_imports(package, {each.alias: each.name}, each.kind)}"
    if package.targets is not None:
        text += f'supported_targets = "{"".join(f"+{target}" for target in package.targets) or "-all"}"\n'
    if style == "pkgtype" and has_main(program, package):
        text += 'pkgtype(kind: "executable")\n'
    elif style == "pkgtype" and "pkgtype" in package.options:
        text += f"pkgtype(kind: {json.dumps(package.options['pkgtype'])})\n"
    if options := _options(program, package, style):
        text += "options(\n" + "".join(f"  {json.dumps(k)}: {json.dumps(v)},\n" for k, v in options.items()) + ")\n"
    return text


def _as_json(program: Program, package: Package) -> str:
    kinds = {"import": package.imports, "test-import": package.test_imports, "wbtest-import": package.wbtest_imports}
    imports = {key: [{"path": name, "alias": alias} for alias, name in each.items()] for key, each in kinds.items()}
    targets = {} if package.targets is None else {"supported-targets": package.targets}
    return json.dumps({**imports, **targets, **_options(program, package, "json")}, indent=2) + "\n"


def _options(program: Program, package: Package, style: Style) -> dict[str, object]:
    options = {key: value for key, value in package.options.items() if key != BUILD_RULES}
    if options.pop("pkgtype", None) == "foreign_library" and style != "pkgtype":
        options.setdefault("link", True)
    if style != "pkgtype" and has_main(program, package):
        options["is-main"] = True
    conditions = {name: _condition(only) for name, only in package.only_in.items() if name in program.files_of(package)}
    return options | ({"targets": conditions} if conditions else {})


def _imports(package: Package, imports: dict[str, str], kind: str) -> str:
    stars = dict.fromkeys(package.opened, " *")
    lines = "".join(f"  {json.dumps(name)} @{alias}{stars.get(alias, '')},\n" for alias, name in imports.items())
    return f"import {{\n{lines}}}{_PURPOSES[kind]}\n"


def _condition(configurations: tuple[str, ...]) -> list[object]:
    chosen = (Configuration.named(name) for name in CONFIGURATIONS if name in configurations)
    return ["or", *(["and", target, mode] for target, mode in chosen)] if configurations else ["llvm"]
