"""Audit one case folder: its attempts and groups, whoever made them, and its reductions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from broker.model.layout import case_path, reduction_name, sample_path
from broker.model.records import Hashes, ResultDigest, Sample, Seal, Symptom
from broker.model.reductions import Reduction
from worker.planning.inspection import CONFIRMATIONS, FILES, SOURCES, VERDICTS, Inspector

Fields = dict[str, object]


@dataclass(frozen=True)
class AuditedRecord:
    """An attempt or a group whose files are all there."""

    file: str
    record: Any
    source: str
    """The hash of its program. For a group, of its first."""


W = TypeVar("W")
E = TypeVar("E", bound=AuditedRecord)


class CaseAudit(ABC, Generic[W, E]):
    """Each kind of campaign fills in how its own records are read and judged."""

    def __init__(self, inspection: Inspector, work: W, sample: Sample) -> None:
        self._inspection = inspection
        self._work = work
        self._sample = sample
        self._sample_file = sample_path(sample.index)
        self._case = case_path(sample.index)
        self._evidence: dict[str, E] = {}
        self._named: set[str] = set()

    @abstractmethod
    def check_verdict(self) -> None:
        """Check the sample's verdict from its record alone, which is all that is left of a dropped case."""

    @abstractmethod
    def _readers(self) -> dict[str, Callable[[str, str], E | None]]:
        """Return a reader for `attempt`, and for any other record that has folders of its own."""

    @abstractmethod
    def _check_original(self, original: E, case_file: str) -> None: ...

    @abstractmethod
    def _shows(self, reduction: Reduction, again: E) -> bool: ...

    def _check_origin(self, evidence: E, *, is_campaigns: bool) -> None:
        """Check that an attempt ran on this campaign's seed and compiler, where its record says which."""
        return

    def _may_differ(self, replay: E) -> bool:
        return False

    def run(self, *, is_finished: bool) -> dict[str, Reduction]:
        """Audit the case, and return its reductions by their paths from the task folder."""
        inspection, sample = self._inspection, self._sample
        inspection.expect(FILES, self._sample_file, sample, {"case": self._case})
        inspection.verify(FILES, self._sample_file, "", sample.files)
        for record, read in self._readers().items():
            for name in sorted(inspection.names_in(f"{self._case}/{record}s")):
                path = f"{self._case}/{record}s/{name}"
                file = f"{path}/{record}.json"
                if (is_finished or inspection.exists(file)) and (evidence := read(path, file)):
                    self._evidence[f"{record}s/{name}"] = evidence
        original = self._named_by(self._sample_file, str(sample.evidence).removeprefix(f"{self._case}/"), "original")
        if original:
            self._check_original(original, f"{self._case}/case.json")
        paths = (f"{sample.evidence}/{reduction_name(ordinal)}" for ordinal in range(len(sample.symptoms)))
        loaded = {path: inspection.load(FILES, path, Reduction) for path in paths if inspection.exists(path)}
        reductions = {path: reduction for path, reduction in loaded.items() if reduction}
        for path, reduction in reductions.items():
            self._check_reduction(path, reduction)
        for name in sorted(inspection.names_in(f"{self._case}/replays")):
            if entry := inspection.load(FILES, file := f"{self._case}/replays/{name}", Seal):
                inspection.verify(FILES, file, self._case, entry.files)
        self._check_the_rest(is_finished=is_finished and len(reductions) == len(loaded))
        return reductions

    def _named_by(self, owner: str, folder: str, purpose: str) -> E | None:
        self._named.add(folder)
        if evidence := self._evidence.get(folder):
            self._inspection.expect(SOURCES, evidence.file, evidence.record, {"purpose": purpose}, named_by=owner)
        elif not self._inspection.exists(f"{self._case}/{folder}"):
            self._inspection.note(FILES, "missing", f"{self._case}/{folder}", recorded_in=owner)
        return evidence

    def _check_case(self, file: str, hashes: Hashes, source_name: str, original: E) -> None:
        self._inspection.verify(FILES, file, self._case, hashes)
        if not {file, original.file} <= self._sample.files.keys():
            self._inspection.note(FILES, "holds_no_hash_of_its_case", self._sample_file)
        if hashes.get(source_name) != original.source:
            self._inspection.note(SOURCES, "ran_another_source", original.file, case=file)

    def _check_sample(self, original: E, right: Fields) -> None:
        right = {"finding": original.record.finding} | right
        self._inspection.expect(VERDICTS, self._sample_file, self._sample, right, evidence=original.file)

    def _check_reduction(self, file: str, reduction: Reduction) -> None:
        inspection = self._inspection
        inspection.verify(FILES, file, self._case, reduction.files)
        best = self._named_by(file, reduction.best, "best")
        if (reproducer := inspection.read(FILES, f"{self._case}/{reduction.reproducer}", recorded_in=file)) is not None:
            inspection.expect(SOURCES, file, reduction, {"reproducer_bytes": len(reproducer)})
        if reduction.confirmation is None:
            inspection.expect(CONFIRMATIONS, file, reduction, {"stop_reason": "already-known"})
        elif best and (again := self._named_by(file, reduction.confirmation.evidence, "confirmation")):
            if again.source != best.source:
                inspection.note(CONFIRMATIONS, "confirms_another_source", again.file, reduction=file)
            inspection.expect(
                CONFIRMATIONS, file, reduction, {"confirmed": self._shows(reduction, again)}, evidence=again.file
            )

    def _check_the_rest(self, *, is_finished: bool) -> None:
        """Check that whatever no record names is a later replay, of a program that the campaign ran."""
        own = {evidence.source for evidence in self._evidence.values() if evidence.record.purpose != "replay"}
        for folder, evidence in self._evidence.items():
            is_replay, is_stray = evidence.record.purpose == "replay", is_finished and folder not in self._named
            self._check_origin(evidence, is_campaigns=not (is_replay or is_stray))
            if is_replay:
                path = f"{self._case}/{folder}"
                if folder not in self._named and (seal := self._inspection.load(FILES, f"{path}/seal.json", Seal)):
                    self._inspection.verify(FILES, f"{path}/seal.json", path, seal.files)
                    if seal.entry:
                        self._inspection.read(FILES, f"{self._case}/{seal.entry}", recorded_in=f"{path}/seal.json")
                if evidence.source not in own and not self._may_differ(evidence):
                    self._inspection.note(SOURCES, "ran_another_source", evidence.file)
            elif is_stray:
                self._inspection.note(SOURCES, "named_by_no_record", evidence.file)


def with_constructs_of(sample: Sample, symptoms: Sequence[Symptom]) -> tuple[Symptom, ...]:
    """Copy the sample's constructs into these symptoms, since the tree that they came from is not saved."""
    stated = chain((symptom.signature.constructs for symptom in sample.symptoms), repeat(()))
    return tuple(replace(s, signature=replace(s.signature, constructs=next(stated))) for s in symptoms)


def valid_count(results: Sequence[ResultDigest]) -> Fields:
    return {"valid_results": sum(result.status == "valid" for result in results)}
