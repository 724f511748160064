"""Work out what cannot be built because a dependency is not on disk, and say how to get it."""

from collections.abc import Iterable
from dataclasses import dataclass

from broker.errors import FarmError
from broker.model.programs import ImportKind, Package
from worker.targets.moonbit.campaign.discovery import FoundPackage
from worker.targets.moonbit.project.modules import DEPENDENCIES
from worker.targets.moonbit.project.packages import is_in_library


@dataclass(frozen=True)
class MissingModule:
    name: str
    version: str
    path: str | None
    """Where the manifest says that it is, if it is a dependency by path."""

    @property
    def cause(self) -> str:
        return f"needs the module {f'{self.name} {self.version}'.strip()}, which is missing"

    @property
    def cure(self) -> str:
        if self.path:
            return f"put it in {self.path}, where the module's manifest expects it"
        return f"clone or copy its source into {DEPENDENCIES}/{self.name}, or let `moon check` fetch it"


def imports_for(package: Package, kind: ImportKind) -> list[str]:
    """Return the full names of what a package imports for one purpose, on any target."""
    return [*getattr(package, kind).values(), *(each.name for each in package.conditional_imports if each.kind == kind)]


def first_missing(importer: str, kind: ImportKind, known: dict[str, FoundPackage]) -> MissingModule | None:
    """Return a module that those imports of a package need, directly or not, and that is missing."""
    pending, seen = [(importer, name) for name in imports_for(known[importer].package, kind)], set[str]()
    for wanting, name in pending:
        if name in known and name not in seen:
            seen.add(name)
            pending += [(name, other) for other in imports_for(known[name].package, "imports")]
        elif name not in known and not is_in_library(name):
            return _module_with(name, wanting, known)
    return None


def _module_with(name: str, importer: str, known: dict[str, FoundPackage]) -> MissingModule:
    """Return the module that should hold a package. Raise FarmError if that module is here, and lacks it."""
    manifest, here = known[importer].manifest, {each.module.name for each in known.values()}
    module = _longest_prefix(name, [*manifest.versions, *here]) or "/".join(name.split("/")[:2])
    if module in here:
        raise FarmError(
            f"{importer} imports {name}, and the module {module} has no such package",
            "mend that import, or use the version of the module that has the package",
        )
    wanted = manifest.deps.get(module)
    path = str(wanted["path"]) if isinstance(wanted, dict) and "path" in wanted else None
    return MissingModule(module, manifest.versions.get(module, ""), path)


def _longest_prefix(name: str, modules: Iterable[str]) -> str | None:
    return max((each for each in modules if f"{name}/".startswith(f"{each}/")), key=len, default=None)
