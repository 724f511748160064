"""Progress, on standard error: a bar on a terminal, and plain lines anywhere else."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from broker.model.records import Notice
from broker.model.triage import triage_by_kind
from broker.text import clock, compiler_words, known_as, one_line, plural
from farm.campaign.buckets import Bug
from farm.campaign.collector import Collector
from farm.campaign.status import status_of
from farm.report.console import is_quiet, say, waiting
from farm.report.status import progress_line

_MOST_NOTICES = 3
_PLAIN_LINE_SECONDS = 10.0


def _bar() -> Progress:
    console = Console(stderr=True)
    return Progress(
        BarColumn(bar_width=20),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=is_quiet() or not console.is_terminal,
    )


@contextmanager
def preparation() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that shows the progress of installing a toolchain."""
    with _bar() as bar:
        row = bar.add_task("", visible=False)
        steps: set[str] = set()

        def report(step: str, done: int, total: int) -> None:
            bar.update(row, description=step, completed=done, total=total or None, visible=True)
            if bar.disable and step not in steps:
                steps.add(step)
                say(step)

        yield report


class StderrReporter:
    """The `SetupReporter` that prints on standard error."""

    waiting = staticmethod(waiting)
    preparation = staticmethod(preparation)


def _announcement(bug: Bug, label_if_new: str = "found") -> str:
    reduction = bug.reduction
    label = "injected" if reduction.injected else label_if_new if reduction.confirmed else "unconfirmed"
    if reduction.signature.kind == "outside-contract":
        label = "outside a contract"
    elif reduction.on_baseline == "passes":
        label = "not on the baseline"
    elif bug.known:
        label = bug.known.state
    severity = (reduction.triage or triage_by_kind(reduction.signature.kind)).severity
    return f"{label} ({severity}): {one_line(reduction.title)}"


def _notice_lines(notices: Sequence[Notice]) -> Iterator[str]:
    """Yield each regression, and the other notices if they are few. The summary has them all."""
    # What a source skips is the same in every hunt.
    news = [each for each in notices if each.kind != "skipped"]
    yield from (f"not on the baseline: {one_line(each.words)}" for each in news if each.regression)
    if len(others := [each for each in news if not each.regression]) > _MOST_NOTICES:
        yield f"notice: there are {len(others)} notices of what this run leaves out, and its summary will list them"
    else:
        yield from (f"notice: {one_line(each.words)}" for each in others)


class _Display:
    """A progress bar that is shown for the length of a `with` block."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._printed = now()
        self._bar = _bar()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()


class SetupDisplay(_Display):
    """Shows what happens before a campaign's first sample, and each bug that its early hunt is sure of."""

    def __init__(self, now: Callable[[], float], step: Callable[[], str]) -> None:
        """`step` says what the survey is doing."""
        super().__init__(now)
        self._step = step
        self._row = self._bar.add_task("", total=None)

    def found(self, bug: Bug) -> None:
        if bug.reduction.confirmed:
            say(f"[setup {clock(self._now())}] {_announcement(bug)}")

    def update(self, collector: Collector | None = None, waiting_for: str | None = None) -> None:
        if waiting_for:
            waiting(waiting_for)
        line, now = one_line(self._step()), self._now()
        if collector:
            samples, findings = collector.counts.attempted, len(collector.buckets.confirmed)
            line += f"; so far {plural(samples, 'sample')}, {plural(findings, 'finding')}"
        if not self._bar.disable:
            self._bar.update(self._row, description=f"setup {clock(now)}: {line}")
        elif now - self._printed >= _PLAIN_LINE_SECONDS:
            self._printed = now
            say(f"[setup {clock(now)}] {line}")


class ProgressDisplay(_Display):
    """Shows what a campaign runs on, how far it has come, and each bug as it is found."""

    def __init__(self, collector: Collector, now: Callable[[], float], shown_early: Collection[int] = ()) -> None:
        """`now` gives the seconds that the campaign has run for. `shown_early` are samples whose bugs are no news."""
        super().__init__(now)
        self._shown_early = shown_early
        campaign, work, seeds = collector.task.campaign, collector.task.work, collector.task.seeds
        self._planned = len(seeds)
        self._duration = campaign.duration_seconds
        self._row = self._bar.add_task("starting", total=1)
        extent = plural(len(seeds), "sample")
        if campaign.duration:
            extent = campaign.duration if campaign.is_open_ended else f"{extent} or {campaign.duration}"
        version = known_as(work.compiler.version if work.compiler else None)
        say(f"{one_line(campaign.name)}: {extent} from seed {seeds.start}")
        say(collector.planner.runs_with(work, version))
        if baseline := work.baseline_compiler:
            say(f"baseline: {compiler_words(baseline.toolchain, baseline.version)}")
        for line in _notice_lines(collector.task.notices):
            say(line)
        say(f"task folder: {collector.root}")
        if collector.counts.attempted:
            say(f"resuming after {plural(collector.counts.attempted, 'record')}")

    def found(self, bug: Bug) -> None:
        label = "completed" if bug.exemplar.index in self._shown_early else "found"
        say(f"[{clock(self._now())}] {_announcement(bug, label)}")

    def update(self, collector: Collector, waiting_for: str | None) -> None:
        if waiting_for:
            waiting(waiting_for)
        now = self._now()
        if not self._bar.disable:
            part = max(collector.counts.attempted / self._planned, now / self._duration if self._duration else 0)
            self._bar.update(self._row, completed=part, description=progress_line(status_of(collector, now)))
        elif now - self._printed >= _PLAIN_LINE_SECONDS:
            self._printed = now
            say(progress_line(status_of(collector, now)))
