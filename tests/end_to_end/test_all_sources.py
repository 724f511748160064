"""The sources that search, and `all`, through the real command."""

import pytest

from tests.end_to_end.driver import SMALL_CAMPAIGN, Farm, flags, wait_until
from tests.stand_ins.install import install_moon, path_with
from worker.targets.moonbit.toolchains import DEFAULT_NPM, open_toolchain

SOURCES = {"library", "mutate"}
# The lot gives each of those sources one of these two seeds.
TWO = ("generation.generator=all", "seed_start=4", "sample_count=2", "execution.run_timeout_ms=2000")


@pytest.mark.slow
def test_sources_run_on_a_worker_that_shares_no_disk_and_the_report_says_what_each_did(farm, redis_url, tmp_path):
    campaign = farm.write("campaign.toml", SMALL_CAMPAIGN)
    (farm.home / "mes sources é").mkdir()
    farm.write("mes sources é/own.mbt", "\ufefffn own() -> Int {\r\n  1\r\n}")
    settings = flags(*TWO, 'generation.corpus=["mes sources é"]', "reduction.candidate_limit=5")
    with Farm(tmp_path / "host").start("worker", "--jobs", 1, "--broker", redis_url):
        ran = farm("submit", campaign, "--broker", redis_url, *settings)
    assert ran.status != 1, ran.stderr
    sources = farm.task.summary["sources"]
    assert {name: each["samples"] for name, each in sources.items()} == dict.fromkeys(SOURCES, 1)
    assert min(sources["library"]["tried"], sources["mutate"]["tried"]) > 100
    assert 20 < sources["library"]["functions_called"] < 1000 < sources["library"]["public_functions"]
    report = (farm.task.root / "report.md").read_text(encoding="utf-8")
    assert all(f"| {name}: " in report for name in SOURCES)
    assert farm("audit", farm.task.root).status == 0
    for sample in farm.task.samples:
        if sample["generation"]["settings"]["generator"] == "mutate":
            assert farm("replay", farm.task.root / sample["case"], "--json").json["verdict"] == sample["outcome"]


def test_settings_that_do_not_suit_a_source_are_refused(farm):
    (farm.home / "empty").mkdir()
    mutate, empty = "generation.generator=mutate", 'generation.corpus=["empty"]'
    farm("run", *flags(mutate, empty)).assert_refused("generation.corpus", ".mbt")
    farm("run", *flags("generation.generator=swarm", 'generation.corpus=["."]')).assert_refused("generation.corpus")
    farm("run", *flags(mutate, "execution.equivalent_variants=true")).assert_refused("no equivalent variants")
    farm("generate", "--seed", 1, *flags(mutate)).assert_refused("needs a compiler", "farm run")


@pytest.mark.full
def test_a_campaign_of_all_resumes(farm):
    campaign = farm.write("campaign.toml", SMALL_CAMPAIGN)
    with farm.start("submit", campaign, "--jobs", 1, *flags(*TWO, "sample_count=8")) as first:
        wait_until(lambda: len(list(farm.home.glob("runs/task-*/samples/*.json"))) >= 2, "two samples", 600)
        first.terminate()
    assert len(farm.task.samples) < 8
    assert farm("resume", farm.task.root).status != 1
    assert [sample["index"] for sample in farm.task.samples] == list(range(8))
    assert sum(each["samples"] for each in farm.task.summary["sources"].values()) == 8
    assert farm("audit", farm.task.root).status == 0


@pytest.mark.full
@pytest.mark.parametrize("source", ["routes", "library", "mutate", "rewrite", "memory", "linking"])
def test_a_gate_of_a_compiler_against_itself_blames_nothing(farm, source):
    settings = flags(f"generation.generator={source}", "execution.toolchain=npm", "seed_start=1000", "sample_count=6")
    ran = farm("hunt", "--duration", "10m", "--baseline", DEFAULT_NPM, "--json", *settings)
    assert ran.status == 0, ran.stderr
    gate = ran.json["gate"]
    assert (gate["compared"], gate["regressions"], gate["undecided"]) == (6, [], [])


@pytest.mark.full
def test_library_reads_the_library_of_a_moon_and_carries_on_past_traps_there(farm, tmp_path):
    install_moon(tmp_path / "bin")
    toolchain = open_toolchain(DEFAULT_NPM)
    toolchain.close()
    campaign = farm.write("campaign.toml", SMALL_CAMPAIGN)
    settings = flags("generation.generator=library", "execution.toolchain=moon", "sample_count=1")
    environment = {"PATH": path_with(tmp_path / "bin"), "MOON_CORE_OVERRIDE": str(toolchain.library)}
    with farm.start("submit", campaign, "--jobs", 1, "--json", *settings, **environment) as process:
        process.communicate(timeout=3600)
    assert farm.task.summary["operation_errors"] == 0
    assert farm.task.summary["sources"]["library"]["tried"] > 100
