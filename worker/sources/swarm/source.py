"""`swarm`, as the table of sources knows it."""

from typing import ClassVar

from broker.records import Notice
from broker.settings import Generation
from worker.sources.canaries import Try
from worker.sources.swarm import REVISION, swarm
from worker.sources.swarm.canaries import settle
from worker.sources.swarm.features import FEATURES
from worker.sources.swarm.focus import GROUPS
from worker.sources.typed import Tree, TypedSource


class Swarm(TypedSource):
    revision = REVISION
    features: ClassVar[dict[str, str]] = {name: about.description for name, about in FEATURES.items()}
    groups: ClassVar[dict[str, tuple[str, ...]]] = dict(GROUPS)

    def tree(self, seed: int, settings: Generation) -> Tree:
        return Tree(*swarm(seed, settings))

    def settle(self, settings: Generation, attempt: Try) -> tuple[Generation, list[Notice]]:
        return settle(settings, attempt)
