"""A campaign's last writes. Each can be done again, and `summary.json` comes last."""

from dataclasses import dataclass
from pathlib import Path

from broker import folder
from broker.model.records import to_json
from farm.campaign.collector import Collector
from farm.report import markdown
from farm.report.page import write_campaign_page
from farm.store.findings.database import FILE_NAME, writing
from farm.store.findings.importing import import_campaign
from farm.store.summary import Summary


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


def conclude(collector: Collector, summary: Summary, destination: FindingsDestination) -> FinishedCampaign:
    """Store the campaign's findings and what it has learnt, and write its reports and its summary."""
    root = collector.root
    awaiting = collector.awaiting_reduction(collector.task.seeds)
    with writing(destination.path_for(root)) as database:
        import_campaign(database, root, collector.task, summary, awaiting, is_nightly=destination.is_nightly)
    if collector.task.campaign.generation.adapt:
        collector.lessons.save(root.resolve().parent)
    folder.save(root / "report.md", markdown.campaign_report(root, summary), replace=True)
    write_campaign_page(root, summary, destination.path_for(root))
    folder.save(root / "summary.json", to_json(summary))
    return FinishedCampaign(root, summary)
