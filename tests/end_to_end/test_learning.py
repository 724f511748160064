"""A later hunt starts from what earlier ones learnt, through a real Redis."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.end_to_end.driver import SMALL_CAMPAIGN, Farm, TaskFolder, flags, read_json


def extended(folder):
    farm = Farm(folder, (sys.executable, "-m", "tests.end_to_end.learner"))
    farm.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    return farm


def told(sample):
    return json.loads(sample["generation"]["features"][0])


@pytest.mark.slow
def test_a_second_hunt_passes_over_the_first_one_s_bug_and_builds_on_its_programs(redis_url, tmp_path):
    farm, host = extended(tmp_path / "laptop"), extended(tmp_path / "host")
    campaign = farm.write("campaign.toml", SMALL_CAMPAIGN)

    def hunt(seed, *settings):
        settings = ("generation.generator=learner", "sample_count=1", f"seed_start={seed}", *settings)
        ran = farm("submit", campaign, "--broker", redis_url, *flags(*settings))
        assert ran.status != 1, ran.stderr
        folders = map(TaskFolder, farm.home.glob("runs/task-*"))
        return next(task for task in folders if task.summary["seed_start"] == seed)

    with host.start("worker", "--jobs", 1, "--name", "host", "--broker", redis_url):
        first = hunt(1, "generation.adapt=true")
        second = hunt(2, "generation.adapt=true", 'generation.focus=["match-guards"]')
        # Without its record and its summary, the second hunt is one that was cut off.
        for path in (second.root / "summary.json", *second.root.glob("samples/*")):
            path.unlink()
        assert farm("resume", second.root, "--broker", redis_url).status == 0
        unlearning = hunt(3, "reduction.candidate_limit=0")

    (finding,) = first.summary["findings"]
    (sample,) = second.samples
    assert told(first.samples[0]) == told(unlearning.samples[0]) == {"known": 0, "reproducers": [], "kept": []}
    assert (sample["outcome"], second.summary["findings"]) == ("consistent", [])
    assert told(sample)["reproducers"] == [(first.root / finding["reproducer"]).read_text()]
    assert told(sample)["kept"][0] == "of 1"
    # It is a quarter, of a time that is short and rounded to milliseconds.
    assert re.search(r"match-guards: 2[2-8]% of the samples' time", (second.root / "report.md").read_text())
    assert farm("audit", second.root).status == 0
    lessons = read_json(farm.home / "runs/lessons.json")["sources"]["learner"]
    assert lessons["corpus"] == ["of 1", "of 2"]
    assert lessons["combinations"][0] == first.samples[0]["generation"]["settings"]["favour"]


@pytest.mark.slow
def test_each_night_starts_from_what_the_last_one_learnt(redis_url, tmp_path):
    farm, host = extended(tmp_path / "laptop"), extended(tmp_path / "host")
    campaign = farm.write("campaign.toml", SMALL_CAMPAIGN)
    settings = flags("generation.generator=learner", "generation.adapt=true", "sample_count=1", "seed_start=1")
    with host.start("worker", "--jobs", 1, "--name", "host", "--broker", redis_url):
        for _ in range(2):
            ran = farm("nightly", campaign, "--broker", redis_url, *settings)
            assert ran.status != 1, ran.stdout
    nights = sorted(map(TaskFolder, farm.home.glob("runs/task-*")), key=lambda task: task.summary["seed_start"])
    first, second = (told(night.samples[0]) for night in nights)
    assert first == {"known": 0, "reproducers": [], "kept": []}
    assert second["known"] and len(second["reproducers"]) == 1 and second["kept"] == ["of 1"]
