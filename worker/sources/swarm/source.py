"""`swarm`, as the table of sources knows it."""

from collections.abc import Sequence
from typing import ClassVar

from broker.programs import Program, one_file
from broker.settings import Generation
from worker.sources.swarm import REVISION, swarm
from worker.sources.swarm.canaries import canary
from worker.sources.swarm.features import FEATURES
from worker.sources.typed import Tree, TypedSource


class Swarm(TypedSource):
    revision = REVISION
    features: ClassVar[dict[str, str]] = {name: about.description for name, about in FEATURES.items()}

    def tree(self, seed: int, settings: Generation) -> Tree:
        return Tree(*swarm(seed, settings.avoid, settings.avoid_together))

    def canary(self, features: Sequence[str]) -> Program:
        return one_file(canary(features))
