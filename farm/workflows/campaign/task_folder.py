"""Name and create the task folders of a campaign and of its early hunt."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from broker import folder
from broker.config.load import effective_toml, seed_range
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.layout import EARLY, new_id
from broker.model.messages import Surveyed, Work
from broker.model.records import sha256, to_json
from broker.model.task import BacklogItem, BugProgram, KnownBug, Task
from broker.text_files import read_text
from farm.store.findings.database import reading
from farm.store.findings.known_bugs import bug_programs, known_bugs
from farm.store.findings.snapshot import FindingsSnapshot
from farm.workflows.submission import Submission
from worker.targets import planner_of


class PastBugs(NamedTuple):
    known: tuple[KnownBug, ...] = ()
    programs: tuple[BugProgram, ...] = ()
    backlog: tuple[BacklogItem, ...] = ()


def new_root(submission: Submission) -> Path:
    return submission.output_directory / f"task-{new_id()}"


def early_root_of(root: Path) -> Path:
    """Return where a campaign's early hunt is until the campaign has a task folder."""
    return root.parent / f"{root.name}-{EARLY}"


def campaign_root_of(early_root: Path) -> Path:
    """Return the task folder of the campaign that an early hunt belongs to. It may not exist yet."""
    named = early_root if early_root.name.endswith(f"-{EARLY}") else early_root.resolve()
    if named.name == EARLY and (named.parent / "task.json").exists():
        return named.parent
    if not named.name.endswith(f"-{EARLY}"):
        raise FarmError(f"{early_root} was stopped during its setup, and renamed since", f"end its name with -{EARLY}")
    return named.with_name(named.name.removesuffix(f"-{EARLY}"))


def adopt_early_hunt(root: Path) -> None:
    """Move the campaign's early hunt, if it had one, into its task folder, where its planner looks."""
    if (early_root := early_root_of(root.resolve())).exists():
        with folder.saving(root):
            early_root.rename(root / EARLY)


def past_bugs(path: Path, campaign: Campaign, work: Work) -> PastBugs:
    if not path.exists():
        return PastBugs()
    with reading(path) as database:
        snapshot = FindingsSnapshot(database)
        programs = bug_programs(database, snapshot, campaign, work) if campaign.generation.adapt else ()
        known = tuple(known_bugs(database, snapshot, campaign, work))
    if not planner_of(work.kind).policy_for(work).trusts_past_failures:
        known = tuple(replace(bug, seen_signatures=()) for bug in known)
    return PastBugs(known, tuple(programs))


def create_task(root: Path, submission: Submission, surveyed: Surveyed, past: PastBugs, prepared_ms: int) -> Task:
    planner = planner_of(surveyed.work.kind)
    campaign = planner.in_force(submission.campaign, surveyed.work)
    seeds = seed_range(campaign)
    copies = {name: _copy_path(index, path) for index, (name, path) in enumerate(submission.sources.items())}
    with folder.whole_folder(root) as draft:
        digests = {}
        for name, copy in copies.items():
            folder.save(draft / copy, text := read_text(submission.sources[name]))
            digests[copy] = sha256(text)
        code = submission.code
        for name, text in code.files.items() if code else ():
            folder.save(draft / name, text)
            digests[name] = sha256(text)
        count = None if campaign.is_open_ended else len(seeds)
        campaign = replace(campaign, seed_start=seeds.start, sample_count=count)
        task = Task(
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            prepared_ms=prepared_ms,
            campaign=campaign,
            work=surveyed.work,
            versions=surveyed.versions,
            rejected_features=surveyed.rejected_features,
            notices=(*surveyed.notices, *(code.notices if code else ())),
            known_bugs=past.known,
            bug_programs=past.programs,
            backlog=past.backlog,
            sources=tuple(copies.items()),
            functions=code.functions if code else (),
            whole_campaign=submission.campaign if surveyed.work.is_early else None,
        )
        saved = planner.task_to_save(task)
        settings = {"task.toml": planner.file_to_save(submission.file)} if submission.file else {}
        for name, content in (settings | {"effective.toml": effective_toml(saved.campaign).encode()}).items():
            folder.save(draft / name, content)
            digests[name] = sha256(content)
        folder.save(draft / "task.json", to_json(replace(saved, files=digests)))
    return replace(task, files=digests)


def _copy_path(index: int, source: Path) -> str:
    """Return the path, within the task folder, for the copy of a source that the campaign names."""
    name = re.sub(r"[^\w .+-]|^\W", "_", source.name)[-100:]
    return f"sources/{index:06}/{name}"
