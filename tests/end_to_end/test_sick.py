"""Workers that keep failing, and seeds that ended in an operation error."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from broker.model.messages import Survey
from farm.audit import audit
from farm.cluster.leases import MAX_FAULTS
from tests.end_to_end.cheap import Cheap, right_outcome
from tests.end_to_end.driver import finish, read_json, wait_until
from worker.context import Context
from worker.service import jobs


def breakable(folder, samples, first=0):
    """`generate` fails for a seed while `broken-SEED` exists. The JIT is killed while `killed-SEED` does."""
    cheap = Cheap(folder / "cheap", samples, pause=0, first=first)
    for name, check in {
        "generate": '[ -e "${0%/*}/broken-$1" ] && echo out of order >&2 && exit 1',
        "jit": '[ -e "${0%/*}/killed-$(tail -n 1 "$1")" ] && kill -9 $$',
    }.items():
        script = cheap.folder / name
        script.write_text(script.read_text().replace("\n", f"\n{check}\n", 1))
    return cheap


def counted(farm):
    queries = "count(*), sum(samples) FROM campaigns", "sum(samples) FROM sightings", "count(*) FROM checks"
    with closing(sqlite3.connect(farm.home / "runs" / "findings.db")) as database:
        return [number for query in queries for number in database.execute(f"SELECT {query}").fetchone()]


def test_a_full_disk_names_the_worker_the_path_and_the_cure(monkeypatch):
    monkeypatch.setattr(jobs, "_perform", lambda *_: Path("/dev/full").write_text("x"))
    folder = tempfile.gettempdir()
    failure = jobs.perform(Survey(work=None), Context("lab-2"))
    assert failure.cause == f"worker lab-2 cannot use {folder}: No space left on device"
    assert "free some space" in failure.cure


@pytest.mark.slow
def test_the_seeds_of_a_sick_worker_go_elsewhere_until_it_is_well(farm, redis_url, tmp_path):
    farm.environment["FARM_BROKER_URL"] = redis_url
    cheap, scratch = Cheap(tmp_path / "cheap", 100_000), tmp_path / "sick"
    scratch.mkdir()
    worker = "worker", "--jobs", 1, *cheap.worker_options, "--name"

    def set_aside():
        return {worker["name"]: worker["set_aside"] for worker in farm("status", "--json").json["workers"]}

    def samples_of_sick():
        return sum(read_json(path)["worker"] == "sick" for path in farm.home.glob("runs/task-*/samples/*.json"))

    with farm.start(*worker, "sound"), farm.start(*worker, "sick", TMPDIR=str(scratch)):
        wait_until(lambda: len(set_aside()) == 2, "both are up")
        with farm.start("submit", cheap.file, "--set", "reduction.candidate_limit=0"):
            wait_until(samples_of_sick, "it works")
            away = scratch.rename(tmp_path / "away")
            wait_until(lambda: set_aside()["sick"], "it is set aside")
            assert set_aside()["sound"] == []
            assert f"will try it again: worker sick cannot use {scratch}" in farm("status").stdout
            before = samples_of_sick()
            away.rename(scratch)
            wait_until(lambda: samples_of_sick() > before, "it works again")
    assert [sample["error"] for sample in farm.task.samples if sample["error"]] == []


def test_a_campaign_whose_every_sample_fails_stops_early(farm, tmp_path):
    cheap = breakable(tmp_path, 100_000)
    for seed in range(200):
        (cheap.folder / f"broken-{seed}").touch()
    ran = farm("submit", cheap.file, "--jobs", 1)
    assert ran.status == 1
    assert all(phrase in ran.stderr for phrase in ("in a row", "out of order", "--retry-errors", "farm resume"))
    assert len(farm.task.samples) < 50


@pytest.mark.full
def test_retry_errors_runs_those_seeds_again_and_counts_nothing_twice(farm, tmp_path):
    cheap = breakable(tmp_path, 25, first=75)
    marks = [cheap.folder / name for name in ("broken-80", "killed-81", "broken-99")]
    for mark in marks:
        mark.touch()
    assert farm("submit", cheap.file, "--jobs", 1).status == 1
    root, first = farm.task.root, farm.task.summary
    old = [sample for sample in farm.task.samples if sample["error"]]
    assert [(sample["seed"], sample["starts"]) for sample in old] == [(seed, MAX_FAULTS) for seed in (80, 81, 99)]
    assert counted(farm) == [1, 25, 1, 1]
    assert "3 operation errors; add --retry-errors" in farm("resume", root).stderr

    jit = (cheap.folder / "jit").read_text()
    (cheap.folder / "jit").write_text(jit + "# another build\n")
    assert "has another" in farm("resume", root, "--retry-errors", "--jobs", 1).stderr
    assert (farm.task.summary, audit(root).verdict) == (first, "PASS"), "a retry that cannot run changes nothing"
    (cheap.folder / "jit").write_text(jit)

    for mark in marks:
        mark.unlink()
    cheap.stall(99)
    with farm.start("resume", root, "--retry-errors", "--jobs", 1) as process:
        wait_until((cheap.folder / "stalled-99").exists, "the last seed runs")
        process.kill()
        finish(process)
    assert farm("resume", root, "--jobs", 1).status == 2
    assert [sample["outcome"] for sample in farm.task.samples] == list(map(right_outcome, range(75, 100)))
    assert (farm.task.summary["operation_errors"], len(farm.task.summary["findings"])) == (0, 2)
    assert counted(farm) == [1, 25, 2, 2]
    assert audit(root).verdict == "PASS"
    assert "out of order" not in (root / "report.md").read_text()
    kept = root / "retried" / "2"
    assert [read_json(kept / f"samples/{sample['index']}.json") for sample in old] == old
    assert (kept / old[1]["evidence"] / "attempt.json").exists()
    assert len(cheap.starts()[76]) == 1
