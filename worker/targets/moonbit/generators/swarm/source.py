"""`swarm`, as the table of sources knows it."""

from typing import ClassVar

from broker.model.messages import Examine, MoonBitWork
from broker.model.records import Notice
from broker.model.settings import Generation
from worker.targets.moonbit.generators.canaries import RunCanaries
from worker.targets.moonbit.generators.focus import GROUPS
from worker.targets.moonbit.generators.preselection import preselected
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Generated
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

    def topics(self) -> tuple[str, ...]:
        return tuple(FEATURES)

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        """In a campaign that adapts, try several programs and hand in a probe that fails. In others, make just one."""
        if work.generation.adapt and not work.plan.equivalent_variants:
            return preselected(self, job.seed, work.generation, compiler, job.known)
        return super().search(job, work, compiler)

    def settle(self, settings: Generation, attempt: RunCanaries) -> tuple[Generation, list[Notice]]:
        return settle(settings, attempt)
