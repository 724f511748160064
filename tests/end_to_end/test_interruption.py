"""However the coordinator stops, nothing keeps running and nothing saved is lost."""

import os
import signal

import psutil
import pytest

from tests.end_to_end.driver import SMALL_CAMPAIGN, finish, flags, is_alive, wait_until


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "sigkill"])
def test_a_stopped_coordinator_leaves_no_process_and_keeps_every_record(farm, stop):
    campaign = farm.write("campaign.toml", SMALL_CAMPAIGN)
    with farm.start("submit", campaign, "--jobs", 1, *flags("sample_count=100000")) as coordinator:
        wait_until(lambda: len(list(farm.home.glob("runs/*/samples/*.json"))) >= 2, "two samples are saved")
        before = farm.task.samples
        family = psutil.Process(coordinator.pid).children(recursive=True)
        assert len(family) >= 3, "a worker, its pool child and a compiler"
        os.killpg(coordinator.pid, stop)
        ran = finish(coordinator)

    wait_until(lambda: not any(map(is_alive, family)), "every process has ended", 60)
    after = farm.task.samples
    assert all(sample in after for sample in before)
    assert all((farm.task.root / sample["evidence"] / "attempt.json").exists() for sample in after)
    assert not (farm.task.root / "summary.json").exists()
    assert list(farm.scratch.iterdir()) == []
    if stop == signal.SIGINT:
        ran.assert_refused("interrupted", farm.task.root.name)
