"""`all`: each seed goes to the source that the coordinator has chosen for it."""

from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.records import Notice
from broker.model.settings import Generation
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.canaries import RunCanaries
from worker.targets.moonbit.generators.preselection import preselected
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Generated, Screening

_PARTS = ("swarm", "routes", "library", "mutate", "rewrite", "memory", "linking")
_SWARM = source_named("swarm")


class AllSources(Screening):
    parts = _PARTS
    revision = sum(source_named(name).revision or 0 for name in _PARTS)
    features = _SWARM.features

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        name = job.source or _PARTS[job.seed % len(_PARTS)]
        source, settings = source_named(name), replace(work.generation, generator=name)
        if source.needs_a_compiler:
            return source.search(job, replace(work, generation=settings), compiler)
        return preselected(source, job.seed, settings, compiler, job.known)

    def settle(self, settings: Generation, attempt: RunCanaries) -> tuple[Generation, list[Notice]]:
        return _SWARM.settle(settings, attempt)

    def gaps(self, settings: Generation, compiler: CompilerUnderTest) -> list[Notice]:
        """Return what its sources cannot test, except those that the focus gives no time."""
        running = [each for each in map(source_named, _PARTS) if not settings.focus or each.serves(settings.focus)]
        return [notice for source in running for notice in source.gaps(settings, compiler)]
