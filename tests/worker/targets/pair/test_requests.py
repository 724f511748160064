"""What a request means, and how a bad one is refused."""

import pytest

from worker.targets.pair.problems import HINTS


def watching(*paths, **effects):
    return {"compare": {"sideEffects": {"paths": paths, **effects}}}


@pytest.mark.parametrize(
    ("code", "fields", "named", "hinted"),
    [
        ("AOT_EXE_NOT_FOUND", {"aotExe": "absent"}, "absent", "aotExe"),
        ("AOT_EXE_NOT_FOUND", {"aotExe": None}, "aotExe", "every case"),
        ("AOT_EXE_NOT_FOUND", {"aotExe": "x" * 5000}, "xxx", "aotExe"),
        ("JIT_CMD_NOT_FOUND", {"jitSpec": {"cmd": "absent"}}, "absent", "PATH"),
        ("JIT_CMD_SHELL_WRAPPER", {"jitSpec": {"cmd": "run.cmd"}}, "run.cmd", "no shell"),
        ("JIT_CMD_SHELL_WRAPPER", {"jitSpec": {"cmd": "RUN.BAT. "}}, "RUN.BAT", "no shell"),
        ("NO_CASES", {"cases": []}, "cases", "add one"),
        ("TOO_MANY_CASES", {"cases": [{"name": "a"}] * 101}, "101", "maxCases"),
        ("INVALID_CASE", {"cases": [{"args": []}]}, "name", "docs/reference.md"),
        ("INVALID_CASE", {"cases": [{"name": "a", "args": ["\0"]}]}, "cases[0].args[0]", "docs/reference.md"),
        ("INVALID_CASE", {"timeoutMs": 0}, "timeoutMs", "docs/reference.md"),
        ("INVALID_CASE", {"timeout": 5}, "timeout", "docs/reference.md"),
        ("INVALID_CASE", {"jitSpec": None}, "jitSpec.cmd", "jitSpec"),
        ("INVALID_CASE", {"compare": {"sideEffects": True}}, "sideEffects", "paths"),
        ("WORKDIR_NOT_FOUND", {"workDir": "absent"}, "absent", "workDir"),
        ("WORKDIR_NOT_FOUND", {"cases": [{"name": "a", "cwd": "absent"}]}, "absent", "cwd"),
        ("SPAWN_FAILED", {"aotExe": "data"}, "Permission denied", "executable"),
        ("SIDE_EFFECT_ESCAPE", watching("../out"), "../out", "relative"),
        ("SIDE_EFFECT_ESCAPE", watching("/out"), "/out", "relative"),
        ("SIDE_EFFECT_ESCAPE", watching("C:out"), "C:out", "relative"),
        ("SIDE_EFFECT_ESCAPE", watching("out", seed=["a\\..\\..\\b"]), "..", "relative"),
        (
            "SIDE_EFFECT_TOO_LARGE",
            watching("data", isolate=False) | {"maxSideEffectBytes": 1024},
            "data",
            "maxSideEffectBytes",
        ),
        ("SIDE_EFFECT_TOO_LARGE", watching("out", seed=["data"]) | {"maxSideEffectBytes": 1024}, "data", "seed"),
        ("SIDE_EFFECT_COPY_FAILED", watching("out", seed=["absent"]), "absent", "seed"),
    ],
)
def test_an_error_has_its_code_its_cause_and_a_hint(compare, tmp_path, code, fields, named, hinted):
    (tmp_path / "data").write_bytes(bytes(2000))
    result = compare(**fields)
    assert (result["status"], result["ok"], result["allMatch"], result["error"]["code"]) == (1, False, False, code)
    assert named in result["error"]["message"]
    assert hinted in result["hint"]


def test_one_row_that_cannot_start_is_incomplete_and_all_are_an_error(compare, tmp_path):
    (tmp_path / "data").touch()
    broken = {"name": "broken", "aotExe": "data"}
    some, every = compare(cases=[{"name": "fine"}, broken]), compare(cases=[broken])
    assert (some["status"], some["matched"], some["hint"]) == (3, 1, HINTS["SPAWN_FAILED"])
    assert (every["status"], every["firstMismatchField"]) == (1, "spawn")


def test_a_case_adds_arguments_and_variables_and_replaces_the_jits_own_arguments(compare, tmp_path, monkeypatch):
    monkeypatch.setenv("FARM_BROKER_URL", "secret")
    (tmp_path / "inner").mkdir()
    script = 'echo "$0|$1|$2|$A|$B|$FARM_BROKER_URL|${PWD##*/}|$(cat)"'
    case = {"name": "a", "args": ["a b", "$HOME"], "env": {"A": "case"}, "stdin": "é", "cwd": "inner"}
    jit = {"cmd": "sh", "args": ["-c", "exit 9"], "env": {"A": "jit", "B": "jit"}}
    (row,) = compare(script, jitSpec=jit, cases=[case | {"jitArgs": ["-c", script, "own"]}])["rows"]
    assert row["aot"]["stdout"] == "aot|a b|$HOME|case|||inner|é\n"
    assert row["jit"]["stdout"] == "own|a b|$HOME|case|jit||inner|é\n"


def test_each_case_runs_aot_and_then_jit(compare, tmp_path):
    compare('echo "$0 $1" >> order', cases=[{"name": name, "args": [name]} for name in "ab"])
    assert (tmp_path / "order").read_text().splitlines() == ["aot a", "jit a", "aot b", "jit b"]


@pytest.mark.parametrize(
    ("variable", "fields", "used", "warnings"),
    [
        ("", {}, 120_000, 0),
        ("70000", {}, 70_000, 0),
        ("70000", {"timeoutMs": 80_000}, 80_000, 0),
        ("70000", {"timeoutMs": None}, 70_000, 0),
        ("soon", {}, 120_000, 1),
        ("-1", {}, 120_000, 1),
    ],
)
def test_the_request_beats_the_variable_which_beats_the_default(compare, monkeypatch, variable, fields, used, warnings):
    monkeypatch.setenv("AOTJIT_TIMEOUT_MS", variable)
    result = compare(**fields)
    assert result["rows"][0]["aot"]["timeoutMs"] == used
    assert sum("AOTJIT_TIMEOUT_MS" in warning for warning in result["warnings"]) == warnings


def test_a_variable_sets_the_output_cap(compare, monkeypatch):
    monkeypatch.setenv("AOTJIT_MAX_OUTPUT_BYTES", "64")
    assert compare("printf %065d 0")["rows"][0]["jit"]["stdout"] == "0" * 64
