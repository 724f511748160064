"""`farm findings export`, and `farm replay` on what it wrote."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from broker.errors import FarmError
from broker.text import command_line, one_line, plural
from farm.cli import options

if TYPE_CHECKING:
    from worker.planning.recording import Executor


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("names", metavar="[ID]...", nargs=-1)
@options.broker
@options.moon
@options.findings_database
def export(directory: Path, names: tuple[str, ...], broker: str | None, moon: Path | None, db: Path) -> None:
    """Write a regression test for each finding. They go into the folder DIR. With no ID, all that are not ignored."""
    from broker.model.records import to_json
    from farm.report.console import say
    from farm.store.findings.database import copy_in_memory
    from farm.store.findings.lookup import track
    from farm.store.findings.programs import stored_recording
    from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
    from farm.workflows.output import require_empty_folder, write_files
    from farm.workflows.replay import open_place
    from worker.planning.export import INDEX, Entry
    from worker.planning.recording import Recording
    from worker.targets import planner_of

    chosen: list[tuple[TrackedFinding, Recording[Any]]] = []
    with copy_in_memory(db) as database:
        for tracked in track(database, names) or FindingsSnapshot(database).findings.values():
            recording = stored_recording(database, tracked.best_reproducer)
            if not names and (tracked.state == "ignored" or not tracked.history.is_confirmed):
                say(f"skipped {tracked.row.id}: it is {'ignored' if tracked.state == 'ignored' else 'not confirmed'}")
            else:
                chosen.append((tracked, recording))
    if not chosen:
        raise FarmError(f"{db} has no finding to export", "run `farm hunt` first, or name findings by their ids")
    require_empty_folder(directory, "")
    done = []
    with open_place(options.location(broker, None, moon)) as place:
        for tracked, own in chosen:
            best = tracked.best_reproducer
            entry = Entry(id=tracked.row.id, title=best.title, kind=best.kind, target=best.target)
            done.append(planner_of(best.target).exported(entry, own, place))
            click.echo(one_line(f"{done[-1].entry.folder}: {done[-1].remark}"))
    files = {path: text for each in done for path, text in each.files.items()}
    entries = [each.entry for each in done]
    for target in {entry.target for entry in entries}:
        files |= planner_of(target).shared_export_files(entries)
    write_files(directory, files | {INDEX: to_json(entries)})
    click.echo(one_line(f"{plural(len(done), 'finding')}. Run them all: {command_line('farm', 'replay', directory)}"))


def is_export(path: Path) -> bool:
    from worker.planning.export import INDEX

    return (path / INDEX).is_file() and ((path / "moon.mod").is_file() or (path / "pairs").is_dir())


def replay_export(root: Path, overrides: Sequence[str], place: "Executor", as_json: bool, junit: Path | None) -> int:
    """Run each exported finding by itself, so that a crash in one stops no other, and return the exit status."""
    from broker.model.records import exit_status, to_json
    from farm.report.junit import case_of_verdict, write_junit
    from farm.workflows.recheck import check_overrides, own_overrides
    from worker.planning.export import entries_of, outcome_of
    from worker.planning.recording import RIGHT
    from worker.targets import planner_of

    check_overrides(overrides)
    runs, listed, cases = [], [], []
    for entry in entries_of(root):
        planner = planner_of(entry.target)
        outcome = outcome_of(done := planner.rerun_exported(root, entry, own_overrides(planner, overrides), place))
        wrong = [name for name, cell in done.recording.cells().items() if cell != RIGHT]
        runs.append(done)
        cases.append(case_of_verdict(str(root), f"{entry.id} {entry.title}", outcome, done))
        answer = {"id": entry.id, "title": entry.title, "folder": entry.folder, "outcome": outcome, "failing": wrong}
        listed.append(answer | {"finding": done.finding, "results": done.results} | done.extras)
        if not as_json:
            trouble = next((seen.trouble for seen in done.behaviours if seen.trouble), "no answer")
            why = {"fails": f" on {', '.join(wrong)}", "passes": "", "could not check": f": {trouble}"}[outcome]
            click.echo(one_line(f"{entry.id}  {outcome}{why}  ({entry.title})"))
    counts = Counter(str(each["outcome"]) for each in listed)
    verdict = "difference" if counts["fails"] else "incomplete" if counts["could not check"] else "consistent"
    if as_json:
        finding = next((done.finding for done in runs if done.finding), None)
        results = [result for done in runs for result in done.results]
        click.echo(to_json({"verdict": verdict, "finding": finding, "results": results, "findings": listed}), nl=False)
    else:
        click.echo(f"{counts['fails']} fail, {counts['passes']} pass, {counts['could not check']} could not be checked")
    if junit:
        write_junit(junit, cases)
    return exit_status(any(done.error for done in runs), verdict == "difference", verdict == "incomplete")
