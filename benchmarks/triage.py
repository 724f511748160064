"""Triage each bug of docs/bugs.md as `farm findings add` would, and compare that with a reader's labels.

OUT gets findings.db, triage.jsonl with the farm's conclusions, and evidence.jsonl with none of them.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import msgspec

from broker.model.messages import Answer, Job, PairReplayed, Replayed
from broker.model.pair_records import PairAttempt
from broker.model.programs import Known
from broker.model.records import Result, sha256
from broker.model.routing import Needs, Offer
from farm.cli.options import location
from farm.store.findings.database import writing
from farm.workflows import corrections
from farm.workflows.replay import open_place
from worker.planning.recording import Executor, OnProgress, ReplayResult
from worker.targets.moonbit.campaign.saved import open_program
from worker.targets.pair.campaign import export

ROOT = Path(__file__).parents[1]
RELEASES = ("npm@0.2.0", "npm@0.1.202602255", "npm@0.1.202602253")
"""They are in the order of the page's columns."""
_MLIR = "mlir"
_LONGEST_OUTPUT = 600


@dataclass(frozen=True)
class Bug:
    number: int
    path: str
    toolchain: str
    """The newest on which it fails."""


@dataclass(frozen=True)
class CachingExecutor:
    """Runs each job once, and keeps its answer in a folder."""

    place: Executor
    cache: Path

    def offers(self, toolchain: str) -> Sequence[Offer]:
        return self.place.offers(toolchain)

    def perform(self, job: Job, needs: Needs, on_progress: OnProgress = lambda _: None) -> Answer:
        file = self.cache / f"{sha256(msgspec.json.encode(job))[:20]}.json"
        if file.exists():
            saved: Answer = msgspec.json.decode(file.read_bytes(), type=Answer)
            return saved
        answer = self.place.perform(job, needs)
        if isinstance(answer, Replayed | PairReplayed):
            file.write_bytes(msgspec.json.encode(answer))
        return answer


def listed_bugs() -> Iterator[Bug]:
    page = (ROOT / "docs/bugs.md").read_text(encoding="utf-8")
    for row in re.finditer(r"^\| (\d+) \| \[[^]]+\]\((bugs/[^)]+)\).*", page, re.MULTILINE):
        if row[2].endswith(".mlir"):
            yield Bug(int(row[1]), f"docs/{row[2]}", _MLIR)
            continue
        cells = row[0].removesuffix(" |").split(" | ")[4:7]
        failing = (release for release, cell in zip(RELEASES, cells, strict=True) if cell not in ("none", "rejects"))
        yield Bug(int(row[1]), f"docs/{row[2]}", next(failing))


def run(bug: Bug, place: Executor) -> tuple[ReplayResult, bool]:
    """Return how it ran, and whether it had to be vouched for.

    A bare file that is refused, or that runs out of memory, is no finding. It then gets a generator's word.
    """
    path = ROOT / bug.path
    if bug.toolchain == _MLIR:
        return export.rerun(path.parent, (), place), False
    right = path.with_suffix(".out")
    saved = replace(open_program(path, right if right.exists() else None), is_strict=False)
    overrides = (f"execution.toolchain={bug.toolchain}", "execution.run_timeout_ms=1000")
    if (done := saved.rerun(overrides, place)).finding:
        return done, False
    vouched = msgspec.structs.replace(saved.programs[0], known=Known(is_valid=True, ends=True))
    return replace(saved, programs=(vouched,)).rerun(overrides, place), True


def evidence_of(bug: Bug, done: ReplayResult) -> dict[str, Any]:
    attempt = done.recording.attempt
    if isinstance(attempt, PairAttempt):
        passes = {"passes_before_aot": attempt.specimen.passes}
        results = [
            {"configuration": seen.where[0], "output": seen.output, "message": (seen.trouble or "")[:_LONGEST_OUTPUT]}
            for seen in done.behaviours
        ]
    else:
        passes, results = {}, list(map(_seen, attempt.results))
    return {"number": bug.number, "path": bug.path, "expected": done.recording.expected, "results": results} | passes


def _seen(result: Result) -> dict[str, Any]:
    return {
        "configuration": result.configuration,
        "status": result.status,
        "output": result.stdout and result.stdout[:_LONGEST_OUTPUT],
        "message": result.diagnosis.message if result.diagnosis else "",
    }


def print_agreement(rows: Sequence[dict[str, Any]], labels: dict[int, dict[str, Any]]) -> None:
    labelled = [row for row in rows if row["number"] in labels]
    for field in ("severity", "component"):
        differing = [row for row in labelled if row[field] != labels[row["number"]][field]]
        agreed = len(labelled) - len(differing)
        click.echo(f"{field}: {agreed} of {len(labelled)} agree ({agreed / max(len(labelled), 1):.1%})")
        for row in differing:
            click.echo(f"  {row['number']}: the farm says {row[field]}, the label {labels[row['number']][field]}")


@click.command(help=__doc__)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--cache", type=click.Path(path_type=Path), help="Keeps the compilers' answers.  [default: OUT/cache]")
@click.option("--labels", type=click.Path(exists=True, path_type=Path), help="JSON: number -> {severity, component}.")
def main(out: Path, cache: Path | None, labels: Path | None) -> None:
    cache = cache or out / "cache"
    for folder in (out, cache):
        folder.mkdir(parents=True, exist_ok=True)
    (out / "findings.db").unlink(missing_ok=True)
    bugs = sorted(listed_bugs(), key=lambda bug: bug.toolchain)
    if not shutil.which("mlir-opt-16"):
        click.echo("MLIR 16 is not installed, so its bugs are left out")
        bugs = [bug for bug in bugs if bug.toolchain != _MLIR]
    with open_place(location(None, 1, None)) as place:
        runs = {bug: run(bug, CachingExecutor(place, cache)) for bug in bugs}
    rows, evidence = [], []
    with writing(out / "findings.db") as database:
        for bug in sorted(runs, key=lambda bug: bug.number):
            done, is_vouched_for = runs[bug]
            evidence.append(evidence_of(bug, done))
            if done.finding is None:
                click.echo(f"bug {bug.number} did not fail, so it is left out")
                continue
            # `findings add` takes no pair.
            finding = None if bug.toolchain == _MLIR else corrections.add(database, Path(bug.path), done)
            facts = {"finding": finding, "is_vouched_for": is_vouched_for, "title": done.recording.title()}
            rows.append(evidence[-1] | facts | msgspec.to_builtins(done.recording.triage()))
    for name, lines in (("triage", rows), ("evidence", evidence)):
        (out / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(lines))
    click.echo(f"{len(rows)} bugs are in {out / 'triage.jsonl'}")
    if labels:
        print_agreement(rows, msgspec.json.decode(labels.read_bytes(), type=dict[int, dict[str, Any]]))


if __name__ == "__main__":
    main()
