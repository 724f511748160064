"""What an early hunt has left to its campaign: failures to run again, and announced bugs to complete."""

from dataclasses import dataclass
from pathlib import Path

from broker.model.layout import EARLY
from farm.campaign.buckets import Bug
from farm.campaign.collector import Collector
from farm.campaign.reopen import reopen
from farm.store.opening import open_task


@dataclass(frozen=True)
class EarlyResults:
    collector: Collector

    @property
    def shown_samples(self) -> set[int]:
        """Return the indexes of the samples whose bugs were announced."""
        return {index for bug in self.collector.buckets.confirmed for index in bug.reduced}

    @property
    def last_failing_sample(self) -> int:
        unreduced = (sighting.index for alike in self.collector.buckets.unreduced() for sighting in alike)
        return max((*self.shown_samples, *unreduced), default=-1)

    def not_completed_by(self, campaign: Collector) -> list[Bug]:
        """Return the new bugs that were announced, and that the campaign has not confirmed on its whole plan."""
        announced = (bug for bug in self.collector.buckets.confirmed if not bug.known)
        return [bug for bug in announced if not self._is_completed(bug, campaign)]

    def _is_completed(self, bug: Bug, campaign: Collector) -> bool:
        confirmed, index = campaign.buckets.confirmed, bug.exemplar.index
        if campaign.planner.identity.closest(confirmed, bug.signatures):
            return True
        # More backends can change a signature. A program that fails in one way only still names its bug.
        alike = (other for other in confirmed if other.reduction.signature.kind == bug.reduction.signature.kind)
        return any(index in other.reduced for other in alike) and len(self.collector.sample(index).symptoms) == 1


def open_early_results(root: Path) -> EarlyResults | None:
    """Read the early hunt in a campaign's task folder, if it had one."""
    if not (root / EARLY).exists():
        return None
    reopen(collector := Collector(root / EARLY, open_task(root / EARLY)))
    return EarlyResults(collector)
