"""`swarm`, as the table of sources knows it."""

from typing import ClassVar

from broker.model.records import Notice
from broker.model.settings import Generation
from worker.targets.moonbit.generators.canaries import RunCanaries
from worker.targets.moonbit.generators.focus import GROUPS
from worker.targets.moonbit.generators.swarm import REVISION, swarm
from worker.targets.moonbit.generators.swarm.canaries import settle
from worker.targets.moonbit.generators.swarm.features import FEATURES
from worker.targets.moonbit.generators.tree_source import GeneratedTree, TreeSource


class Swarm(TreeSource):
    revision = REVISION
    features: ClassVar[dict[str, str]] = {name: about.description for name, about in FEATURES.items()}
    groups: ClassVar[dict[str, tuple[str, ...]]] = dict(GROUPS)

    def tree(self, seed: int, settings: Generation) -> GeneratedTree:
        return GeneratedTree(*swarm(seed, settings))

    def settle(self, settings: Generation, attempt: RunCanaries) -> tuple[Generation, list[Notice]]:
        return settle(settings, attempt)
