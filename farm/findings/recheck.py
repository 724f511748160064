"""Run the reproducers again. Only one that builds, runs and is right where it was wrong has passed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from broker.errors import FarmError
from broker.link import BrokerDown
from broker.records import Attempt, FindingKind, PairAttempt, Signature
from broker.signatures import MISBEHAVIOUR, family, names_its_bug
from farm.findings.database import reading, timestamp, writing
from farm.findings.programs import RIGHT, cells_of, failures_of, replayable
from farm.findings.register import Tracked
from farm.findings.rows import Check, CheckOutcome, Program, Reproducer
from farm.replay.places import Place
from farm.replay.run import Rerun, rerun
from farm.replay.saved import Replayable, SavedPair

Saved = Replayable | SavedPair
_ONE_COMPUTATION: set[FindingKind] = {"wrong-output", "runtime-crash", "hang"}


@dataclass(frozen=True)
class Rechecker:
    database: Path
    place: Place
    overrides: Sequence[str] = ()
    adjust: Callable[[Saved], Saved] = lambda saved: saved
    is_nightly: bool = False

    def recheck(self, tracked: Tracked) -> Check:
        """Each reproducer must pass for a fix, so the first that fails settles it. Returns the check that decided."""
        checks = []
        for check in self._checks(tracked):
            checks.append(check)
            if check.outcome == "fails":
                return check
        return next((check for check in checks if check.outcome != "passes"), checks[-1])

    def _checks(self, tracked: Tracked) -> Iterator[Check]:
        history = tracked.history
        for reproducer in sorted(tracked.reproducers, key=lambda r: (r.id not in history.failing, r != tracked.lead)):
            with reading(self.database) as database:
                (program,) = database.select(Program, id=reproducer.id)
            for _ in range(history.passes_needed(reproducer.id)):
                yield (check := self._run(tracked, reproducer, program))
                if check.outcome != "passes":
                    break

    def _run(self, tracked: Tracked, reproducer: Reproducer, program: Program) -> Check:
        check = Check(
            reproducer=reproducer.id,
            compiler=None,
            at=timestamp(),
            outcome="could not check",
            is_confirmation=True,
            is_nightly=self.is_nightly,
        )
        section = "execution." if reproducer.suite is None else "aotjit."
        own_overrides = [flag for flag in self.overrides if flag.strip().startswith(section)]
        done: Rerun | None = None
        try:
            done = rerun(self.adjust(replayable(reproducer, program)), own_overrides, self.place)
        except BrokerDown:
            raise
        except FarmError as error:
            check = msgspec.structs.replace(check, detail=error.cause)
        with writing(self.database) as database:
            if done:
                cells, alike = cells_of(done.attempt, program), _alike(reproducer, done.attempt, program)
                outcome, detail = _outcome(reproducer, done, cells, is_alike=bool(alike))
                compiler = database.compiler_id(done.compiler)
                check = msgspec.structs.replace(check, compiler=compiler, outcome=outcome, cells=cells, detail=detail)
                # Another release may word the same bug differently, and its campaigns must still know it.
                anchor_id = next((r.id for r in (reproducer, *tracked.reproducers) if r.is_anchor), reproducer.id)
                for anchor in database.select(Reproducer, id=anchor_id):
                    database.update(Reproducer, anchor.id, signatures=list(dict.fromkeys((*anchor.signatures, *alike))))
            database.insert(check)
        return check


def on_toolchain(saved: Saved, toolchain: str) -> Saved:
    if isinstance(saved, SavedPair):
        return saved
    return replace(saved, execution=msgspec.structs.replace(saved.execution, toolchain=toolchain))


def _alike(reproducer: Reproducer, attempt: Attempt | PairAttempt, program: Program) -> list[Signature]:
    """The ways in which it fails now that are of the kinds that it had."""
    own, kinds = reproducer.signatures[0], {signature.kind for signature in reproducer.signatures}
    kinds |= _ONE_COMPUTATION if family(own) == MISBEHAVIOUR else set()
    if isinstance(attempt, PairAttempt):
        return [own] if attempt.finding in kinds else []
    return [
        now
        if names_its_bug(now)
        else msgspec.structs.replace(
            now,
            message=now.message or own.message * (now.kind == own.kind),
            constructs=own.constructs,
            essence=own.essence,
        )
        for now in failures_of(attempt, program)
        if now.kind in kinds
    ]


def _outcome(reproducer: Reproducer, done: Rerun, cells: dict[str, str], *, is_alike: bool) -> tuple[CheckOutcome, str]:
    if is_alike:
        return "fails", ""
    if done.comparison.verdict != "consistent":
        troubles = ", ".join(f"{name} {cell}" for name, cell in cells.items() if cell != RIGHT)
        return "could not check", done.error or troubles or done.comparison.verdict
    if missing := [name for name in reproducer.signatures[0].configurations if name not in cells]:
        return "could not check", f"{', '.join(missing)} did not run"
    return "passes", ""
