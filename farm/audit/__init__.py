"""`farm audit`: prove that a campaign's summary follows from its raw evidence. It reads one sample at a time."""

import os
from pathlib import Path

from broker.model.layout import case_path, sample_path
from broker.model.records import Sample
from broker.model.reductions import Reduction
from broker.model.task import Planned, Task
from farm.audit.inspection import Inspection
from farm.audit.totals import FILE as SUMMARY
from farm.audit.totals import Totals
from farm.ledger.grids import Ledger, unreadable
from farm.store.summary import Summary
from worker.planning.inspection import CONFIRMATIONS, COUNTS, FILES, SEEDS, SETTINGS, VERDICTS
from worker.targets import planner_of


def audit(root: Path) -> Ledger:
    try:
        os.scandir(root).close()
    except OSError as error:
        return Ledger(errors=[unreadable(root, error)])
    inspection = Inspection(root)
    is_finished = inspection.exists(SUMMARY)
    summary = inspection.load(COUNTS, SUMMARY, Summary) if is_finished else None
    if summary is None:
        for grid in (CONFIRMATIONS,) if is_finished else (SEEDS, COUNTS, CONFIRMATIONS):
            inspection.note(grid, "no_summary", SUMMARY, "UNKNOWN")
    if not (is_finished or inspection.exists("task.json")):
        inspection.note(SETTINGS, "nothing_to_check", "task.json", "UNKNOWN", detail="name one task folder")
    elif task := inspection.load(SETTINGS, "task.json", Task):
        _check_campaign(inspection, task, summary, is_finished=is_finished)
    return inspection.ledger()


def _check_campaign(inspection: Inspection, task: Task, summary: Summary | None, *, is_finished: bool) -> None:
    seeds = _planned_seeds(inspection, task, summary)
    totals = Totals(inspection, task, summary, seeds) if summary else None
    indexes = _recorded_indexes(inspection, seeds)
    if is_finished:
        _check_complete(inspection, seeds, indexes)
    for index in indexes:
        if sample := inspection.load(SEEDS, sample_path(index), Sample):
            inspection.expect(SEEDS, sample_path(index), sample, {"index": index, "seed": seeds[index]})
            reductions = _check_sample(inspection, task, sample, is_finished) if sample.index == index else {}
            if totals:
                totals.add(sample, reductions)
    if totals:
        totals.check()


def _planned_seeds(inspection: Inspection, task: Task, summary: Summary | None) -> range:
    """Check the files that hold the campaign's settings, and return the seeds that it was to run."""
    inspection.verify(SETTINGS, "task.json", "", task.files)
    for name, digest in summary.files.items() if summary else ():
        inspection.verify(FILES if "/" in name else SETTINGS, SUMMARY, "", {name: digest})
    if inspection.exists("planned.json") and (planned := inspection.load(SETTINGS, "planned.json", Planned)):
        inspection.expect(SETTINGS, "planned.json", planned, {"seed_start": task.seeds.start})
        return task.seeds[: planned.sample_count]
    return task.seeds


def _recorded_indexes(inspection: Inspection, seeds: range) -> list[int]:
    """Return the indexes of the samples that have a record, in order."""
    indexes = []
    for name in inspection.names_in("samples"):
        number = name.removesuffix(".json")
        if number.isdecimal() and int(number) < len(seeds) and sample_path(int(number)) == f"samples/{name}":
            indexes.append(int(number))
        else:
            inspection.note(SEEDS, "not_of_a_planned_seed", f"samples/{name}")
    return sorted(indexes)


def _check_complete(inspection: Inspection, seeds: range, indexes: list[int]) -> None:
    """Check that a finished campaign has a record for every planned seed, and a case for no other."""
    for before, after in zip([-1, *indexes], [*indexes, len(seeds)], strict=True):
        if missing := after - before - 1:
            inspection.note(SEEDS, "missing", sample_path(before + 1), seed=seeds[before + 1], missing_in_a_row=missing)
    for name in inspection.names_in("cases"):
        number = name.removeprefix("case-")
        if not (number.isdecimal() and case_path(int(number)) == f"cases/{name}" and int(number) < len(seeds)):
            inspection.note(SEEDS, "not_of_a_planned_seed", f"cases/{name}")


def _check_sample(inspection: Inspection, task: Task, sample: Sample, is_finished: bool) -> dict[str, Reduction]:
    """Check one sample's verdict and its case, and return its reductions by their paths."""
    file, case = sample_path(sample.index), planner_of(task.work.kind).audit(inspection, task.work, sample)
    if sample.outcome == "error":
        inspection.expect(
            VERDICTS, file, sample, {"results": (), "row": None, "case": None, "error": sample.error or "one"}
        )
    elif sample.is_unfinished:
        nothing: dict[str, object] = {"results": (), "row": None, "case": None, "symptoms": (), "finding": None}
        inspection.expect(VERDICTS, file, sample, nothing | {"outcome": "incomplete"})
    else:
        case.check_verdict()
    if sample.case:
        return case.run(is_finished=is_finished)
    may_be_dropped = (
        sample.outcome == "error"
        or sample.is_unfinished
        or (sample.outcome == "consistent" and task.campaign.output.keep != "all")
    )
    if not may_be_dropped or (is_finished and inspection.exists(case_path(sample.index))):
        inspection.note(VERDICTS, "names_no_case", file)
    return {}
