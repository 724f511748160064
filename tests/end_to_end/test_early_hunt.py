"""`farm hunt` from an empty cache, which starts on js while the libraries for wasm are built."""

import pytest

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
