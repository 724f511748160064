"""Join another person's database into this one. Only what is missing is added, so a second time changes nothing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count

from msgspec.structs import replace

from farm.store.findings.database import Database
from farm.store.findings.foreign import ForeignDatabase
from farm.store.findings.matching import Match, keep_apart, likeness
from farm.store.findings.merging import MARKS, OVERRULINGS, absorb, keep_id, supersede
from farm.store.findings.rows import CampaignRow, Check, CompilerRow, FindingRow, Reproducer, SightingRow
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from worker.targets import planner_of

_LEAST_LIKENESS = 1 / 3


@dataclass
class JoinOutcome:
    added: int = 0
    shared: int = 0
    """How many of the other's findings this database lacked, and how many it had."""
    campaigns: int = 0
    checks: int = 0
    untrusted: int = 0
    """How many reproducers came with commands of their own."""
    changes: list[str] = field(default_factory=list)
    """What became different about the findings that this database had."""
    conflicts: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """The joins that a person should look at."""


def join(database: Database, other: ForeignDatabase) -> JoinOutcome:
    return _Join(database, other).run()


class _Join:
    def __init__(self, database: Database, other: ForeignDatabase) -> None:
        self._database = database
        self._other = other
        self._before = FindingsSnapshot(database)
        self._outcome = JoinOutcome()
        self._anchors = database.select(Reproducer, is_anchor=True)
        self._import_number = 1 + max((each.import_number for each in database.select(Reproducer)), default=0)
        self._our_campaigns = {row.task: row for row in self._before.campaigns.values()}
        self._our_buckets = {
            (self._before.campaigns[each.campaign].task, each.bucket): each.reproducer
            for each in database.select(SightingRow)
        }
        self._stands_for: dict[str, str] = {}
        """For each of their reproducers, the one that takes its samples here."""
        self._superseded: dict[str, str] = {}
        """Our unreduced programs that they have reduced, each with the result."""

    def run(self) -> JoinOutcome:
        matches = list(map(self._match, self._other.snapshot.findings.values()))
        keep_apart(matches, self._before)
        for match in matches:
            self._add_finding(match)
        compilers = self._add_compilers()
        self._add_campaigns(compilers)
        self._add_checks(compilers)
        for unreduced, reduced in self._superseded.items():
            if self._finding_of(unreduced) == self._finding_of(reduced):
                supersede(self._database, unreduced, reduced)
        self._add_ids()
        self._add_marks()
        self._note_changes(FindingsSnapshot(self._database))
        return self._outcome

    def _note_changes(self, after: FindingsSnapshot) -> None:
        for name, then in self._before.findings.items():
            if (now := after.findings.get(name)) is None:
                continue
            for old, new in ((then.state, now.state), (then.triage.severity, now.triage.severity)):
                if old != new:
                    self._outcome.changes.append(f"{name} was {old}, and is now {new}")
            if (shown := now.best_reproducer).id != then.best_reproducer.id:
                self._outcome.changes.append(f"{name} now shows its reproducer {shown.id}: {shown.title}")

    def _match(self, theirs: TrackedFinding) -> Match:
        new, shared = self._sort_reproducers(theirs)
        return Match(theirs, new, shared, self._alike(theirs, new, is_met=bool(shared)))

    def _add_finding(self, match: Match) -> None:
        if not (match.new or match.shared or match.moved):
            return
        if same_bug := [*match.shared, *match.alike]:
            home = self._unite(match.theirs, same_bug)
            self._outcome.shared += 1
            self._note_unlike(home, match.new)
        else:
            home = self._free_id(match)
            self._database.insert(FindingRow(id=home))
            self._outcome.added += 1
        for name in match.moved:
            self._outcome.changes.append(f"{name} moves from {self._finding_of(name)} to {home}: they keep those apart")
            self._database.update(Reproducer, name, finding=home, is_anchor=True)
        for reproducer in match.new:
            self._database.insert(replace(reproducer, finding=home, import_number=self._import_number))
            self._database.insert(self._other.programs[reproducer.id])
            self._stands_for[reproducer.id] = reproducer.id
            self._outcome.untrusted += reproducer.is_untrusted

    def _note_unlike(self, home: str, new: list[Reproducer]) -> None:
        """Tell of each program that joins a finding of ours, though it has little in common with it."""
        ours = self._before.findings.get(home)
        if ours is None or ours.awaits_reduction:
            return
        for each in new:
            if each.reduction != "awaited" and likeness([each], ours.reproducers) < _LEAST_LIKENESS:
                self._outcome.doubts.append(
                    f"{home} gains a program that is unlike its own: {each.title}."
                    f" If that is another bug, run `farm findings split {home} {each.id}`"
                )

    def _sort_reproducers(self, theirs: TrackedFinding) -> tuple[list[Reproducer], list[str]]:
        """Return the reproducers that we lack, and the ids of ours that are the same program or the same sample."""
        new: list[Reproducer] = []
        shared: list[str] = []
        for reproducer in (self._other.reproducers[each.id] for each in theirs.reproducers):
            sightings = [each for each in theirs.sightings if each.reproducer == reproducer.id]
            keys = (self._key_of(each) for each in sightings)
            same_samples = [self._our_buckets[key] for key in keys if key in self._our_buckets]
            is_awaited = reproducer.reduction == "awaited"
            if ours := self._database.select(Reproducer, id=reproducer.id):
                self._update_reproducer(ours[0], reproducer)
                self._stands_for[reproducer.id] = reproducer.id
                shared.append(reproducer.id)
            elif is_awaited and same_samples:
                self._stands_for[reproducer.id] = same_samples[0]  # We have reduced it since.
                shared.append(same_samples[0])
            elif not (is_awaited and sightings and all(map(self._is_outdated, sightings))):
                new.append(reproducer)
            if not is_awaited:
                for name in same_samples:
                    if name != reproducer.id and self._database.select(Reproducer, id=name, reduction="awaited"):
                        self._superseded[name] = reproducer.id
                        shared.append(name)
        return new, shared

    def _update_reproducer(self, ours: Reproducer, theirs: Reproducer) -> None:
        """Learn the other ways in which the same program has failed for them."""
        if (signatures := tuple(dict.fromkeys((*ours.signatures, *theirs.signatures)))) != ours.signatures:
            self._database.update(Reproducer, ours.id, signatures=signatures)

    def _alike(self, theirs: TrackedFinding, new: list[Reproducer], *, is_met: bool) -> list[str]:
        """Return our reproducers that show the same bug, by its id or by the rules of identity."""
        lead = theirs.reproducers[0]
        ours = [each for each in self._anchors if (each.target, each.suite) == (lead.target, lead.suite)]
        named = None if is_met else self._before.by_id.get(theirs.row.id)
        if named and (named.reproducers[0].target, named.reproducers[0].suite) == (lead.target, lead.suite):
            by_id = [named.reproducers[0].id]
        else:
            by_id = []
        if theirs.was_split_off:
            return by_id  # A person has found that the rules are wrong about it.
        rules = planner_of(lead.target).identity
        closest = (rules.closest(ours, each.signatures) for each in new if each.is_anchor)
        return [*by_id, *(each.id for each in closest if each)]

    def _unite(self, theirs: TrackedFinding, reproducers: list[str]) -> str:
        """Merge the findings of ours that are one finding to them, and return its id. Our splits stay."""
        findings = [self._before.findings.get(name) for name in dict.fromkeys(map(self._finding_of, reproducers))]
        ours = sorted(
            (each for each in findings if each),
            key=lambda each: (each.was_split_off, each.awaits_reduction, each.row.id != theirs.row.id),
        )
        if not ours:
            return self._finding_of(reproducers[0])
        kept, *others = (each.row.id for each in ours)
        for name in others:
            if self._before.findings[name].was_split_off:
                self._outcome.conflicts.append(f"{name} was split off here, and stays apart from {kept}")
            else:
                absorb(self._database, kept, name)
                self._outcome.changes.append(f"{name} is merged into {kept}")
        return kept

    def _free_id(self, match: Match) -> str:
        """Return its own id, unless another finding has that here."""
        theirs = match.theirs
        named = self._before.by_id.get(theirs.row.id)
        is_unclaimed = named is None or named.reproducer_named(theirs.row.id).id in match.moved
        if is_unclaimed and not self._database.select(FindingRow, id=theirs.row.id):
            return theirs.row.id
        numbered = (f"{theirs.row.id}-{number}" for number in count(2))
        name = next(each for each in numbered if not self._database.select(FindingRow, id=each))
        self._outcome.conflicts.append(f"{theirs.row.id} names another bug here, so theirs is now {name}")
        return name

    def _add_compilers(self) -> dict[int | None, int | None]:
        """Return our id for each of their compilers. Those with no version are ordered by when they were first seen."""
        first_seen = _first_seen(self._other.snapshot) | _first_seen(self._before)
        for theirs in self._other.snapshot.compilers.values():
            ours = self._database.select(CompilerRow)
            if all(each.sha256 != theirs.sha256 for each in ours):
                later = (each.id for each in ours if first_seen[each.sha256] > first_seen[theirs.sha256])
                self._database.insert_compiler(theirs, before=next(later, None))
        ids = {each.sha256: each.id for each in self._database.select(CompilerRow)}
        return {None: None, **{each.id: ids[each.sha256] for each in self._other.snapshot.compilers.values()}}

    def _add_campaigns(self, compilers: dict[int | None, int | None]) -> None:
        campaigns = sorted(self._other.snapshot.campaigns.values(), key=lambda each: each.started)
        missing = [each for each in campaigns if each.task not in self._our_campaigns]
        lowest = min([0, *self._before.campaigns])
        for number, theirs in enumerate(missing, lowest - len(missing)):
            self._database.insert(replace(theirs, compiler=compilers[theirs.compiler], last_check=0), number)
        self._outcome.campaigns = len(missing)
        resumed = {each.task for each in campaigns if self._take_later_totals(each)}
        ids = {each.task: each.id for each in self._database.select(CampaignRow)}
        for sighting in self._other.sightings:
            task, _ = key = self._key_of(sighting)
            if task in resumed or not (key in self._our_buckets or self._is_outdated(sighting)):
                reproducer = self._stands_for[sighting.reproducer]
                self._database.insert(replace(sighting, campaign=ids[task], reproducer=reproducer))

    def _take_later_totals(self, theirs: CampaignRow) -> bool:
        """If they have resumed a campaign since we imported it, drop its old counts, and return True."""
        ours = self._our_campaigns.get(theirs.task)
        if not (ours and ours.is_imported and _progress(theirs) > _progress(ours)):
            return False
        self._database.update(CampaignRow, ours.id, samples=theirs.samples, busy_ms=theirs.busy_ms)
        for sighting in self._database.select(SightingRow, campaign=ours.id):
            self._database.delete(SightingRow, sighting.id)
        return True

    def _add_checks(self, compilers: dict[int | None, int | None]) -> None:
        """Add the runs that we lack. A person sees what they change, so none of it is news for a digest."""
        ours = Counter(map(_identity_of, self._database.select(Check)))
        for theirs in self._other.checks:
            check = replace(theirs, compiler=compilers[theirs.compiler], is_nightly=False)
            ours[_identity_of(check)] -= 1
            if ours[_identity_of(check)] < 0 and self._stands_for.get(check.reproducer) == check.reproducer:
                self._database.insert(check)
                self._outcome.checks += 1

    def _add_ids(self) -> None:
        """Make each id that works there, and each that worked here, lead to its finding."""
        for name, theirs in self._other.snapshot.by_id.items():
            if reproducer := self._counterpart(theirs):
                keep_id(self._database, name, reproducer)
        for name, ours in self._before.by_id.items():
            first = ours.reproducers[0].id
            keep_id(
                self._database, name, first if self._database.select(Reproducer, id=first) else self._superseded[first]
            )

    def _add_marks(self) -> None:
        theirs_by_home: dict[str, list[TrackedFinding]] = defaultdict(list)
        for theirs in self._other.snapshot.findings.values():
            if reproducer := self._counterpart(theirs):
                theirs_by_home[self._finding_of(reproducer)].append(theirs)
        for home, findings in theirs_by_home.items():
            rows = [each.row for each in findings]
            if len(rows) > 1:
                names = " and ".join(row.id for row in rows)
                here = {each.id for each in self._database.select(Reproducer, finding=home)}
                last = [each.id for each in findings[-1].reproducers if each.id in here]
                self._outcome.conflicts.append(
                    f"{names} are apart there, but {home} had programs of both here, and stays one finding."
                    f" To part them, run `farm findings split {home} {' '.join(last) or 'REPRODUCER'}`"
                )
            for mark in MARKS:
                self._add_mark(home, mark, [getattr(row, mark) for row in rows])

    def _add_mark(self, home: str, mark: str, values: list[str | None]) -> None:
        ours = getattr(self._database.select(FindingRow, id=home)[0], mark)
        is_of_only_a_part = mark in ("ignored", *OVERRULINGS) and None in values
        for value in dict.fromkeys(filter(None, values)):
            if ours is None and not is_of_only_a_part:
                ours = value
                self._database.update(FindingRow, home, **{mark: value})
                if home in self._before.findings:
                    self._outcome.changes.append(f"{home} takes their mark, {mark}: {value}")
            elif value != ours:
                self._outcome.conflicts.append(f"{home}, {mark}: kept `{ours or 'no'}`, and not their `{value}`")

    def _counterpart(self, theirs: TrackedFinding) -> str | None:
        """Return a reproducer here that stands for their finding."""
        names = (self._stands_for[each.id] for each in theirs.reproducers if each.id in self._stands_for)
        return next((name for name in names if self._database.select(Reproducer, id=name)), None)

    def _finding_of(self, reproducer: str) -> str:
        return self._database.select(Reproducer, id=reproducer)[0].finding

    def _key_of(self, theirs: SightingRow) -> tuple[str, str]:
        return self._other.snapshot.campaigns[theirs.campaign].task, theirs.bucket

    def _is_outdated(self, theirs: SightingRow) -> bool:
        """Return whether its campaign has been resumed here since they copied it."""
        campaign = self._other.snapshot.campaigns[theirs.campaign]
        ours = self._our_campaigns.get(campaign.task)
        return ours is not None and _progress(ours) > _progress(campaign)


def _progress(campaign: CampaignRow) -> tuple[int, int]:
    return campaign.samples, campaign.busy_ms


def _identity_of(check: Check) -> tuple[object, ...]:
    return check.reproducer, check.compiler, check.at, check.outcome, check.is_confirmation


def _first_seen(snapshot: FindingsSnapshot) -> dict[str, str]:
    """Return the time at which each compiler first ran, by its hash."""
    runs = [(check.at, check.compiler) for tracked in snapshot.findings.values() for check in tracked.checks]
    runs += [(campaign.started, campaign.compiler) for campaign in snapshot.campaigns.values()]
    return {
        row.sha256: min((at for at, compiler in runs if compiler == row.id), default="")
        for row in snapshot.compilers.values()
    }
