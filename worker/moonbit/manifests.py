"""The files that tell `moon` what a program's packages are."""

import json
import posixpath

from broker.programs import Package, Program


def manifests(program: Program) -> dict[str, str]:
    packages = {posixpath.join(each.folder, "moon.pkg"): _of_package(each) for each in program.packages}
    return {"moon.mod": f'name = {json.dumps(program.module)}\nversion = "0.0.0"\n'} | packages


def _of_package(package: Package) -> str:
    imports = "".join(f"  {json.dumps(name)} @{alias},\n" for alias, name in package.imports.items())
    return (f"import {{\n{imports}}}\n" if imports else "") + (
        'pkgtype(kind: "executable")\n' if package.is_main else ""
    )
