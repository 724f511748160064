"""What an AOT/JIT campaign says of runs that show nothing."""

import pytest

from tests.end_to_end.nights import Team
from tests.end_to_end.test_aotjit import submit

SHELLS = {"aotExe": "/bin/sh", "aotArgs": ["{source}", "1"], "jitSpec": {"cmd": "sh", "args": ["{source}", "2"]}}


def run(farm, sources, **fields):
    for name, text in sources.items():
        farm.write(f"{name}.sh", text)
    return submit(farm, SHELLS | {"sources": ["*.sh"]} | fields, "--jobs", 1)


def reports(farm, ran):
    return ran.stdout, *((farm.task.root / name).read_text() for name in ("report.md", "report.html"))


def test_noise_is_no_finding_and_no_reduction_slips_into_it(farm):
    ran = run(farm, {"a-noise": "echo $$\n", "b-bug": "x=$$\nx=$1\necho $x\n"})
    summary, (finding,) = farm.task.summary, farm.task.summary["findings"]
    assert (summary["differences"], summary["incomplete"], summary["firstMismatchCase"]) == (1, 1, "b-bug.sh")
    assert finding["confirmed"] and "$1" in (farm.task.root / finding["reproducer"]).read_text()
    replayed = farm("replay", farm.task.root / "cases/case-000000")
    assert replayed.status == 3
    assert all("output varies between runs" in text for text in (replayed.stdout, *reports(farm, ran)))
    assert farm("audit", farm.task.root).status == 0


def test_the_machines_trouble_is_an_operation_error_in_a_replay_too(farm):
    ran = run(farm, {"a": "[ $1 = 1 ] || kill -9 $$\n", "b": "./absent\n"})
    summary = farm.task.summary
    assert (ran.status, summary["operation_errors"], summary["differences"], summary["consistent"]) == (1, 2, 0, 0)
    assert (summary["findings"], summary["firstMismatchCase"]) == ([], None)
    replayed = farm("replay", farm.task.root / "cases/case-000000")
    assert (replayed.status, "killed from outside" in replayed.stdout) == (1, True)
    assert farm("audit", farm.task.root).status == 0


def test_the_message_of_a_failed_build_is_shown(farm):
    ran = run(farm, {"a": "echo no such header >&2; exit 1\n"}, build=[["sh", "{source}"]])
    assert all("no such header" in text for text in reports(farm, ran))


@pytest.mark.slow
def test_neither_a_broken_library_nor_another_failure_settles_a_finding(farm):
    team = Team(farm)
    team.release("ant")
    farm("submit", "nightly.toml", "--jobs", 1)
    team.release("exit 5")
    another = farm("findings", "recheck")
    team.release("exit 1")
    farm.write("aot", "#!/bin/sh\nexit 1\n")
    for ran in (another, farm("findings", "recheck")):
        assert (ran.status, "could not check" in ran.stdout) == (3, True), ran
    assert team.states() == [("exit 3", "new")]
