"""`farm compare` and AOT/JIT campaigns, with shell scripts for compilers and then with MLIR."""

import json
import re
import shutil
from pathlib import Path

import pytest
import tomli_w

from broker.transport.address import Address
from broker.transport.link import Link
from tests.end_to_end.driver import flags, read_json, wait_until

EXAMPLES = Path(__file__).parents[2] / "examples"
# Both sides copy their input, but the JIT gets a 7 wrong.
PAIR = {"aotExe": shutil.which("cat"), "jitSpec": {"cmd": "sed", "args": ["s/^7$/8/"]}}
SAME, DIFFERENT = {"name": "same", "stdin": "1\n"}, {"name": "seven", "stdin": "5\n6\n7\n8\n9\n"}

needs_mlir = pytest.mark.skipif(not shutil.which("mlir-cpu-runner-16"), reason="mlir-16-tools is not installed")


def compare(farm, *arguments, **fields):
    farm.write("request.json", "\ufeff" + json.dumps(PAIR | fields))
    return farm("compare", "request.json", *arguments)


def submit(farm, table, *arguments, **top):
    farm.write("pairs.toml", tomli_w.dumps({"kind": "aotjit", **top, "aotjit": table}))
    return farm("submit", "pairs.toml", *arguments)


def test_a_request_with_a_bom_matches(farm):
    ran = compare(farm, "--json", cases=[SAME])
    assert (ran.status, ran.json["ok"], ran.json["allMatch"], ran.json["total"], ran.stderr) == (0, True, True, 1, "")


def test_a_difference_is_told_in_words(farm):
    ran = compare(farm, cases=[SAME, DIFFERENT])
    assert ran.status == 2
    assert ran.stdout.splitlines() == [
        "[1] same: match",
        "[2] seven: MISMATCH in stdout",
        '    stdout line 3: expected "7" (AOT), actual "8" (JIT)',
        "1 of 2 match; the first mismatch is seven, in stdout",
    ]


def test_a_timeout_exits_3_with_a_hint(farm):
    ran = compare(farm, cases=[SAME], jitSpec={"cmd": "sleep", "args": ["600"]}, timeoutMs=100)
    assert ran.status == 3
    assert "hint: raise `timeoutMs`" in ran.stderr


def test_an_error_exits_1_in_words_or_as_json(farm):
    compare(farm, cases=[]).assert_refused("NO_CASES", "add one")
    (farm.home / "latin.json").write_bytes(b'{"tag": "\xe9"}')
    for name in ("absent.json", "latin.json", farm.write("cut.json", '{"cases": ['), farm.write("list.json", "[]")):
        ran = farm("compare", name, "--json")
        assert (ran.status, ran.json["ok"], ran.json["error"]["code"]) == (1, False, "INVALID_CASE")


def test_no_name_steers_a_log_or_an_artifact_out_of_its_folder(farm, tmp_path):
    case = {"name": "../../../../x\nerror: forged", "stdin": "sesame", "env": {"KEY": "sesame"}}
    ran = compare(farm, "--json", cases=[case], tag="/../..\\up", saveArtifacts=True, logDir="logs")
    log = Path(ran.json["logPath"])
    (folder,) = farm.home.glob("logs/artifacts/*/001-*")
    artifacts = {folder / f"{side}.{stream}.txt" for side in ("aot", "jit") for stream in ("stdout", "stderr")}
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {farm.home / "request.json", log, *artifacts}
    assert re.fullmatch(r"logs/\d{14}-[0-9a-f]{4}-_+up\.log", log.relative_to(farm.home).as_posix())
    assert (folder / "jit.stdout.txt").read_text() == "sesame"
    assert "s/^7$/8/" in log.read_text()
    assert not re.search("sesame|^error", log.read_text(), re.MULTILINE)


def test_a_log_that_cannot_be_written_is_a_warning(farm):
    ran = compare(farm, "--json", cases=[SAME], logDir="request.json", saveArtifacts=True)
    assert (ran.status, ran.json["logPath"], len(ran.json["warnings"])) == (0, None, 2)


def test_a_listed_case_is_reduced_to_a_request_and_replayed(farm):
    ran = submit(farm, PAIR | {"cases": [SAME, DIFFERENT | {"name": "../seven"}]}, "--jobs", 1, "--json")
    summary, (finding,) = ran.json, ran.json["findings"]
    assert (ran.status, summary["allMatch"], summary["firstMismatchCase"]) == (2, False, "../seven")
    assert [sample["row"]["match"] for sample in farm.task.samples] == [True, False]
    assert (finding["kind"], finding["confirmed"]) == ("wrong-output", True)

    reproducer = farm.task.root / finding["reproducer"]
    assert read_json(reproducer)["cases"][0]["stdin"].strip() == "7"
    assert farm("compare", reproducer).status == 2
    replayed = farm("replay", farm.task.root / finding["evidence"], "--json")
    assert (replayed.status, replayed.json["finding"]) == (2, "wrong-output")


@pytest.mark.parametrize(
    ("validate", "kept"),
    [
        (["grep", "-qx", "3", "{source}"], ["3", "7"]),
        pytest.param(
            [["grep", "-qx", "3", "{source}"], ["grep", "-qx", "5", "{source}"]],
            ["3", "5", "7"],
            marks=pytest.mark.full,
        ),
    ],
)
def test_a_generated_source_is_reduced_and_stays_valid(farm, validate, kept):
    table = {
        "generate": ["seq", "{seed}"],
        "build": [["cp", "{source}", "{dir}/built"]],
        "validate": validate,
        "aotExe": PAIR["aotExe"],
        "aotArgs": ["built"],
        "jitSpec": {"cmd": "sed", "args": ["s/^7$/8/", "{source}"]},
    }
    ran = submit(farm, table, "--jobs", 1, "--json", seed_start=6, sample_count=3)
    assert (ran.status, ran.json["consistent"], ran.json["firstMismatchCase"]) == (2, 1, "seed 7")
    (finding,) = ran.json["findings"]
    assert (farm.task.root / finding["reproducer"]).read_text().split() == kept


def test_a_build_that_crashes_is_a_finding_and_one_that_refuses_is_not(farm):
    farm.write("crash.sh", "true\nkill -ABRT $$\n")
    farm.write("refuse.sh", "exit 1\n")
    ran = submit(farm, PAIR | {"sources": ["*.sh"], "build": [["sh", "{source}"]]}, "--jobs", 1, "--json")
    assert [(sample["outcome"], sample["finding"]) for sample in farm.task.samples] == [
        ("incomplete", "compiler-crash"),
        ("incomplete", None),
    ]
    assert "true" not in (farm.task.root / ran.json["findings"][0]["reproducer"]).read_text()


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        ({}, "NO_CASES"),
        ({"sources": ["*.absent"]}, "no file matches"),
        ({"generate": ["true"], "cases": [SAME]}, "exactly one"),
        ({"generate": ["true"], "source": "../case.c"}, "aotjit.source"),
        ({"generate": ["true"], "validate": ["true", ["true"]]}, "list of commands"),
        ({"generate": ["true"], "validate": [[]]}, "aotjit.validate"),
    ],
)
def test_a_bad_campaign_is_refused(farm, fields, phrase):
    submit(farm, PAIR | fields).assert_refused(phrase)
    assert not (farm.home / "runs").exists()


def test_a_worker_runs_only_what_its_operator_allowed(farm, redis_url):
    marker = farm.home / "ran"
    with (
        farm.start("worker", "--jobs", 1, "--name", "lab", "--allow", "cat", "--allow", "sed", "--broker", redis_url),
        Link(Address.of_redis(redis_url)) as link,
    ):
        wait_until(link.offers, "the worker is there")
        touching = {"jitSpec": {"cmd": "touch", "args": [str(marker)]}}
        refused = submit(farm, PAIR | touching | {"cases": [SAME]}, "--broker", redis_url)
        allowed = submit(farm, PAIR | {"cases": [SAME]}, "--broker", redis_url, "--json")
    assert (refused.status, marker.exists()) == (1, False)
    assert re.search(r"lab.* does not allow .*touch", refused.stderr)
    assert (allowed.status, allowed.json["workers"].keys()) == (0, {"lab"})


def run_example(farm, name):
    return farm("submit", EXAMPLES / name, "--jobs", 2, "--json", *flags(f"output.directory={farm.home / 'runs'}"))


@pytest.mark.slow
@needs_mlir
def test_the_mlir_suite_matches(farm):
    ran = run_example(farm, "mlir/suite.toml")
    assert (ran.status, ran.json["allMatch"], ran.json["consistent"]) == (0, True, 10)
    assert all(sample["row"]["aot"]["stdout"] for sample in farm.task.samples)


@needs_mlir
@pytest.mark.full
def test_one_altered_constant_names_its_case_alone(farm):
    ran = run_example(farm, "mlir/planted.toml")
    assert (ran.status, ran.json["consistent"], ran.json["firstMismatchCase"]) == (2, 9, "07-gcd.mlir")
    (diff,) = (diff for sample in farm.task.samples for diff in sample["row"]["diffs"])
    assert [diff[key] for key in ("field", "aotLine", "expected", "actual")] == ["stdout", 2, "21", "2"]
