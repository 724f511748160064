"""What a package's manifest means. Raises ValueError for one that makes no sense."""

import re
from collections.abc import Collection
from typing import Any

import msgspec

from broker.programs import Package
from broker.settings import CONFIGURATIONS, TARGETS, Configuration

# The others change nothing in a build, or are read into fields of their own.
_KEPT_OPTIONS = ("link", "native-stub", "pre-build", "virtual", "implement", "overrides", "warn-list", "alert-list")


class _Aliased(msgspec.Struct):
    path: str
    alias: str | None = None


_Imports = list[str | _Aliased] | dict[str, str | None]


class _Manifest(msgspec.Struct, rename="kebab"):
    is_main: bool = False
    pkgtype: dict[str, Any] = {}
    imports: _Imports = msgspec.field(default_factory=list, name="import")
    test_import: _Imports = []
    wbtest_import: _Imports = []
    supported_targets: str | list[str] | None = None
    targets: dict[str, Any] = {}


def package_of(folder: str, manifest: dict[str, Any], file_names: Collection[str]) -> Package:
    spelled = {key.replace("_", "-"): value for key, value in manifest.items()}
    read = msgspec.convert(spelled, _Manifest)
    conditions = {name: name.split(".")[-2] for name in file_names if _names_a_target(name)} | read.targets
    return Package(
        folder=folder,
        imports=_by_alias(read.imports),
        is_main=read.is_main or read.pkgtype.get("kind") == "executable",
        test_imports=_by_alias(read.test_import),
        wbtest_imports=_by_alias(read.wbtest_import),
        has_examples=any(name.endswith(".mbt.md") for name in file_names),
        targets=supported_targets(read.supported_targets),
        only_in={
            name: tuple(each for each in CONFIGURATIONS if _holds(condition, Configuration.named(each)))
            for name, condition in conditions.items()
        },
        options={key: spelled[key] for key in _KEPT_OPTIONS if key in spelled},
    )


def supported_targets(said: str | list[str] | None) -> tuple[str, ...] | None:
    """From a list, or from a sum such as `+js+wasm` or `all-native`. None for all of them."""
    if said is None:
        return None
    chosen: set[str] = set()
    for sign, name in re.findall(r"([+-]?)\s*(wasm-gc|\w+)", said if isinstance(said, str) else "+".join(said)):
        named = set(TARGETS) if name == "all" else {name}
        chosen = chosen - named if sign == "-" else chosen | named
    return None if chosen >= set(TARGETS) else tuple(target for target in TARGETS if target in chosen)


def _names_a_target(file_name: str) -> bool:
    return any(file_name.endswith(f".{target}.mbt") for target in (*TARGETS, "llvm"))


def _by_alias(imports: _Imports) -> dict[str, str]:
    if isinstance(imports, dict):
        imports = [_Aliased(path, alias) for path, alias in imports.items()]
    listed = (_Aliased(each) if isinstance(each, str) else each for each in imports)
    # A script's import may name a version, as in `a/b@1.0/c`.
    paths = ((re.sub(r"@[^/]*", "", each.path), each.alias) for each in listed)
    return {alias or path.rpartition("/")[2]: path for path, alias in paths}


def _holds(condition: object, configuration: Configuration) -> bool:
    match condition:
        case str():
            return condition in configuration
        case ["and", *rest]:
            return all(_holds(each, configuration) for each in rest)
        case ["not", *rest]:
            return not any(_holds(each, configuration) for each in rest)
        case ["or", *rest] | [*rest]:
            return any(_holds(each, configuration) for each in rest)
        case _:
            raise ValueError(f"`{condition}` is no condition for `targets`")
