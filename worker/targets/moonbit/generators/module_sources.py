"""`module`: each seed goes to one of the sources that test a person's module, as the coordinator has chosen."""

from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Generated, Screening

_PARTS = ("calls", "module-rewrite")


class ModuleSources(Screening):
    parts = _PARTS
    revision = sum(source_named(name).revision or 0 for name in _PARTS)
    tests_a_module = True

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        name = job.source or _PARTS[0]
        own_work = replace(work, generation=replace(work.generation, generator=name))
        return source_named(name).search(job, own_work, compiler)
