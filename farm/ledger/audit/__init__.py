"""`farm audit`: prove that a campaign's summary follows from its raw evidence. It reads one sample at a time."""

import os
from pathlib import Path

from broker.layout import case_path, sample_path
from broker.messages import MoonBitWork
from broker.records import Reduction, Sample
from farm.collector.summary import Summary
from farm.collector.task import Planned, Task
from farm.ledger.audit import verdicts
from farm.ledger.audit.books import CONFIRMATIONS, COUNTS, FILES, SEEDS, SETTINGS, VERDICTS, Books
from farm.ledger.audit.cases import CaseAudit
from farm.ledger.audit.totals import FILE as SUMMARY
from farm.ledger.audit.totals import Totals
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
    file, work = sample_path(sample.index), task.work
    if sample.outcome == "error":
        books.expect(VERDICTS, file, sample, {"results": (), "row": None, "case": None, "error": sample.error or "one"})
    elif isinstance(work, MoonBitWork):
        books.expect(VERDICTS, file, sample, verdicts.of_sample(sample, work))
    else:
        if sample.row:
            books.expect(VERDICTS, file, sample.row, verdicts.of_row(sample.row, work.suite))
        books.expect(VERDICTS, file, sample, verdicts.of_pair_sample(sample))
    if sample.case:
        return CaseAudit(books, work, sample, file).run(is_finished=is_finished)
    may_be_dropped = sample.outcome == "error" or (sample.outcome, task.campaign.output.keep) == (
        "consistent",
        "findings",
    )
    if not may_be_dropped or (is_finished and books.exists(case_path(sample.index))):
        books.note(VERDICTS, "names_no_case", file)
    return {}
