"""`calls`: test one package of a person's module. So far it only builds the package on every configuration."""

from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program
from broker.model.records import GenerationFacts
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Generated, Inventory, Screening
from worker.targets.moonbit.generators.subjects import package_under_test


class Calls(Screening):
    revision = 1
    tests_a_module = True

    def inventory(self, subject: Program) -> Inventory:
        return Inventory(sum(text.count("\npub fn") for text in subject.files_of(package_under_test(subject)).values()))

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        assert job.subject
        facts = GenerationFacts(seed=job.seed, settings=work.generation, revision=self.revision)
        return Generated((replace(job.subject, judged_after="link"),), facts)
