"""Sum up a replay of whole modules: count each build, `main` and test once, and group what went wrong by its cause."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from broker.model.judgements import BUILD, CONCLUSIONS, MAIN, Conclusion, Judgement, merged
from broker.model.observations import Compiler
from broker.model.records import Record
from broker.text import command_line
from farm.store.replays import ListedPackage, PackageId, PackageRecord, ReplayRun

ReplayVerdict = Literal["regression", "inconclusive", "pass", "difference", "incomplete", "consistent"]
"""The first three are those of a gate, and go with a baseline."""
Tally = dict[str, dict[Conclusion, int]]
"""For `builds`, `mains` and `tests`, how many had each conclusion. Each counts once, by its gravest."""

_EXIT_STATUSES = {"regression": 2, "difference": 2, "inconclusive": 3, "incomplete": 3}
_COMPILERS_FAULTS = ("compiler-crash", "invalid-artifact")
_NOTHING_COMPARED = "nothing in it works on either compiler, so nothing was compared"
_UNFINISHED = "the run stopped before it was done"


class Occurrence(Struct, frozen=True, kw_only=True):
    module: str
    package: str | None = None
    """None if it is said of the whole module."""
    subjects: tuple[str, ...] = ()
    configurations: tuple[str, ...] = ()
    before: str = ""
    now: str = ""


class CauseGroup(Struct, frozen=True, kw_only=True):
    conclusion: Conclusion
    cause: str
    modules: tuple[str, ...]
    occurrences: tuple[Occurrence, ...]
    command: str | None = None
    """The one that shrinks its first occurrence."""


class ModuleSummary(Struct, frozen=True, kw_only=True):
    path: str
    verdict: ReplayVerdict
    counts: Tally
    skipped: tuple[str, ...]


class ReplaySummary(Record, frozen=True, kw_only=True):
    """`summary.json`, and what `--json` prints."""

    verdict: ReplayVerdict
    folder: str
    compiler: Compiler
    baseline: Compiler | None
    configurations: tuple[str, ...]
    counts: Tally
    causes: tuple[CauseGroup, ...]
    modules: tuple[ModuleSummary, ...]

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUSES.get(self.verdict, 0)


class _CauseKey(NamedTuple):
    conclusion: Conclusion
    cause: str
    only_in: tuple[int, ListedPackage | None] | None
    """A vague cause joins the failures of one package only."""


JudgedPackages = list[tuple[ListedPackage | None, Sequence[Judgement]]]
"""Each package of a module with its judgements. None stands for the module as a whole."""
RecordOf = Callable[[PackageId], PackageRecord | None]


def judged_packages(run: ReplayRun, number: int, record_of: RecordOf) -> JudgedPackages:
    """Return what is known of one module. Where evidence is missing, a judgement says so."""
    module = run.modules[number]
    judged: JudgedPackages = []
    for at, package in enumerate(module.packages):
        record = record_of((number, at))
        judged.append((package, record.judgements if record else [unknown(_UNFINISHED, BUILD)]))
    conclusions = {each.conclusion for _, judgements in judged for each in judgements}
    if module.unrun:
        judged.append((None, merged(unknown(f"not run: {why}", name) for name, why in module.unrun.items())))
    if module.problem:
        judged.append((None, [unknown(module.problem)]))
    elif run.baseline and conclusions and conclusions <= {"fails", "skipped"}:
        judged.append((None, [unknown(_NOTHING_COMPARED)]))
    return judged


def unknown(why: str, *subjects: str) -> Judgement:
    return Judgement(conclusion="unknown", cause=why, now=why, subjects=subjects, configurations=())


def summarise(run: ReplayRun, folder: str, record_of: RecordOf) -> ReplaySummary:
    modules: list[ModuleSummary] = []
    groups: dict[_CauseKey, list[Occurrence]] = {}
    commands: dict[_CauseKey, str | None] = {}
    totals: Counter[tuple[str, Conclusion]] = Counter()
    for number, module in enumerate(run.modules):
        records = {(number, at): record_of((number, at)) for at in range(len(module.packages))}
        judged = judged_packages(run, number, records.get)
        for package, each in ((package, each) for package, judgements in judged for each in judgements):
            if each.conclusion != "passes":
                key = _CauseKey(each.conclusion, each.cause, (number, package) if each.is_vague else None)
                _add(groups.setdefault(key, []), module.path, package, each)
                commands.setdefault(key, _reduce_command(run, package, each) if package else None)
        counts = Counter(pair for _, judgements in judged for pair in _counted(judgements))
        totals += counts
        verdict = _verdict(run, {each.conclusion for _, judgements in judged for each in judgements})
        skipped = dict.fromkeys(line for record in records.values() if record for line in record.skipped)
        modules.append(ModuleSummary(path=module.path, verdict=verdict, counts=_tally(counts), skipped=tuple(skipped)))
    causes = [
        CauseGroup(
            conclusion=key.conclusion,
            cause=key.cause,
            modules=tuple(dict.fromkeys(each.module for each in occurrences)),
            occurrences=tuple(occurrences),
            command=commands[key],
        )
        for key, occurrences in groups.items()
    ]
    return ReplaySummary(
        verdict=_verdict(run, {each.conclusion for each in causes}),
        folder=folder,
        compiler=run.compiler,
        baseline=run.baseline_compiler,
        configurations=run.plan.configurations,
        counts=_tally(totals),
        causes=tuple(sorted(causes, key=lambda each: (CONCLUSIONS.index(each.conclusion), -len(each.modules)))),
        modules=tuple(modules),
    )


def gravest_by_subject(judgements: Iterable[Judgement]) -> dict[str, list[Judgement]]:
    """Return each subject's judgements, the gravest first."""
    found: dict[str, list[Judgement]] = {}
    for each in sorted(judgements, key=lambda each: CONCLUSIONS.index(each.conclusion)):
        for subject in each.subjects:
            found.setdefault(subject, []).append(each)
    return found


def _verdict(run: ReplayRun, conclusions: set[Conclusion]) -> ReplayVerdict:
    if run.baseline:
        return "regression" if "regression" in conclusions else "inconclusive" if "unknown" in conclusions else "pass"
    if "difference" in conclusions:
        return "difference"
    return "consistent" if conclusions <= {"passes"} else "incomplete"


def _counted(judgements: Iterable[Judgement]) -> Iterator[tuple[str, Conclusion]]:
    for subject, (gravest, *_) in gravest_by_subject(judgements).items():
        yield {BUILD: "builds", MAIN: "mains"}.get(subject, "tests"), gravest.conclusion


def _tally(counts: Counter[tuple[str, Conclusion]]) -> Tally:
    rows = {
        kind: {each: counts[kind, each] for each in CONCLUSIONS if counts[kind, each]}
        for kind in ("builds", "mains", "tests")
    }
    return {kind: row for kind, row in rows.items() if row}


def _add(occurrences: list[Occurrence], module: str, package: ListedPackage | None, judgement: Judgement) -> None:
    """Add an occurrence. The tests that a failed build takes with it join that build's."""
    new = Occurrence(
        module=module,
        package=package.name if package else None,
        subjects=judgement.subjects,
        configurations=judgement.configurations,
        before=judgement.before,
        now=judgement.now,
    )
    latest = takewhile(lambda old: (old.module, old.package) == (module, new.package), reversed(occurrences))
    for back, old in enumerate(latest, 1):
        if old.configurations == new.configurations and BUILD in old.subjects:
            occurrences[-back] = replace(old, subjects=(*old.subjects, *new.subjects))
            return
    occurrences.append(new)


def _reduce_command(run: ReplayRun, package: ListedPackage, judgement: Judgement) -> str | None:
    is_compilers_fault = not run.baseline and judgement.status in _COMPILERS_FAULTS
    if not (judgement.conclusion in ("regression", "difference") or is_compilers_fault):
        return None
    words = ["farm", "reduce", package.path, *(("--baseline", run.baseline) if run.baseline else ())]
    if (subject := judgement.subjects[0]) not in (BUILD, MAIN):
        file, colon, title = subject.partition(": ")
        words += ["--test", posixpath.basename(file) + colon + title]
    return command_line(*words, *run.flags)
