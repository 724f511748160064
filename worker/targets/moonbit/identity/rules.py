"""MoonBit's answers to the questions that a campaign and the database ask of a failure's identity."""

from collections.abc import Sequence

from broker.model.records import Signature
from worker.pipeline.identity import IdentityRules
from worker.targets.moonbit.identity import detection, messages, sameness


class MoonBitIdentity(IdentityRules):
    explains_across_campaigns = True
    id_of = staticmethod(sameness.finding_id)
    is_same_bug = staticmethod(sameness.is_same_bug)
    explains = staticmethod(sameness.explains)
    names_its_bug = staticmethod(messages.names_its_bug)
    trigger_of = staticmethod(detection.trigger)

    def readings(self, signatures: Sequence[Signature]) -> Sequence[Signature]:
        own = signatures[0]
        return signatures if own.message == messages.DISAGREEMENT else [own, *filter(self.names_its_bug, signatures)]
