"""Where programs come from. A source turns a seed into a program; `generation.generator` names one of this table."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from broker.errors import Unfit

if TYPE_CHECKING:
    from worker.targets.moonbit.generators.protocol import Source

# By name, so that a command loads only the one that it uses.
SOURCES = {
    "template-rules-v1": "worker.targets.moonbit.generators.templates:TemplateSource",
    "template-rules-v2": "worker.targets.moonbit.generators.templates:TemplateSource",
    "swarm": "worker.targets.moonbit.generators.swarm.source:Swarm",
    "library": "worker.targets.moonbit.generators.library:Library",
    "mutate": "worker.targets.moonbit.generators.mutate:Mutate",
    "rewrite": "worker.targets.moonbit.generators.rewrite:Rewrite",
    "routes": "worker.targets.moonbit.generators.routes:Routes",
    "memory": "worker.targets.moonbit.generators.memory:Memory",
    "linking": "worker.targets.moonbit.generators.linking:Linking",
    "all": "worker.targets.moonbit.generators.all_sources:AllSources",
    "calls": "worker.targets.moonbit.generators.calls:Calls",
    "module-rewrite": "worker.targets.moonbit.generators.rewrite.of_module:ModuleRewrite",
    "module": "worker.targets.moonbit.generators.module_sources:ModuleSources",
}


def source_named(name: str, revision: int | None = None) -> "Source":
    """Return that source. Raises Unfit if this release lacks it, or has only an older revision of it."""
    cure = "run one release of moonfarm everywhere"
    if name not in SOURCES:
        raise Unfit(f"has no generator `{name}`", cure)
    source: Source = resolve_name(SOURCES[name])()
    if (source.revision or 0) < (revision or 0):
        raise Unfit(f"has revision {source.revision} of {name}, but the campaign began with revision {revision}", cure)
    return source
