"""Remove old task folders. The cases that the database's reproducers came from are kept."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from farm.evidence import folder
from farm.findings.database import writing
from farm.findings.rows import CampaignRow, Reproducer
from farm.triage.conclusion import Finished

KEPT = "evidence"
_DOOMED = ".pruned-"


def prune(database_path: Path, output: Path, keep_days: int, tonight: Finished | None) -> None:
    """Only finished campaigns that this database has taken in."""
    limit = datetime.now(UTC) - timedelta(days=keep_days)
    with writing(database_path) as database, folder.saving(output / KEPT):
        old = {
            (output / campaign.task).resolve()
            for campaign in database.select(CampaignRow)
            if datetime.fromisoformat(campaign.started) < limit and (output / campaign.task / "summary.json").exists()
            if not (tonight and tonight.summary.task == campaign.task) and not (output / campaign.task).is_symlink()
        }
        for reproducer in database.select(Reproducer):
            evidence = database.real_path(reproducer.evidence or ".")
            case = evidence.parent.parent
            if reproducer.evidence and (root := case.parent.parent) in old and case.is_dir():
                kept = output / KEPT / root.name / case.name
                shutil.copytree(case, kept, dirs_exist_ok=True)
                moved = database.stored_path(kept / evidence.relative_to(case))
                database.update(Reproducer, reproducer.id, evidence=moved)
    # Only now that the database knows the copies. Renamed first, so that a kill leaves no half of a task.
    for root in old:
        with folder.saving(root):
            root.rename(root.with_name(_DOOMED + root.name))
    for doomed in output.glob(f"{_DOOMED}*"):
        folder.remove(doomed)
