"""`farm audit`: prove that a campaign's summary follows from its raw evidence. It reads one sample at a time."""

import os
from pathlib import Path

from broker.layout import case_path, sample_path
from broker.records import Reduction, Sample
from farm import kinds
from farm.audit.totals import FILE as SUMMARY
from farm.audit.totals import Totals
from farm.evidence.summary import Summary
from farm.evidence.task import Planned, Task
from farm.ledger.books import CONFIRMATIONS, COUNTS, FILES, SEEDS, SETTINGS, VERDICTS, Books
from farm.ledger.grids import Ledger, unreadable


def audit(root: Path) -> Ledger:
    try:
        os.scandir(root).close()
    except OSError as error:
        return Ledger(errors=[unreadable(root, error)])
    books = Books(root)
    is_finished = books.exists(SUMMARY)
    summary = books.load(COUNTS, SUMMARY, Summary) if is_finished else None
    for grid in () if summary else (CONFIRMATIONS,) if is_finished else (SEEDS, COUNTS, CONFIRMATIONS):
        books.note(grid, "no_summary", SUMMARY, "UNKNOWN")
    if not (is_finished or books.exists("task.json")):
        books.note(SETTINGS, "nothing_to_check", "task.json", "UNKNOWN", detail="name one task folder")
    elif task := books.load(SETTINGS, "task.json", Task):
        seeds = _planned(books, task, summary)
        totals = Totals(books, task, summary, seeds) if summary else None
        for index in _recorded(books, seeds, is_finished=is_finished):
            if sample := books.load(SEEDS, sample_path(index), Sample):
                books.expect(SEEDS, sample_path(index), sample, {"index": index, "seed": seeds[index]})
                reductions = _check_sample(books, task, sample, is_finished) if sample.index == index else {}
                if totals:
                    totals.add(sample, reductions)
        if totals:
            totals.check()
    return books.ledger()


def _planned(books: Books, task: Task, summary: Summary | None) -> range:
    books.verify(SETTINGS, "task.json", "", task.files)
    for name, digest in summary.files.items() if summary else ():
        books.verify(FILES if "/" in name else SETTINGS, SUMMARY, "", {name: digest})
    if books.exists("planned.json") and (planned := books.load(SETTINGS, "planned.json", Planned)):
        books.expect(SETTINGS, "planned.json", planned, {"seed_start": task.seeds.start})
        return task.seeds[: planned.sample_count]
    return task.seeds


def _recorded(books: Books, seeds: range, *, is_finished: bool) -> list[int]:
    """The indexes that have a record, in order."""
    indexes = []
    for name in books.names_in("samples"):
        number = name.removesuffix(".json")
        if number.isdecimal() and int(number) < len(seeds) and sample_path(int(number)) == f"samples/{name}":
            indexes.append(int(number))
        else:
            books.note(SEEDS, "not_of_a_planned_seed", f"samples/{name}")
    indexes.sort()
    if is_finished:
        for before, after in zip([-1, *indexes], [*indexes, len(seeds)], strict=True):
            if after > before + 1:
                books.note(
                    SEEDS,
                    "missing",
                    sample_path(before + 1),
                    seed=seeds[before + 1],
                    missing_in_a_row=after - before - 1,
                )
        for name in books.names_in("cases"):
            number = name.removeprefix("case-")
            if not (number.isdecimal() and case_path(int(number)) == f"cases/{name}" and int(number) < len(seeds)):
                books.note(SEEDS, "not_of_a_planned_seed", f"cases/{name}")
    return indexes


def _check_sample(books: Books, task: Task, sample: Sample, is_finished: bool) -> dict[str, Reduction]:
    file, case = sample_path(sample.index), kinds.of_work(task.work).audit(books, task.work, sample)
    if sample.outcome == "error":
        books.expect(VERDICTS, file, sample, {"results": (), "row": None, "case": None, "error": sample.error or "one"})
    else:
        case.check_verdict()
    if sample.case:
        return case.run(is_finished=is_finished)
    may_be_dropped = sample.outcome == "error" or (
        sample.outcome == "consistent" and task.campaign.output.keep != "all"
    )
    if not may_be_dropped or (is_finished and books.exists(case_path(sample.index))):
        books.note(VERDICTS, "names_no_case", file)
    return {}
