"""Audit one case folder: its attempts and groups, whoever made them, and its reductions."""

from dataclasses import dataclass

from broker.layout import case_path, reduction_name
from broker.messages import MoonBitWork, Subject, Work
from broker.records import Attempt, Case, Group, PairAttempt, PairCase, Reduction, Result, Sample, Seal
from farm.ledger.audit import verdicts
from farm.ledger.audit.books import CONFIRMATIONS, FILES, SOURCES, VERDICTS, Books
from worker.differential.target import still_shows


@dataclass(frozen=True)
class _Evidence:
    """An attempt or a group whose files are all there."""

    file: str
    record: Attempt | PairAttempt | Group
    source: str
    """The hash of its program. For a group, of its first."""
    results: list[Result]
    subject: Subject


class CaseAudit:
    def __init__(self, books: Books, work: Work, sample: Sample, sample_file: str) -> None:
        self._books = books
        self._work = work
        self._sample = sample
        self._sample_file = sample_file
        self._case = case_path(sample.index)
        self._evidence: dict[str, _Evidence] = {}
        self._named: set[str] = set()

    def run(self, *, is_finished: bool) -> dict[str, Reduction]:
        """Returns its reductions, by their paths from the task folder."""
        books, sample = self._books, self._sample
        books.expect(FILES, self._sample_file, sample, {"case": self._case})
        books.verify(FILES, self._sample_file, "", sample.files)
        for name in sorted(books.names_in(f"{self._case}/attempts")):
            if is_finished or books.exists(f"{self._case}/attempts/{name}/attempt.json"):
                self._read_attempt(f"attempts/{name}")
        for name in sorted(books.names_in(f"{self._case}/groups")):
            if is_finished or books.exists(f"{self._case}/groups/{name}/group.json"):
                self._read_group(f"groups/{name}")
        original = self._named_by(self._sample_file, str(sample.evidence).removeprefix(f"{self._case}/"), "original")
        if original:
            self._check_original(original)
        paths = (f"{sample.evidence}/{reduction_name(ordinal)}" for ordinal in range(len(sample.symptoms)))
        loaded = {path: books.load(FILES, path, Reduction) for path in paths if books.exists(path)}
        reductions = {path: reduction for path, reduction in loaded.items() if reduction}
        for path, reduction in reductions.items():
            self._check_reduction(path, reduction)
        self._check_the_rest(is_finished=is_finished and len(reductions) == len(loaded))
        return reductions

    def _read_attempt(self, folder: str) -> None:
        books, file = self._books, f"{self._case}/{folder}/attempt.json"
        is_moonbit = isinstance(self._work, MoonBitWork)
        attempt = books.load(FILES, file, Attempt) if is_moonbit else books.load(FILES, file, PairAttempt)
        if attempt is None:
            return
        files = books.verify(FILES, file, f"{self._case}/{folder}", attempt.files)
        source = attempt.files.get("main.mbt" if isinstance(attempt, Attempt) else attempt.subject)
        if source is None:
            books.note(FILES, "names_no_source", file)
        elif isinstance(attempt, PairAttempt):
            if attempt.row:
                books.expect(VERDICTS, file, attempt.row, verdicts.of_row(attempt.row, attempt.suite))
            books.expect(VERDICTS, file, attempt, verdicts.of_pair_attempt(attempt))
            self._evidence[folder] = _Evidence(file, attempt, source, [], verdicts.subject_of("text-v1", None))
        else:
            expected = files["expected.out"].decode(errors="replace") if "expected.out" in files else None
            results, subject = verdicts.rejudged(attempt), verdicts.subject_of(attempt.result_protocol, expected)
            for stated, result in zip(attempt.results, results, strict=True):
                books.expect(VERDICTS, file, stated, {"status": result.status}, configuration=result.configuration)
            books.expect(VERDICTS, file, attempt.execution, {"configurations": tuple(r.configuration for r in results)})
            books.expect(VERDICTS, file, attempt, verdicts.of_results(results, subject))
            self._evidence[folder] = _Evidence(file, attempt, source, results, subject)

    def _read_group(self, folder: str) -> None:
        books, file = self._books, f"{self._case}/{folder}/group.json"
        if (group := books.load(FILES, file, Group)) is None:
            return
        books.verify(FILES, file, self._case, group.files)
        members = {name: self._named_by(file, path, group.purpose) for name, path in group.members.items()}
        found = {name: member for name, member in members.items() if member}
        if not found or len(found) < len(members):
            books.note(FILES, "lacks_a_member", file)
            return
        first = next(iter(found.values()))
        attempts = ((name, member.record) for name, member in found.items() if isinstance(member.record, Attempt))
        results = [result for name, attempt in attempts for result in verdicts.rejudged(attempt, name)]
        books.expect(VERDICTS, file, group, verdicts.of_results(results, first.subject))
        self._evidence[folder] = _Evidence(file, group, first.source, results, first.subject)

    def _named_by(self, owner: str, folder: str, purpose: str) -> _Evidence | None:
        self._named.add(folder)
        if evidence := self._evidence.get(folder):
            self._books.expect(SOURCES, evidence.file, evidence.record, {"purpose": purpose}, named_by=owner)
        elif not self._books.exists(f"{self._case}/{folder}"):
            self._books.note(FILES, "missing", f"{self._case}/{folder}", recorded_in=owner)
        return evidence

    def _check_original(self, original: _Evidence) -> None:
        books, sample, work, file = self._books, self._sample, self._work, f"{self._case}/case.json"
        case = books.load(FILES, file, Case) if isinstance(work, MoonBitWork) else books.load(FILES, file, PairCase)
        if case is None:
            return
        books.verify(FILES, file, self._case, case.files)
        if not {file, original.file} <= sample.files.keys():
            books.note(FILES, "holds_no_hash_of_its_case", self._sample_file)
        if case.files.get("original.mbt" if isinstance(case, Case) else case.subject) != original.source:
            books.note(SOURCES, "ran_another_source", original.file, case=file)
        right: verdicts.Fields = {"finding": original.record.finding}
        if isinstance(case, Case) and isinstance(work, MoonBitWork):
            books.expect(SOURCES, file, case, {"execution": work.plan})
            books.expect(SOURCES, file, case.generation, {"seed": sample.seed})
            right |= verdicts.of_kept_sample(sample, original.results, original.subject, work)
            right |= {"generation": case.generation}
        elif isinstance(original.record, PairAttempt):
            symptoms = verdicts.pair_symptoms(original.record)
            right |= {"row": original.record.row, "name": original.record.specimen.case.name}
            right |= {"symptoms": verdicts.with_constructs_of(sample, symptoms)}
        books.expect(VERDICTS, self._sample_file, sample, right, evidence=original.file)

    def _check_reduction(self, file: str, reduction: Reduction) -> None:
        books = self._books
        books.verify(FILES, file, self._case, reduction.files)
        best = self._named_by(file, reduction.best, "best")
        if (reproducer := books.read(FILES, f"{self._case}/{reduction.reproducer}", recorded_in=file)) is not None:
            books.expect(SOURCES, file, reduction, {"reproducer_bytes": len(reproducer)})
        if reduction.confirmation is None:
            books.expect(CONFIRMATIONS, file, reduction, {"stop_reason": "already-known"})
        elif best and (again := self._named_by(file, reduction.confirmation.evidence, "confirmation")):
            if again.source != best.source:
                books.note(CONFIRMATIONS, "confirms_another_source", again.file, reduction=file)
            if isinstance(again.record, PairAttempt):
                # Whether the source is still legal was for the worker's own validator to say.
                is_shown = again.record.finding == reduction.target.signature.kind and reduction.confirmed
            else:
                is_shown = _shows(reduction, again)
            books.expect(CONFIRMATIONS, file, reduction, {"confirmed": is_shown}, evidence=again.file)

    def _check_the_rest(self, *, is_finished: bool) -> None:
        """What no record names must be a later replay, of a program that the campaign ran."""
        own = {evidence.source for evidence in self._evidence.values() if evidence.record.purpose != "replay"}
        for folder, evidence in self._evidence.items():
            record = evidence.record
            if isinstance(record, PairAttempt):
                self._books.expect(SOURCES, evidence.file, record.specimen, {"seed": self._sample.seed})
            if record.purpose == "replay":
                path = f"{self._case}/{folder}"
                if folder not in self._named and (seal := self._books.load(FILES, f"{path}/seal.json", Seal)):
                    self._books.verify(FILES, f"{path}/seal.json", path, seal.files)
                # A listed case's file is its request, which a replay's own settings change.
                is_listed = isinstance(record, PairAttempt) and record.specimen.file_name is None
                if evidence.source not in own and not is_listed:
                    self._books.note(SOURCES, "ran_another_source", evidence.file)
            elif is_finished and folder not in self._named:
                self._books.note(SOURCES, "named_by_no_record", evidence.file)
            elif isinstance(record, Attempt):
                self._books.expect(SOURCES, evidence.file, record, {"compiler": self._work.compiler})


def _shows(reduction: Reduction, again: _Evidence) -> bool:
    if verdicts.is_trimmed(again.results):
        return reduction.confirmed and again.record.finding is not None
    try:
        return still_shows(reduction.target, again.subject, again.results)
    except KeyError:  # It lacks a result that the target names.
        return False
