"""A campaign's last writes. Each can be done again, and `summary.json` comes last."""

import os
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.model.records import to_json
from broker.text import one_line
from farm.campaign.collector import Collector
from farm.campaign.early_results import open_early_results
from farm.report import markdown
from farm.report.console import say
from farm.report.page import write_campaign_page
from farm.report.ranking import ranked, tracked_findings
from farm.store.findings.database import FILE_NAME, Database, reading, writing
from farm.store.findings.importing import add_from_early_hunt, import_campaign
from farm.store.findings.lookup import finished_task_folders
from farm.store.findings.merging import MARKS, carry_marks, keep_id
from farm.store.findings.rows import FindingRow
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from farm.store.opening import open_summary
from farm.store.summary import Summary
from farm.workflows.pages import refresh_overview


@dataclass(frozen=True)
class FindingsDestination:
    """The database that a campaign's findings go to, which by default is beside its task folder."""

    database: Path | None = None
    is_nightly: bool = False

    def path_for(self, root: Path) -> Path:
        return self.database or root.resolve().parent / FILE_NAME


@dataclass(frozen=True)
class FinishedCampaign:
    root: Path
    summary: Summary
    database: Path

    def ranked_summary(self) -> Summary:
        if not self.database.exists():
            return ranked(self.summary, None)
        with reading(self.database) as database:
            return ranked(self.summary, FindingsSnapshot(database))


def conclude(collector: Collector, summary: Summary, destination: FindingsDestination) -> FinishedCampaign:
    """Store the campaign's findings and what it has learnt, and write its reports and its summary."""
    root, database_path = collector.root, destination.path_for(collector.root)
    summary = replace(summary, backlog=collector.task.backlog)
    awaiting = collector.awaiting_reduction(collector.task.seeds)
    with writing(database_path) as database:
        # A resumed campaign's unreduced failures are stored anew, and a person may have marked some.
        earlier = tracked_findings(FindingsSnapshot(database), summary.task)
        unreduced = {name: tracked for name, tracked in earlier.items() if tracked.awaits_reduction}
        named_by_a_person = unreduced.keys() - {each.id for each in awaiting}
        awaiting += [each for each in summary.findings if each.id in named_by_a_person and not each.reduction]
        import_campaign(database, root, collector.task, summary, awaiting, is_nightly=destination.is_nightly)
        _keep_early_bugs(database, collector, summary)
        _restore_ids_and_marks(database, summary, unreduced)
    if collector.task.campaign.generation.adapt:
        collector.lessons.save(root.resolve().parent)
    finished = FinishedCampaign(root, summary, database_path)
    folder.save(root / "report.md", markdown.campaign_report(root, finished.ranked_summary()), replace=True)
    write_campaign_page(root, summary, database_path)
    refresh_overview(database_path, root.resolve().parent)
    folder.save(root / "summary.json", to_json(summary))
    return finished


def _keep_early_bugs(database: Database, collector: Collector, summary: Summary) -> None:
    """Store each bug that the early hunt announced and the campaign did not complete, and say so."""
    if (early := open_early_results(collector.root)) is None:
        return
    hunt = early.collector
    for bug in early.not_completed_by(collector):
        finding = hunt.reduced_finding(bug, hunt.task.seeds)
        add_from_early_hunt(database, hunt.root, hunt.task, summary.task, finding)
        say(
            f"note: {finding.id} was confirmed on js during the setup, and not again on every backend."
            f" `farm findings list` has it as it was found: {one_line(finding.title)}"
        )


def _restore_ids_and_marks(database: Database, summary: Summary, unreduced: dict[str, TrackedFinding]) -> None:
    """Hand each failure's id and marks to what it is now: itself, or the only finding of its seed and kind."""
    now = tracked_findings(FindingsSnapshot(database), summary.task) if unreduced else {}
    for name, then in unreduced.items():
        old = then.best_reproducer
        heirs = [each.id for each in summary.findings if old.seed in each.seeds and each.kind == old.kind]
        if name in now and now[name].row.id == then.row.id:
            database.update(FindingRow, then.row.id, **{mark: getattr(then.row, mark) for mark in MARKS})
        elif heir := now.get(name) or (now.get(heirs[0]) if len(heirs) == 1 else None):
            is_new = len({each.campaign for each in heir.sightings}) == 1
            carry_marks(database, then.row, heir.row.id, is_its_successor=is_new)
            if not heir.awaits_reduction:
                keep_id(database, name, heir.best_reproducer.id)


def refresh_reports(database_path: Path) -> None:
    """Write each `report.md` again whose table of findings is out of date. One that a person has edited stays."""
    with reading(database_path) as database:
        snapshot = FindingsSnapshot(database)
        roots = [root for _, root in finished_task_folders(database, snapshot)]
    for root in roots:
        report = root / "report.md"
        if not report.is_file() or (written := report.stat()).st_mtime > (root / "summary.json").stat().st_mtime:
            continue
        summary = ranked(open_summary(root), snapshot)
        if summary.findings and markdown.findings_table(summary) not in folder.text_of(report):
            folder.save(report, markdown.campaign_report(root, summary), replace=True)
            with folder.saving(report):
                # A report that is later than its summary counts as edited.
                os.utime(report, ns=(written.st_atime_ns, written.st_mtime_ns))
