"""Whole campaigns on the real compiler and the embedded broker."""

import hashlib
import shutil

import pytest

from tests.end_to_end.driver import SMALL_CAMPAIGN, flags, read_json
from tests.stand_ins.install import install_moon, path_with


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_healthy_compiler_is_consistent_on_every_seed(healthy):
    summary = healthy.task.summary
    assert healthy.ran.status == 0
    assert (summary["name"], summary["baseline_configuration"], summary["findings"]) == ("café", "wasm-gc-debug", [])
    for count in ("sample_count", "attempted", "consistent", "generated_valid", "baseline_accepted"):
        assert summary[count] == 4
    assert summary["differences"] == summary["incomplete"] == summary["operation_errors"] == 0
    assert [sample["seed"] for sample in healthy.task.samples] == [10, 11, 12, 13]


def test_json_is_all_of_standard_output_and_progress_is_plain(healthy):
    assert healthy.ran.json == healthy.task.summary
    assert "toolchain: npm@" in healthy.ran.stderr
    assert "\x1b" not in healthy.ran.stderr
    assert "Warning" not in healthy.ran.stderr


def test_the_task_folder_has_its_stated_shape(healthy):
    root = healthy.task.root
    assert names(root) >= {"task.toml", "effective.toml", "samples", "cases", "report.md", "summary.json"}
    assert (root / "task.toml").read_bytes() == (healthy.farm.home / "campaign.toml").read_bytes()
    for sample in healthy.task.samples:
        case = names(root / sample["case"])
        assert case == {"case.json", "original.mbt", "expected.out", "moon.mod", "moon.pkg", "attempts"}
        assert names(root / sample["evidence"]) == {"main.mbt", "expected.out", "attempt.json"}
    assert not list(root.rglob(".*"))


@pytest.mark.parametrize("campaign", ["healthy", "injected"])
def test_every_record_is_versioned_and_hashes_the_files_that_it_names(campaign, request):
    root = request.getfixturevalue(campaign).task.root
    checked = 0
    for path in root.rglob("*.json"):
        record = read_json(path)
        assert record["format_version"] == 1
        assert record["producer"].startswith("moonfarm ")
        base = root if path.parent.name == "samples" else path.parents[2] if "reduction" in path.name else path.parent
        for name, digest in record.get("files", {}).items():
            assert hashlib.sha256((base / name).read_bytes()).hexdigest() == digest
            checked += 1
    assert checked >= 7


def test_a_campaign_leaves_no_temporary_file(healthy, injected):
    assert names(healthy.farm.scratch) == names(injected.farm.scratch) == set()


def test_generate_prints_the_program_and_the_output_that_a_campaign_saved(healthy, farm):
    case = healthy.task.root / healthy.task.samples[1]["case"]
    assert farm("generate", "--seed", 11, PATH="").stdout == (case / "original.mbt").read_text()
    assert farm("generate", "--seed", 11, "--expected", PATH="").stdout == (case / "expected.out").read_text()


@pytest.mark.slow
def test_effective_toml_gives_the_same_verdicts_and_keep_findings_drops_consistent_cases(healthy, farm):
    copy = shutil.copytree(healthy.task.root, farm.home / "runs" / "old")
    ran = farm("run", "--config", copy / "effective.toml", "--jobs", 1, *flags("output.keep=findings"))
    assert ran.status == 0, ran.stderr
    assert farm.task.verdicts == healthy.task.verdicts
    assert "cases" not in names(farm.task.root)
    assert {sample["case"] for sample in farm.task.samples} == {None}


def test_an_injected_fault_is_a_difference_and_never_a_finding(injected):
    (sample,) = injected.task.samples
    assert injected.ran.status == 2
    assert (sample["outcome"], sample["pair"]) == ("difference", ["reference", "js-release"])
    assert (sample["finding"], sample["injected"]) == (None, True)
    assert injected.task.summary["findings"] == []
    assert "0 findings" in injected.ran.stdout
    assert "Injected" in (injected.task.root / "report.md").read_text()


def test_an_injected_fault_is_reduced_and_confirmed(injected):
    root, (shown,) = injected.task.root, injected.task.summary["injected"]
    reduction = read_json(root / shown["reduction"])
    assert shown["confirmed"]
    assert reduction["cost_after"] < reduction["cost_before"]
    assert reduction["confirmation"]["evidence"] != reduction["best"]
    assert read_json(root / shown["evidence"] / "attempt.json")["purpose"] == "confirmation"
    assert all(read_json(path)["injected"] for path in root.glob("cases/**/*.json"))


@pytest.mark.slow
def test_a_build_that_finishes_its_second_try_is_judged_and_no_finding(farm):
    settings = flags("sample_count=1", "execution.build_timeout_ms=1")
    ran = farm("submit", farm.write("c.toml", SMALL_CAMPAIGN), "--jobs", 1, "--json", *settings)
    assert ran.status == 0, ran.stderr
    assert (ran.json["consistent"], ran.json["findings"]) == (1, [])


def test_a_sample_that_cannot_be_generated_has_an_error_record_and_no_case(farm):
    ran = farm("submit", farm.write("c.toml", SMALL_CAMPAIGN), "--jobs", 1, *flags("generation.max_attempts=1"))
    failed = [sample for sample in farm.task.samples if sample["outcome"] == "error"]
    assert ran.status == 1
    assert farm.task.summary["attempted"] == 4
    assert farm.task.summary["operation_errors"] == len(failed) > 0
    assert all("max_attempts" in sample["error"] and sample["case"] is None for sample in failed)


@pytest.mark.skipif(shutil.which("cc") is None, reason="native needs a C compiler")
@pytest.mark.full
def test_auto_is_moon_where_there_is_one(farm, tmp_path, healthy):
    install_moon(tmp_path / "bin")
    settings = flags(
        "sample_count=1", "execution.toolchain=auto", 'execution.configurations=["wasm-gc-debug", "native-debug"]'
    )
    ran = farm("submit", farm.write("c.toml", SMALL_CAMPAIGN), "--jobs", 1, *settings, PATH=path_with(tmp_path / "bin"))
    task = farm.task
    assert ran.status == 0, ran.stderr + ran.stdout
    assert (task.summary["compiler"]["toolchain"], task.summary["baseline_configuration"]) == ("moon", "native-debug")
    assert {result["stdout_sha256"] for result in task.samples[0]["results"]} == {
        healthy.task.samples[0]["reference_sha256"]
    }
