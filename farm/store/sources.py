"""What each generator has found for its time: in all, for the report, and lately, for sharing the time."""

from collections import defaultdict, deque
from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from broker.model.records import Notice, Sample
from broker.model.reductions import Reduction
from broker.model.task import Task
from worker.planning.progress import RecentYield

_SUSPECTED_FOR_SAMPLES, _MOST_SUSPECTS = 6, 12


class SourceCounts(Struct):
    samples: int = 0
    tried: int = 0
    """A sample may stand for many small programs or calls."""
    busy_ms: int = 0
    """This includes the time of its reductions."""
    findings: int = 0
    """This counts the bugs that it was the first to find."""
    functions_called: int = 0
    public_functions: int = 0
    judged: int = 0
    """This counts the calls that a model or a law judged."""
    search_ms: int = 0
    focus_ms: int = 0
    """Of the samples' own time, the part that went to programs or calls in the focus."""
    findings_off_focus: int = 0
    """Of its findings, those whose reproducers do not use the focus."""


class FunctionCoverage(Struct, frozen=True, kw_only=True):
    """What became of each public function of a person's module."""

    module: str
    called: tuple[str, ...]
    """Each of these ran on at least two configurations."""
    not_called: tuple[str, ...]
    """These can be called, but the hunt did not get to them, or did not manage to make their arguments."""
    skipped: dict[str, tuple[str, ...]]
    """Those that cannot be called, by the reason."""

    @property
    def words(self) -> str:
        callable_, skipped = len(self.called) + len(self.not_called), sum(map(len, self.skipped.values()))
        percent = 100 * len(self.called) // max(callable_, 1)
        text = f"called {len(self.called)} of the {callable_} that can be called ({percent}%)"
        return text + f", and skipped {skipped} more" * bool(skipped)

    @property
    def lists(self) -> dict[str, tuple[str, ...]]:
        """Return each list that is not empty, by its heading."""
        every = {"Called": self.called, "Not called, for want of time or of valid arguments": self.not_called}
        every |= {f"Skipped: {reason}": names for reason, names in self.skipped.items()}
        return {heading: names for heading, names in every.items() if names}


class SourceTally:
    def __init__(self) -> None:
        self._counts: dict[str, SourceCounts] = defaultdict(SourceCounts)
        self._called: dict[str, set[str]] = defaultdict(set)
        self._noticed: dict[Notice, set[str]] = defaultdict(set)
        self.recent_yields: dict[str, RecentYield] = defaultdict(RecentYield)
        self._suspects: deque[tuple[str, ...]] = deque(maxlen=_SUSPECTED_FOR_SAMPLES)

    @property
    def suspects(self) -> tuple[str, ...]:
        """Return the library functions that recent samples saw fail but did not report, the latest first."""
        return tuple(dict.fromkeys(name for names in self._suspects for name in names))[:_MOST_SUSPECTS]

    @property
    def left_out(self) -> frozenset[str]:
        """Return every name that a sample's notice has left out."""
        return frozenset().union(*self._noticed.values())

    @property
    def counts(self) -> dict[str, SourceCounts]:
        return dict(sorted(self._counts.items()))

    def with_notices(self, surveyed: Sequence[Notice]) -> tuple[Notice, ...]:
        """Return the survey's notices and then the samples', with one for each cause."""
        later = dict(sorted(self._noticed.items(), key=lambda pair: pair[0].subject))
        merged = []
        for notice in surveyed:
            more = later.pop(replace(notice, left_out=()), set()).difference(notice.left_out)
            merged.append(replace(notice, left_out=(*notice.left_out, *sorted(more))))
        return (*merged, *(replace(cause, left_out=tuple(sorted(names))) for cause, names in later.items()))

    def coverage(self, task: Task) -> FunctionCoverage | UnsetType:
        """Sort the functions of a person's module by whether they were called, if the campaign tests one."""
        if not (module := task.work.subject_name):
            return UNSET
        called, wanted = set[str]().union(*self._called.values()), set(task.functions)
        skipped: dict[str, tuple[str, ...]] = {}
        for notice in (each for each in self.with_notices(task.notices) if each.toolchain == module):
            # A notice may also name a package, a test or a backend.
            names = tuple(name for name in notice.left_out if name.startswith(("@", "impl ")) and name not in called)
            skipped[notice.subject] = (*skipped.get(notice.subject, ()), *names)
            wanted.difference_update(names)
        return FunctionCoverage(
            module=module,
            called=tuple(sorted(wanted & called)),
            not_called=tuple(sorted(wanted - called)),
            skipped={reason: names for reason, names in skipped.items() if names},
        )

    def add(self, sample: Sample) -> None:
        if (facts := sample.generation) is None:
            return
        name = facts.settings.generator
        counts = self._counts[name]
        self._called[name].update(facts.called)
        for notice in facts.notices:
            self._noticed[replace(notice, left_out=())].update(notice.left_out)
        if facts.called:
            self._suspects.appendleft(facts.suspects)
        counts.samples += 1
        counts.tried += facts.tried
        counts.judged += facts.judged
        counts.busy_ms += round(sample.elapsed_ms)
        counts.search_ms += round(sample.elapsed_ms)
        counts.focus_ms += round(sample.elapsed_ms * min(facts.in_focus / max(facts.tried, 1), 1))
        counts.functions_called = len(self._called[name])
        counts.public_functions = max(counts.public_functions, facts.public_functions)
        self.recent_yields[name].add(sample.recorded_ms, sample.elapsed_ms, samples=1)

    def add_reduction(self, reduction: Reduction, *, is_new: bool, is_known: bool) -> None:
        """Count a reduction for its source. A known bug, or one outside the focus, earns it no more time."""
        if reduction.source is None:
            return
        is_found = is_new and reduction.is_bug
        self._counts[reduction.source].busy_ms += round(reduction.elapsed_ms)
        self._counts[reduction.source].findings += is_found
        self._counts[reduction.source].findings_off_focus += is_found and reduction.is_off_focus
        earned = int(is_found and reduction.confirmed and not (is_known or reduction.is_off_focus))
        self.recent_yields[reduction.source].add(reduction.recorded_ms, reduction.elapsed_ms, findings=earned)
