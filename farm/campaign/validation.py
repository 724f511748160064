"""Decide whether a worker's answer may be saved. Nothing in one can steer a file out of its case folder."""

from pathlib import Path

import msgspec

from broker.folder import is_evidence_path
from broker.model.layout import case_path
from broker.model.messages import Answer, Checkpoint, Examine, Examined, Failed, Job, Reduce, Reduced
from broker.model.records import Files, Group, Sample
from broker.model.reductions import Reduction
from worker.targets import planner_of


def is_valid_answer(root: Path, job: Job, body: Answer | Checkpoint) -> bool:
    match job, body:
        case _, Failed():
            return True
        case Examine(), Examined(sample=sample, files=files):
            return _have_safe_paths(files) and _sample_matches_files(job, sample, files)
        case Reduce(), Reduced(reduction=reduction, files=files):
            if not _have_safe_paths(files):
                return False
            overwrites = any((root / case_path(job.index) / folder).exists() for folder in _folders(files))
            return not overwrites and _reduction_matches_files(job, reduction, files)
        case Reduce(), Checkpoint(best=files):
            return _have_safe_paths(files)
        case _:
            return False


def _folders(files: Files) -> set[str]:
    return {path.rpartition("/")[0] for path in files}


def _have_safe_paths(files: Files) -> bool:
    """Return whether every file stays in the case, and none is a reduction's record, which the collector writes."""
    return all(is_evidence_path(path) and not path.rpartition("/")[2].startswith("reduction") for path in files)


def _sample_matches_files(job: Examine, sample: Sample, files: Files) -> bool:
    case = case_path(job.index)
    if (sample.index, sample.seed) != (job.index, job.seed):
        return False
    if not (sample.case or sample.evidence or sample.symptoms or files):
        return True
    evidence = str(sample.evidence).removeprefix(f"{case}/")
    is_inside = sample.case == case and evidence != sample.evidence and evidence in _folders(files)
    return is_inside and "case.json" in files and (not sample.symptoms or _has_readable_attempts(job, evidence, files))


def _reduction_matches_files(job: Reduce, reduction: Reduction, files: Files) -> bool:
    return (
        "" not in _folders(files)
        and all(_has_readable_attempts(job, evidence, files) for evidence in (reduction.best, reduction.evidence))
        and {reduction.reproducer, reduction.expected or reduction.reproducer, *reduction.files} <= files.keys()
        and bool(reduction.signature.configurations and reduction.cost_model)
        and len(reduction.cost_model) == len(reduction.cost_before) == len(reduction.cost_after)
    )


def _has_readable_attempts(job: Examine | Reduce, evidence: str, files: Files) -> bool:
    """Return whether the evidence's attempts can be decoded. A report will open them, and must not fail then."""
    try:
        members = [evidence]
        if group := files.get(f"{evidence}/group.json"):
            members = list(msgspec.json.decode(group, type=Group).members.values())
        for member in members:
            msgspec.json.decode(files[f"{member}/attempt.json"], type=planner_of(job.work.kind).attempt)
    except (KeyError, msgspec.DecodeError, RecursionError):
        return False
    return True
