"""`farm hunt` from an empty cache, which starts on js while the libraries for wasm are built."""

import re
from pathlib import Path

import pytest

from broker.errors import FarmError
from farm.audit import audit
from farm.campaign.early import CompletingCoordinator, EarlyCoordinator
from farm.cli.options import location
from farm.report.findings import report_of
from farm.report.progress import SetupDisplay
from farm.store.findings.database import reading
from farm.store.findings.snapshot import FindingsSnapshot
from farm.workflows.campaign.resume import resume
from farm.workflows.campaign.submit import submit
from farm.workflows.conclusion import FindingsDestination
from farm.workflows.submission import load
from tests.end_to_end.driver import TaskFolder, flags

MAYS = "execution.toolchain=npm@0.1.202602255"


@pytest.mark.full
def test_an_early_finding_is_completed_on_every_backend(farm, tmp_path):
    settings = flags(MAYS, "seed_start=2000", "sample_count=4")
    ran = farm("hunt", "--jobs", 2, *settings, FARM_CACHE_DIR=str(tmp_path / "cache é"))
    announced = [line for line in ran.stderr.splitlines() if "] found (" in line or "] completed (" in line]
    assert announced[0].startswith("[setup ") and any("] completed (" in line for line in announced), ran.stderr

    early, samples = TaskFolder(farm.task.root / "early").samples, farm.task.samples
    assert {len(sample["results"]) for sample in early if sample["case"]} == {2}
    assert [len(sample["results"]) for sample in samples] == [6] * 4
    assert samples[0]["generation"] == early[0]["generation"]
    assert farm("audit", farm.task.root).status == 0


@pytest.fixture
def hunt_with_stages_left(tmp_path, monkeypatch):
    """Start a hunt of one second whose installed compiler seems unfinished, and whose survey waits for an early bug."""
    monkeypatch.setenv("FARM_ALLOW_ROOT", "1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("worker.targets.moonbit.campaign.early.has_stages_left", lambda _: True)
    monkeypatch.setattr(EarlyCoordinator, "_is_time_up", lambda _: False)
    settings = ["execution.toolchain=npm", "generation.generator=all", "duration=1s", "seed_start=709013935"]
    settings += ["sample_count=2", 'execution.configurations=["js-debug", "js-release", "wasm-gc-debug"]']
    return lambda: submit(load(None, settings), location(None, 2, None), FindingsDestination())


def stop_after_two_bugs(monkeypatch, stop):
    def update(_display, collector=None, _waiting_for=None):
        if collector and len(collector.buckets.confirmed) == 2:
            raise stop

    monkeypatch.setattr(SetupDisplay, "update", update)


@pytest.mark.full
def test_a_hunt_stopped_in_its_setup_is_resumed_whole_however_short(hunt_with_stages_left, monkeypatch, capfd):
    stop_after_two_bugs(monkeypatch, KeyboardInterrupt)
    with pytest.raises(FarmError, match="interrupted") as stopped:
        hunt_with_stages_left()
    (early,) = Path("runs").glob("task-*")
    assert stopped.value.cure.endswith(f"and 2 findings; finish it with: farm resume {early}")
    assert "--duration starts after that" in capfd.readouterr().err

    finished = resume(early, location(None, 2, None), FindingsDestination())
    assert list(Path("runs").glob("task-*")) == [finished.root] != [early]
    assert [len(sample["results"]) for sample in TaskFolder(finished.root).samples] == [3, 3]
    said = capfd.readouterr().err
    assert said.count("] completed (") >= 2 and "not again on every backend" not in said, said
    assert audit(finished.root).exit_status == 0
    assert resume(finished.root / "early", location(None, 2, None), FindingsDestination()).summary.attempted == 2


@pytest.mark.full
def test_the_bugs_of_an_early_hunt_that_fails_are_kept_even_if_not_completed(hunt_with_stages_left, monkeypatch, capfd):
    stop_after_two_bugs(monkeypatch, FarmError("it broke", "mend it"))
    monkeypatch.setattr(CompletingCoordinator, "_may_reduce", lambda _: False)
    finished = hunt_with_stages_left()
    said = capfd.readouterr().err
    assert "the setup goes on: it broke" in said
    kept = re.findall(r"note: (\w+) was confirmed on js", said)
    with reading(finished.database) as database:
        found = list(map(FindingsSnapshot(database).find, kept))
        assert [(each.state, each.history.is_confirmed) for each in found] == [("new", True)] * 2
        assert all("```" in report_of(database, name) for name in kept)
    assert audit(finished.root).exit_status == 0
