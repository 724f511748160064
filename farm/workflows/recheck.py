"""Run the reproducers again. Only one that is right where it was wrong has passed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from broker.config.load import assemble, flags_within
from broker.errors import FarmError
from broker.model.messages import Work
from broker.model.records import Signature
from broker.transport.link import BrokerDown
from farm.store.findings.database import copy_in_memory, reading, timestamp, writing
from farm.store.findings.lookup import track
from farm.store.findings.programs import stored_recording
from farm.store.findings.rows import Check, CheckOutcome, Reproducer
from farm.store.findings.snapshot import TrackedFinding
from worker.pipeline.unfinished import is_reduced
from worker.planning.planner import Planner
from worker.planning.recording import RIGHT, Executor, Recording, ReplayResult
from worker.targets import TARGETS, planner_of


@dataclass(frozen=True)
class Rechecker:
    database: Path
    place: Executor
    overrides: Sequence[str] = ()
    campaign_work: Work | None = None
    """What the campaign runs on, if this is part of a nightly run."""
    is_nightly: bool = False

    def recheck(self, tracked: TrackedFinding) -> Check:
        """Run the reproducers until one fails, since all must pass for a fix. Return the check that decided."""
        checks = []
        for check in self._checks(tracked):
            checks.append(check)
            if check.outcome == "fails":
                return check
        return next((check for check in checks if check.outcome != "passes"), checks[-1])

    def _checks(self, tracked: TrackedFinding) -> Iterator[Check]:
        history = tracked.history
        for reproducer in sorted(
            tracked.reproducers, key=lambda r: (r.id not in history.failing, r != tracked.best_reproducer)
        ):
            with reading(self.database) as database:
                recorded = stored_recording(database, reproducer)
            for _ in range(history.passes_needed(reproducer.id)):
                yield (check := self._run(tracked, reproducer, recorded))
                if check.outcome != "passes":
                    break

    def _run(self, tracked: TrackedFinding, reproducer: Reproducer, recorded: Recording[Any]) -> Check:
        overrides = own_overrides(planner_of(reproducer.target), self.overrides)
        try:
            require_trust(reproducer)
            done = recorded.saved(self.campaign_work).rerun(overrides, self.place)
            if done.comparison.verdict == "consistent" and (original := recorded.saved_original(self.campaign_work)):
                _check_original(original.rerun(overrides, self.place))
        except BrokerDown:
            raise
        except FarmError as error:
            with writing(self.database) as database:
                database.insert(check := replace(self._unchecked(reproducer), detail=error.cause))
            return check
        return self.record(tracked, reproducer, recorded, done)

    def record(
        self, tracked: TrackedFinding, reproducer: Reproducer, recorded: Recording[Any], done: ReplayResult
    ) -> Check:
        """Judge a rerun of the reproducer, and store and return its check."""
        outcome, detail = judge_rerun(reproducer, recorded, done)
        same_failures = _same_failures(reproducer, recorded, done)
        check = replace(self._unchecked(reproducer), outcome=outcome, cells=done.recording.cells(), detail=detail)
        with writing(self.database) as database:
            check = replace(check, compiler=database.compiler_id(done.compiler))
            # Another release may word the same bug differently, and its campaigns must still know it.
            anchor_id = next((r.id for r in (reproducer, *tracked.reproducers) if r.is_anchor), reproducer.id)
            for anchor in database.select(Reproducer, id=anchor_id):
                database.update(
                    Reproducer, anchor.id, signatures=list(dict.fromkeys((*anchor.signatures, *same_failures)))
                )
            database.insert(check)
        return check

    def _unchecked(self, reproducer: Reproducer) -> Check:
        return Check(
            reproducer=reproducer.id,
            compiler=None,
            at=timestamp(),
            outcome="could not check",
            is_confirmation=True,
            is_nightly=self.is_nightly,
        )


def open_reproducer(database_path: Path, name: str) -> tuple[Reproducer, Recording[Any]]:
    """Return the reproducer that an id names, and its first run, for a command that runs it and records nothing."""
    with copy_in_memory(database_path) as database:
        reproducer = track(database, [name])[0].reproducer_named(name)
        require_trust(reproducer)
        return reproducer, stored_recording(database, reproducer)


def require_trust(reproducer: Reproducer) -> None:
    """Refuse to run commands that came from another database, until a person has agreed."""
    if reproducer.is_untrusted:
        raise FarmError(
            "its commands came from another database, and run only after `farm findings mark ID --trust`",
            f"read them first: farm findings show {reproducer.finding}",
        )


def _check_original(done: ReplayResult) -> None:
    """Raise unless the unreduced program passes too. One that its language does not define may agree by luck."""
    if done.comparison.verdict != "consistent":
        raise FarmError("its reduced program passes, but the original does not", "replay the original")


def check_one_pair(chosen: Sequence[TrackedFinding], overrides: Sequence[str]) -> None:
    """Refuse flags that change several pairs' commands. Another pair would agree, and so call a bug fixed."""
    changed = (
        each.best_reproducer for each in chosen if own_overrides(planner_of(each.best_reproducer.target), overrides)
    )
    if len(pairs := sorted({best.suite for best in changed if best.suite})) > 1:
        raise FarmError(
            f"--set would change the commands of {len(pairs)} different pairs: {', '.join(pairs)}",
            "name the findings of one pair by their ids",
        )


def own_overrides(planner: Planner[Any], overrides: Sequence[str]) -> list[str]:
    """Return the `--set` flags that are meant for this target."""
    return [flag for flag in overrides if flag.strip().startswith(f"{planner.replay_section}.")]


def check_overrides(overrides: Sequence[str]) -> None:
    planners = list(map(planner_of, TARGETS))
    campaign = assemble(flags_within(list(dict.fromkeys(each.replay_section for each in planners)), overrides))
    for planner in planners:
        planner.check_fields(campaign)


def _same_failures(reproducer: Reproducer, recorded: Recording[Any], done: ReplayResult) -> list[Signature]:
    """Return the ways in which it fails now that it also failed before. Any other may be another bug."""
    own = reproducer.signatures[0]
    same_failures = (now for then in recorded.signatures(own) for now in done.recording.failures_like(then))
    return [
        now if is_reduced(own) else replace(now, constructs=own.constructs, essence=own.essence)
        for now in same_failures
    ]


def judge_rerun(reproducer: Reproducer, recorded: Recording[Any], done: ReplayResult) -> tuple[CheckOutcome, str]:
    """Return whether the reproducer still fails, passes or could not be checked, and a reason to show."""
    cells = done.recording.cells()
    if invalidity := done.recording.invalidity():
        return "could not check", invalidity
    if _same_failures(reproducer, recorded, done):
        return "fails", ""
    is_cured = done.recording.fails_as_it_should(recorded)
    if not is_cured and (refusal := done.recording.refusal()):
        return "could not check", f"the compiler refuses it, perhaps for a change of language or library: {refusal}"
    if not is_cured and done.comparison.verdict != "consistent":
        troubles = ", ".join(f"{name} {cell}" for name, cell in cells.items() if cell != RIGHT)
        troubles = f"it fails in another way now: {troubles}" if done.finding else troubles
        return "could not check", done.error or troubles or done.comparison.verdict
    if missing := [name for name in reproducer.signatures[0].configurations if name not in cells]:
        return "could not check", f"{', '.join(missing)} did not run"
    if is_cured:
        refusal = done.recording.refusal()
        return "passes", f"it gets an ordinary error now: {refusal}" if refusal else "it panics, as it is written to"
    if not done.recording.repeats_good_side(recorded):
        return "could not check", "all agree, but on a result that none gave when the bug was found"
    return "passes", ""
