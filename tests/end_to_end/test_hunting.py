import pytest

from tests.end_to_end.driver import SMALL_CAMPAIGN, flags, read_json

FAULT = "execution.inject_fault=js-release"


@pytest.mark.slow
def test_a_short_duration_plans_the_seeds_that_it_dispatched_and_still_confirms_its_bug(farm):
    file = farm.write("short.toml", SMALL_CAMPAIGN.replace("sample_count = 4", 'duration = "5s"'))
    ran = farm("submit", file, "--jobs", 1, "--json", *flags(FAULT, "reduction.candidate_limit=10"))
    assert ran.status == 2, ran.stderr
    planned, summary = read_json(farm.task.root / "planned.json"), ran.json
    assert planned["seed_start"] == summary["seed_start"] == 10
    assert planned["sample_count"] == summary["sample_count"] == summary["attempted"] > 0
    assert [sample["seed"] for sample in farm.task.samples] == list(range(10, 10 + planned["sample_count"]))
    assert summary["injected"][0]["confirmed"]
    assert "sample_count" not in (farm.task.root / "effective.toml").read_text(encoding="utf-8")


@pytest.mark.full
def test_a_group_of_equivalents_is_reduced_confirmed_and_replayed_as_one(farm):
    settings = flags(FAULT, "execution.equivalent_variants=true", "sample_count=1")
    ran = farm("submit", farm.write("group.toml", SMALL_CAMPAIGN), "--jobs", 1, *settings)
    assert ran.status == 2, ran.stderr
    root, (sample,), (bug,) = farm.task.root, farm.task.samples, farm.task.summary["injected"]
    names = [
        f"{member}/{configuration}"
        for member in ("original", "equivalent-1", "equivalent-2")
        for configuration in ("wasm-gc-debug", "js-release")
    ]
    assert [result["name"] for result in sample["results"]] == names
    assert sample["pair"] == ["reference", "original/js-release"]
    assert bug["confirmed"]
    assert read_json(root / bug["evidence"] / "group.json")["purpose"] == "confirmation"
    reduction = read_json(root / bug["reduction"])
    assert reduction["cost_after"] < reduction["cost_before"]
    assert (root / bug["reproducer"]).read_text(encoding="utf-8") in (root / "report.md").read_text(encoding="utf-8")
    assert bug["evidence"] in ran.stdout

    for saved in (bug["evidence"], sample["case"]):
        groups = set(root.glob("cases/*/groups/*"))
        replayed = farm("replay", root / saved, "--json")
        assert (replayed.status, replayed.json["verdict"]) == (2, "difference")
        assert len(replayed.json["results"]) == len(names)
        (added,) = set(root.glob("cases/*/groups/*")) - groups
        assert read_json(added / "group.json")["purpose"] == "replay"


def test_the_features_are_listed_without_a_seed(farm):
    ran = farm("generate", "--features")
    assert ran.status == 0
    assert "tuples" in [line.split()[0] for line in ran.stdout.splitlines()]
    assert farm("generate").status == 1
