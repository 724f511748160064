"""Work out what a package's manifest means."""

import re
import reprlib
from collections.abc import Collection, Iterator
from typing import Any

import msgspec

from broker.model.programs import ConditionalImport, ImportKind, Package
from broker.model.settings import CONFIGURATIONS, TARGETS, Configuration

BUILD_RULES = "dev-build"
"""This option is kept only so that the farm can say that its rules were not run."""
# An option that is not listed here changes nothing in a build, or is read into a field of its own.
KEPT_OPTIONS = (
    "link", "native-stub", "pre-build", "virtual", "implement", "overrides", "warn-list", "alert-list",
    "regex-backend", "allow-experimental-packages", BUILD_RULES,
)  # fmt: skip
_SIGNED_TARGET = re.compile(r"(?:([+-])\s*)?(wasm-gc|\w+)")
_DEEPEST_CONDITION = 100


class _Import(msgspec.Struct, rename="kebab"):
    path: str
    alias: str | None = None
    import_all: bool = False
    targets: tuple[str, ...] | None = None

    @property
    def full_name(self) -> str:
        """Return its path without the version that a script may name, as in `a/b@1.0/c`."""
        return re.sub(r"@[^/]*", "", self.path)

    @property
    def short_name(self) -> str:
        return self.alias or self.full_name.rpartition("/")[2]


_Imports = list[str | _Import] | dict[str, str | None]


class _Manifest(msgspec.Struct, rename="kebab"):
    is_main: bool = False
    pkgtype: dict[str, Any] = {}
    imports: _Imports = msgspec.field(default_factory=list, name="import")
    test_import: _Imports = []
    wbtest_import: _Imports = []
    supported_targets: str | list[str] | None = None
    targets: dict[str, Any] = {}


def package_of(folder: str, manifest: dict[str, Any], file_names: Collection[str]) -> Package:
    """Return the package that a manifest describes. Raise ValueError if the manifest makes no sense."""
    spelled = {key.replace("_", "-"): value for key, value in manifest.items()}
    read = msgspec.convert(spelled, _Manifest)
    conditions = {
        name: name.removesuffix(".md").split(".")[-2] for name in file_names if _names_a_target(name)
    } | read.targets
    imports: dict[ImportKind, list[_Import]] = {
        "imports": _listed(read.imports),
        "test_imports": _listed(read.test_import),
        "wbtest_imports": _listed(read.wbtest_import),
    }
    kind = {"pkgtype": "foreign_library"} if read.pkgtype.get("kind") == "foreign_library" else {}
    return Package(
        folder=folder,
        imports=_by_alias(imports["imports"]),
        is_main=read.is_main or read.pkgtype.get("kind") == "executable",
        test_imports=_by_alias(imports["test_imports"]),
        wbtest_imports=_by_alias(imports["wbtest_imports"]),
        conditional_imports=tuple(
            ConditionalImport(purpose, each.short_name, each.full_name, each.targets)
            for purpose, listed in imports.items()
            for each in listed
            if each.targets
        ),
        opened=tuple(each.short_name for listed in imports.values() for each in listed if each.import_all),
        targets=supported_targets(read.supported_targets),
        only_in={
            name: tuple(each for each in CONFIGURATIONS if _holds(condition, Configuration.named(each)))
            for name, condition in conditions.items()
        },
        options={key: spelled[key] for key in KEPT_OPTIONS if key in spelled} | kind,
    )


def supported_targets(written: str | list[str] | None) -> tuple[str, ...] | None:
    """Read a list of targets, or a sum such as `+js+wasm` or `all-native`. Return None for all targets."""
    if written is None:
        return None
    chosen: set[str] = set()
    for sign, name in _SIGNED_TARGET.findall(written if isinstance(written, str) else "+".join(written)):
        named = set(TARGETS) if name == "all" else {name}
        chosen = chosen - named if sign == "-" else chosen | named
    return None if chosen >= set(TARGETS) else tuple(target for target in TARGETS if target in chosen)


def _names_a_target(file_name: str) -> bool:
    return any(file_name.removesuffix(".md").endswith(f".{target}.mbt") for target in (*TARGETS, "llvm"))


def _listed(imports: _Imports) -> list[_Import]:
    if isinstance(imports, dict):
        return [_Import(path, alias) for path, alias in imports.items()]
    return [_Import(each) if isinstance(each, str) else each for each in imports]


def _by_alias(imports: list[_Import]) -> dict[str, str]:
    """Return the full name for each alias, of the imports that are for every target."""
    return {each.short_name: each.full_name for each in imports if each.targets is None}


def _holds(condition: object, configuration: Configuration, depth: int = 0) -> bool:
    """Return whether a file's condition, such as `["and", "js", "debug"]`, holds in the configuration."""

    def each_of(conditions: list[object]) -> Iterator[bool]:
        return (_holds(each, configuration, depth + 1) for each in conditions)

    if depth > _DEEPEST_CONDITION:
        raise ValueError("a condition for `targets` is nested too deeply")
    match condition:
        case str():
            return condition in configuration
        case ["and", *rest]:
            return all(each_of(rest))
        case ["not", *rest]:
            return not any(each_of(rest))
        case ["or", *rest] | [*rest]:
            return any(each_of(rest))
        case _:
            raise ValueError(f"`{reprlib.repr(condition)}` is no condition for `targets`")
