"""The database as it stands: each finding with its reproducers, sightings, checks and state."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.observations import Compiler
from broker.model.routing import toolchain_family
from broker.model.settings import backend_of
from broker.model.triage import SEVERITIES, SEVERITY_IS_A_GUESS, Triage, triage_by_kind
from broker.text import clipped, compiler_words, one_line
from farm.store.findings.database import Database
from farm.store.findings.history import Change, History, history_of, release_order
from farm.store.findings.rows import AliasRow, CampaignRow, Check, CompilerRow, FindingRow, Reproducer, SightingRow

State = Literal["regressed", "new", "flaky", "known", "unreduced", "fixed", "ignored"]
"""These are in the order in which they need attention."""
_MOST_CANDIDATES = 20


@dataclass
class TrackedFinding:
    """One finding of the database, with all the rows that belong to it."""

    snapshot: "FindingsSnapshot"
    row: FindingRow
    reproducers: list[Reproducer] = field(default_factory=list)
    sightings: list[SightingRow] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    @cached_property
    def history(self) -> History:
        return history_of(self.checks, self.snapshot.compilers)

    @cached_property
    def best_reproducer(self) -> Reproducer:
        """Return the reproducer to show."""
        return min(self.reproducers, key=self._preference)

    def _preference(self, reproducer: Reproducer) -> tuple[object, ...]:
        """Prefer one that surely fails, then one that was here before an import, then the worst, then the smallest."""
        return self._doubts(reproducer), reproducer.import_number, _severity_order(reproducer), reproducer.size

    def _doubts(self, reproducer: Reproducer) -> tuple[bool, ...]:
        is_cleared = reproducer.id not in self.history.failing
        is_unconfirmed = not self.history.rate_of(reproducer.id)[0]
        return is_cleared, is_unconfirmed, reproducer.is_untrusted, reproducer.reduction == "awaited"

    def reproducer_named(self, name: str) -> Reproducer:
        """Return the program that one of its ids, or the start of one, names. Its own id names the one to show."""

        def fits(whole: str) -> bool:
            return whole == name if name in self.snapshot.by_id else whole.startswith(name)

        if fits(self.row.id):
            return self.best_reproducer
        found_under = {each.reproducer for each in self.sightings if fits(each.bucket)}
        found_under |= {each.reproducer for each in self.snapshot.aliases if fits(each.id)}
        named = [each for each in self.reproducers if fits(each.id)]
        named = named or [each for each in self.reproducers if each.id in found_under]
        return min(named, key=self._preference, default=self.best_reproducer)

    @cached_property
    def triage(self) -> Triage:
        """Return its component, and the severity of its worst sure reproducer. A person overrules the farm."""
        best = self.best_reproducer
        as_sure = (each for each in self.reproducers if self._doubts(each) == self._doubts(best))
        worst = min((best, *as_sure), key=_severity_order)
        triage = _triage_of(best)
        of_component = triage.why.partition(SEVERITY_IS_A_GUESS)[0].strip()
        of_severity = "".join(_triage_of(worst).why.partition(SEVERITY_IS_A_GUESS)[1:])
        if worst is not best:
            of_severity = f"The severity is that of its imported reproducer {worst.id}: {worst.title}. {of_severity}"
        if self.row.component:
            triage, of_component = replace(triage, component=self.row.component, is_guess=False), "A person has set it."
        why = of_component if self.row.severity else f"{of_component} {of_severity}".strip()
        return replace(triage, severity=self.row.severity or _triage_of(worst).severity, why=why)

    @property
    def rank(self) -> tuple[int, bool, bool]:
        return self.triage.rank(is_regression=self.history.has_regressed or self.history.introduced_by is not None)

    @property
    def first_campaign(self) -> int | None:
        """Return the id of the campaign that found it, or None if a person added it."""
        was_found_by_a_campaign = self.sightings and self.reproducers[0].seed is not None
        if not was_found_by_a_campaign:
            return None
        first, *later = (self.snapshot.campaigns[sighting.campaign] for sighting in self.sightings)
        return min([first, *(each for each in later if each.is_imported)], key=lambda each: each.started).id

    @cached_property
    def state(self) -> State:
        if self.row.ignored is not None:
            return "ignored"
        if self.history.fixed_by:
            return "fixed"
        if self.awaits_reduction:
            return "unreduced"
        if self.history.has_regressed:
            return "regressed"
        if self.history.flaky_rate:
            return "flaky"
        return "new" if self.first_campaign == self.snapshot.latest_campaign else "known"

    @property
    def is_closed(self) -> bool:
        return self.state in ("fixed", "ignored")

    @property
    def was_split_off(self) -> bool:
        """Return whether a split made it. Such a finding is named after one of its reduced or added programs."""
        name = self.row.id.partition("-")[0]
        is_a_campaigns_id = any(sighting.bucket == self.row.id for sighting in self.sightings)
        return not is_a_campaigns_id and any(reproducer.id == name for reproducer in self.reproducers)

    @property
    def backends(self) -> list[str]:
        signatures = (signature for reproducer in self.reproducers for signature in reproducer.signatures)
        return list(dict.fromkeys(backend_of(name) for each in signatures for name in each.configurations))

    @property
    def last_check(self) -> Check:
        """Return the latest by its time, since an import adds old checks after new ones."""
        return max(reversed(self.checks), key=lambda check: check.at)

    @property
    def awaits_reduction(self) -> bool:
        return all(reproducer.reduction == "awaited" for reproducer in self.reproducers)

    @property
    def count(self) -> int:
        """Return how many samples showed it. One that showed two findings which are now merged counts once."""
        shared = [(sighting.campaign, seed) for sighting in self.sightings for seed in sighting.shared_seeds]
        repeats = len(shared) - len(set(shared))
        return max(sum(sighting.samples for sighting in self.sightings) - repeats, len(set(shared)))

    @property
    def first_seen(self) -> str:
        return min(reproducer.added for reproducer in self.reproducers)

    @property
    def last_seen(self) -> str:
        failures = (check.at for check in self.checks if check.outcome == "fails")
        return max([self.first_seen, *failures, *(self.snapshot.campaigns[s.campaign].started for s in self.sightings)])

    @property
    def remark(self) -> str:
        """Return what its state alone does not say, such as the compiler that fixed it."""
        history, last = self.history, self.last_check
        remarks = {
            "ignored": self.row.ignored,
            "fixed": f"fixed in {compiler_label(history.fixed_by)}" if history.fixed_by else None,
            "flaky": history.flaky_rate and "failed {} of {} confirmations".format(*history.flaky_rate),
        }
        doubt = f"could not check: {last.detail}" if last.outcome == "could not check" else None
        unconfirmed = None if history.is_confirmed or history.flaky_rate else "not confirmed"
        latest = (
            self.snapshot.compilers.get(last.compiler or 0) if history.fixed_by and last.outcome == "fails" else None
        )
        older = f"last run on the older {compiler_label(latest)}" if latest else None
        since = f"introduced in {compiler_label(history.introduced_by)}" if history.introduced_by else None
        return "; ".join(filter(None, (since, remarks.get(self.state), unconfirmed, doubt, older)))

    def is_settled_on(self, compilers: set[int]) -> bool:
        """Return whether a recheck on these compilers has nothing to add. One that was cut off has."""
        own = [check for check in self.checks if check.compiler in compilers and check.is_confirmation]
        return any(check.outcome == "fails" for check in own) or all(
            any(self.history.has_passed_enough(reproducer.id, compiler) for compiler in compilers)
            for reproducer in self.reproducers
        )

    def matrix(self) -> dict[CompilerRow, dict[str, str]]:
        """Return what each configuration last did on each compiler, oldest first. The best reproducer's runs win."""
        latest = {
            self.snapshot.compilers[check.compiler]: check.cells
            for check in sorted(self.checks, key=lambda check: check.reproducer == self.best_reproducer.id)
            if check.compiler and check.cells
        }
        return dict(
            sorted(latest.items(), key=lambda pair: (toolchain_family(pair[0].toolchain), release_order(pair[0])))
        )


def _triage_of(reproducer: Reproducer) -> Triage:
    return reproducer.triage or triage_by_kind(reproducer.kind)


def _severity_order(reproducer: Reproducer) -> int:
    return list(SEVERITIES).index(_triage_of(reproducer).severity)


class FindingsSnapshot:
    """All findings as they were when it was made. It does not see later writes."""

    def __init__(self, database: Database) -> None:
        self.compilers = {row.id: row for row in database.select(CompilerRow)}
        self.campaigns = {row.id: row for row in database.select(CampaignRow)}
        self.latest_campaign = max([0, *self.campaigns])
        self.findings = {row.id: TrackedFinding(self, row) for row in database.select(FindingRow)}
        self.by_reproducer: dict[str, TrackedFinding] = {}
        for reproducer in database.select(Reproducer):
            self.by_reproducer[reproducer.id] = self.findings[reproducer.finding]
            self.findings[reproducer.finding].reproducers.append(reproducer)
        for sighting in database.select(SightingRow):
            self.by_reproducer[sighting.reproducer].sightings.append(sighting)
        self.aliases = database.select(AliasRow)
        self._by_alias = {alias.id: self.by_reproducer[alias.reproducer] for alias in self.aliases}
        for check in database.select(Check):
            self.by_reproducer[check.reproducer].checks.append(check)

    @cached_property
    def by_id(self) -> dict[str, TrackedFinding]:
        """Return the findings by every id that they, or their reproducers, have or once had."""
        buckets = {s.bucket: tracked for tracked in self.findings.values() for s in reversed(tracked.sightings)}
        return self._by_alias | buckets | self.by_reproducer | self.findings

    def starting_with(self, start: str) -> dict[str, TrackedFinding]:
        """Return each finding that has an id which starts so, by one such id."""
        fitting = [name for name in (*self.by_id, *self.findings) if start and name.startswith(start)]
        return {name: self.by_id[name] for name in {self.by_id[each].row.id: each for each in fitting}.values()}

    def find(self, name: str) -> TrackedFinding:
        """Return the finding that has or once had this id. The start of an id will do, if only one has it."""
        candidates = {name: self.by_id[name]} if name in self.by_id else self.starting_with(name)
        if len(candidates) != 1:
            raise no_single_finding(name, {key: each.best_reproducer.title for key, each in candidates.items()})
        return next(iter(candidates.values()))

    def changes(self, after_check: int) -> list[tuple[TrackedFinding, Change]]:
        """List the changes after that check, except those of ignored findings and of unreduced failures."""
        return [
            (tracked, change)
            for tracked in self.findings.values()
            if tracked.state != "ignored" and not tracked.awaits_reduction
            for change in tracked.history.changes
            if change.check.id > after_check
        ]


def no_single_finding(name: str, candidates: dict[str, str]) -> FarmError:
    """Return the error for an id that names nothing, or several findings. `candidates` has their titles by id."""
    if not candidates:
        return FarmError(
            f"no finding is named `{one_line(name)}`",
            "`farm findings list` shows their ids; if it is in another database, add --db",
        )
    lines = [f"{key}  {clipped(one_line(title), 64)}" for key, title in sorted(candidates.items())]
    rest = [f"and {len(lines) - _MOST_CANDIDATES} more"] if len(lines) > _MOST_CANDIDATES else []
    return FarmError(
        f"{len(lines)} findings have an id that starts with `{name}`",
        "\n  ".join(("give more of one of these:", *lines[:_MOST_CANDIDATES], *rest)),
    )


def compiler_name(compiler: CompilerRow | Compiler) -> str:
    """Return the name that JSON gives it."""
    return compiler.version or (compiler.toolchain if "@" in compiler.toolchain else compiler.sha256[:12])


def compiler_label(compiler: CompilerRow | Compiler) -> str:
    """Return the name that people read. A package's number is not its compiler's, so both are given."""
    return compiler_words(compiler.toolchain, compiler.version) if compiler.version else compiler_name(compiler)
