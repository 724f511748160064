"""A campaign that is stopped, in any way and at any instant, can be finished."""

import random
import time

import pytest
import redis

from farm.audit import audit
from tests.end_to_end.cheap import Cheap, right_outcome
from tests.end_to_end.driver import Farm, finish, read_json, wait_until


def recorded(farm):
    return len(list(farm.home.glob("runs/task-*/samples/*.json")))


def assert_whole(task, seeds):
    assert [(sample["seed"], sample["outcome"]) for sample in task.samples] == [(s, right_outcome(s)) for s in seeds]
    summary, failing = task.summary, [seed for seed in seeds if right_outcome(seed) == "difference"]
    assert (summary["attempted"], summary["differences"]) == (len(seeds), len(failing))
    assert [finding["confirmed"] for finding in summary["findings"]] == [True, True]
    assert sorted([*(s for f in summary["findings"] for s in f["seeds"]), *summary["unreduced_seeds"]]) == failing
    assert [*task.root.rglob("*.draft"), *task.root.glob("unfinished")] == []
    assert audit(task.root).verdict == "PASS"


@pytest.mark.slow
@pytest.mark.parametrize("kills", [3, pytest.param(20, marks=pytest.mark.full)])
def test_a_coordinator_that_is_killed_again_and_again_ends_with_a_whole_summary(farm, tmp_path, kills):
    cheap, dice = Cheap(tmp_path / "cheap", kills * 100, pause=0.01), random.Random(kills)
    command, kept = ("submit", cheap.file), {}
    for point in sorted(dice.sample(range(1, kills * 90), kills)):
        with farm.start(*command, "--jobs", 2) as coordinator:
            if kept and dice.random() < 0.25:
                time.sleep(dice.uniform(0.3, 1.5))  # While it reads the folder back.
            else:
                wait_until(lambda point=point: recorded(farm) >= point, f"{point} samples are saved")
            assert coordinator.poll() is None, finish(coordinator)
            coordinator.kill()
        kept |= {path: path.read_bytes() for path in farm.task.root.glob("samples/*.json") if path not in kept}
        command = ("resume", farm.task.root)

    assert farm(*command).status == 2
    assert_whole(farm.task, range(kills * 100))
    assert all(path.read_bytes() == content for path, content in kept.items())
    wait_until(lambda: not list(farm.scratch.iterdir()), "no temporary folder is left")


@pytest.mark.slow
def test_cancel_stops_a_campaign_and_its_running_sample_and_resume_finishes_it(farm, tmp_path, redis_url):
    cheap, host = Cheap(tmp_path / "cheap", 40, first=70), Farm(tmp_path / "host")
    cheap.stall(80)
    farm.environment["FARM_BROKER_URL"] = redis_url
    with host.start("worker", "--jobs", 1, *cheap.worker_options, FARM_BROKER_URL=redis_url):
        with farm.start("submit", cheap.file) as coordinator:
            wait_until((cheap.folder / "stalled-80").exists, "a sample is under way")
            farm("resume", farm.task.root).assert_refused("another coordinator", "farm cancel")
            assert "Cancelled" in farm("cancel", farm.task.root).stdout
            finish(coordinator).assert_refused("cancelled", "farm resume")
        # The worker has one slot, so this can end only if the stalled sample was stopped.
        assert farm("resume", farm.task.root).status == 2
    assert_whole(farm.task, range(70, 110))
    assert all(len(cheap.starts()[seed]) == 1 for seed in range(70, 79))
    assert "finished already" in farm("resume", farm.task.root).stderr
    with redis.Redis.from_url(redis_url) as client:
        assert client.keys() == []


def test_a_folder_that_is_no_task_is_refused_untouched(farm):
    for command in ("resume", "cancel"):
        farm(command, ".").assert_refused("has no task.json")
    assert list(farm.home.iterdir()) == []


@pytest.mark.full
def test_a_reduction_that_outlasts_every_timeout_of_the_protocol_runs_once(farm, tmp_path, redis_url):
    cheap, hosts = Cheap(tmp_path / "cheap", 1, pause=4, first=77), (Farm(tmp_path / "a"), Farm(tmp_path / "b"))
    worker = ("worker", "--jobs", 1, *cheap.worker_options, "--broker", redis_url)
    with (
        hosts[0].start(*worker),
        hosts[1].start(*worker),
        redis.Redis.from_url(redis_url) as client,
        farm.start("submit", cheap.file, "--broker", redis_url, "--json") as coordinator,
    ):
        wait_until(lambda: list(farm.home.glob("runs/*/samples/0.json")), "the sample is saved")
        time.sleep(10)
        assert client.keys("unacked*") == [], "Redis holds no copy that a visibility timeout could send again"
        (finding,) = finish(coordinator).json["findings"]
    assert finding["confirmed"]
    reduction = read_json(farm.task.root / finding["reduction"])
    assert reduction["elapsed_ms"] > 60_000
    assert reduction["starts"] == 1
