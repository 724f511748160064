"""A new source needs only its own file and a row in the table."""

import sys
from pathlib import Path

import pytest

from tests.end_to_end.driver import SMALL_CAMPAIGN, Farm, flags

WITH_THE_SOURCE = (sys.executable, "-m", "tests.end_to_end.two_packages")


def extended(folder):
    farm = Farm(folder, WITH_THE_SOURCE)
    farm.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    return farm


@pytest.mark.full
def test_a_program_of_two_packages_is_run_reduced_saved_replayed_and_audited(redis_url, tmp_path):
    farm, host = extended(tmp_path / "laptop"), extended(tmp_path / "host")
    campaign = farm.write("campaign.toml", SMALL_CAMPAIGN)
    with host.start("worker", "--jobs", 1, "--name", "host", "--broker", redis_url):
        ran = farm("submit", campaign, "--broker", redis_url, *flags("generation.generator=two-packages"))
        assert [sample["outcome"] for sample in farm.task.samples] == ["consistent", "incomplete"] * 2, ran.stderr
        (finding,) = farm.task.summary["findings"]
        evidence = farm.task.root / finding["evidence"]
        on_the_worker = farm("replay", evidence, "--on", "host", "--broker", redis_url, "--json")

    assert "does not fit its order" not in ran.stderr
    assert (finding["kind"], finding["confirmed"], finding["seeds"]) == ("compiler-crash", True, [11, 13])
    case = farm.task.root / farm.task.samples[1]["evidence"]
    assert {path.relative_to(case).as_posix() for path in case.rglob("*.mbt")} > {"lib/span.mbt", "cmd/main.mbt"}
    assert '"me/spans/lib" @lib' in (case / "cmd/moon.pkg").read_text()
    assert [path.name for path in evidence.rglob("*.mbt")] == ["main.mbt"]
    assert "twice" not in (evidence / "main.mbt").read_text()
    assert on_the_worker.json["finding"] == "compiler-crash"

    # From here on, the saved program is enough.
    plain = Farm(tmp_path / "elsewhere")
    database = farm.home / "runs/findings.db"
    assert plain("replay", farm.task.root / "cases/case-000000", "--json").json["verdict"] == "consistent"
    assert plain("findings", "recheck", "--db", database).status == 0
    assert [each["last_check"] for each in plain("findings", "list", "--db", database, "--json").json] == ["fails"]
    assert plain("audit", farm.task.root).status == 0
    (case / "lib/span.mbt").write_text("")
    assert plain("audit", farm.task.root).status != 0
