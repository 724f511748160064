import random
import time

import psutil
import pytest

from tests.chaos import faults, network, trial
from tests.chaos.rig import Rig
from tests.end_to_end.cheap import Cheap
from tests.end_to_end.driver import wait_until

pytestmark = pytest.mark.skipif(not network.is_possible(), reason="needs root, iproute2 and redis-server")


@pytest.mark.full
def test_a_short_storm_loses_no_sample(tmp_path):
    tally = trial.run(tmp_path, seed=0, cheap=(1200, 12), moonbit=None)
    assert tally.dealt.total() >= 8
    assert tally.repeated > 0, "the faults met running samples"


@pytest.mark.full
@pytest.mark.parametrize("fault", faults.OF_A_HOST, ids=lambda fault: fault.__name__)
def test_the_sample_of_a_lost_worker_starts_elsewhere_within_30_seconds(tmp_path, fault):
    cheap = Cheap(tmp_path / "cheap", 1)
    cheap.stall(0)
    with Rig(tmp_path / "rig", 2, cheap.folder) as rig:
        rig.submit(cheap.file)
        wait_until((cheap.folder / "stalled-0").exists, "the sample runs")
        ((_, pool_child),) = cheap.starts()[0]
        host = next(host for host, worker in rig.workers.items() if worker.pid == psutil.Process(pool_child).ppid())
        if callable(harm := next(fault(rig, random.Random(0), host))):
            assert harm()
        harmed_at = time.time()
        assert rig.coordinator.wait(120) == 0
        assert rig.task.samples[0]["worker"] != host
        print(f"{fault.__name__}: started again after {(delay := cheap.starts()[0][1][0] - harmed_at):.1f} s")
        assert delay < 30
