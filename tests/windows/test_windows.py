"""Windows CPython and Windows executables, under Wine. `make test-windows` runs these."""

import json
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import tomli_w

from broker.transport.address import Address
from broker.transport.link import Link
from tests.end_to_end.driver import SMALL_CAMPAIGN, Farm, TaskFolder, finish, flags, is_alive, wait_until
from tests.end_to_end.test_aotjit import EXAMPLES, needs_mlir
from tests.windows.relay import CLIENT, mlir_relay
from tests.windows.wine import Windows, Wine, windows_path

pytestmark = pytest.mark.windows

AWKWARD = ["two words", 'a "quote"', "back\\", 'both\\"', "", "é 日本 😀", "%PATH% & ^ |"]
NUMBERS = "".join(f"{number}\n" for number in range(1, 40))


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    wine = (Windows if sys.platform == "win32" else Wine)(tmp_path_factory.mktemp("wine") / "mes épreuves")
    wine.folder.mkdir()
    wine.install()
    for name, options in (("aot.exe", ["-O2"]), ("jit.exe", ["-DPLANTED"])):
        source = Path(__file__).with_name("subject.c")
        subprocess.run([wine.compiler, "-municode", *options, source, "-o", wine.folder / name], check=True)
    yield wine
    wine.stop()


def suite(wine, *cases):
    return {"workDir": windows_path(wine.folder), "aotExe": "aot.exe", "jitSpec": {"cmd": "jit"}, "cases": cases}


def grandchildren(marker):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] * (f"sleep {marker}" in " ".join(process.cmdline()) and is_alive(process))
    return found


def test_one_redis_serves_a_linux_worker_and_a_windows_worker(wine, farm, redis_url, tmp_path):
    marker = f"{tmp_path.name}.started"
    cases = [
        {"name": "match", "args": ["arguments", *AWKWARD]},
        {"name": "difference", "args": ["double", "spare"], "stdin": NUMBERS},
        {"name": "crash", "args": ["crash"]},
        {"name": "timeout", "args": ["hang", marker]},
    ]
    table = suite(wine, *cases) | {"platform": "windows", "timeoutMs": 4000, "graceMs": 100, "parallel": True}
    farm.write("pairs.toml", tomli_w.dumps({"kind": "aotjit", "aotjit": table, "reduction": {"candidate_limit": 40}}))
    farm.write("moonbit.toml", SMALL_CAMPAIGN)
    # Both allow the programs, so only the platform can keep the campaign from Linux.
    on_linux = ("worker", "--jobs", 1, "--name", "linux", "--allow", wine.folder, "--broker", redis_url)
    on_windows = ("worker", "--jobs", 2, "--name", "windows", "--allow", windows_path(wine.folder))
    with (
        Farm(tmp_path / "host").start(*on_linux),
        wine.start(*on_windows, FARM_BROKER_URL=f"{redis_url}?socket_keepalive=false") as windows,
        Link(Address.of_redis(redis_url)) as link,
    ):
        wait_until(lambda: len(link.offers()) == 2 or windows.poll() is not None, "both workers are there")
        assert windows.poll() is None, finish(windows)
        with (
            farm.start("submit", "moonbit.toml", "--json", "--broker", redis_url) as first,
            farm.start("submit", "pairs.toml", "--json", "--broker", redis_url) as second,
        ):
            wait_until(lambda: grandchildren(marker) or second.poll() is not None, "the grandchild runs", 600)
            assert second.poll() is None, finish(second)
            moonbit, pairs = finish(first), finish(second)
        wait_until(lambda: not grandchildren(marker), "the grandchild has died", 20)
        assert windows.poll() is None, "the timeout killed it, not the worker's end"

    assert (moonbit.status, moonbit.json["workers"].keys()) == (0, {"linux"})
    assert (pairs.status, pairs.json["workers"].keys()) == (2, {"windows"})
    task = TaskFolder(farm.home / "runs" / pairs.json["task"])
    match, difference, crash, timeout = (sample["row"] for sample in task.samples)
    assert match["match"]
    assert [bytes.fromhex(line).decode("utf-16-be") for line in match["aot"]["stdout"].splitlines()] == AWKWARD
    assert [difference["diffs"][0][key] for key in ("field", "aotLine", "expected", "actual")] == [
        "stdout",
        7,
        "14",
        "15",
    ]
    assert (crash["jit"]["exitCode"], crash["jit"]["exitCodeHex"]) == (0xC0000005, "0xc0000005")
    assert (timeout["firstMismatch"], timeout["jit"]["timedOut"]) == ("timeout", True)

    findings = {finding["kind"]: finding for finding in pairs.json["findings"] if finding["confirmed"]}
    assert findings.keys() == {"wrong-output", "runtime-crash", "hang"}
    (reduced,) = json.loads((task.root / findings["wrong-output"]["reproducer"]).read_bytes())["cases"]
    assert (reduced["args"], reduced["stdin"].strip()) == (["double"], "7")


HOLD_A_HANGING_PROGRAM = """
import sys
from worker.sandbox import run
print(run(["absent.exe"], timeout_ms=60_000, output_limit=100).status)
limited = run(["aot.exe", "double"], stdin=b"4", timeout_ms=60_000, output_limit=100, memory_limit=5 << 30)
print(limited.stdout, flush=True)
run(["jit.exe", "hang", sys.argv[1]], timeout_ms=600_000, output_limit=100)
"""


def test_programs_die_with_the_process_that_started_them(wine, tmp_path):
    marker = f"{tmp_path.name}.started"
    with wine.start_python("-c", HOLD_A_HANGING_PROGRAM, marker) as holder:
        wait_until(lambda: grandchildren(marker) or holder.poll() is not None, "the grandchild runs")
        assert holder.poll() is None, finish(holder)
        holder.kill()
        wait_until(lambda: not grandchildren(marker), "the grandchild has died", 20)
        assert [holder.stdout.readline().strip() for _ in range(2)] == ["host-error", r"b'8\r\n'"]


def test_compare_on_windows(wine):
    request = suite(wine, {"name": "é", "args": ["double"], "stdin": "1 7"}, {"name": "same", "args": ["double"]})
    (wine.folder / "request.json").write_text(json.dumps(request), encoding="utf-8-sig")
    with wine.start("compare", "request.json", "--json") as process:
        ran = finish(process)
    assert (ran.status, ran.json["firstMismatchCase"], ran.json["matched"]) == (2, "é", 1)
    assert ran.json["rows"][0]["aot"]["cmd"][0].endswith("/mes épreuves/aot.exe")


def test_submit_and_replay_on_windows_with_no_broker(wine):
    cases = [{"name": f"n{n}", "args": ["double"], "stdin": f"{n}\n"} for n in range(5, 11)]
    (wine.folder / "local.toml").write_text(tomli_w.dumps({"kind": "aotjit", "aotjit": suite(wine, *cases)}))
    with wine.start("submit", "local.toml", "--jobs", 2, "--json", *flags("output.directory=local")) as process:
        ran = finish(process)
    assert (ran.status, ran.json["consistent"], ran.json["firstMismatchCase"]) == (2, 5, "n7")
    evidence = wine.folder / "local" / ran.json["task"] / ran.json["findings"][0]["evidence"]
    with wine.start("replay", windows_path(evidence), "--json") as process:
        assert finish(process).json["finding"] == "wrong-output"


@needs_mlir
def test_a_windows_worker_generates_compares_and_reduces_a_case_of_the_mlir_generator(wine, farm, redis_url):
    python = windows_path(wine.python[-1])
    passes = tomllib.loads((EXAMPLES / "mlir/hunt.toml").read_text())["aotjit"]["passes"]
    worker = ("worker", "--jobs", 1, "--name", "windows", "--allow", python)
    with (
        mlir_relay() as port,
        wine.start(*worker, FARM_BROKER_URL=f"{redis_url}?socket_keepalive=false") as windows,
        Link(Address.of_redis(redis_url)) as link,
    ):
        relayed = ["-S", "-c", CLIENT, str(port), "{source}"]
        table = {"generator": "mlir", "platform": "windows", "passes": passes, "aotExe": python}
        table |= {"aotArgs": [*relayed, "{passes}"], "jitSpec": {"cmd": python, "args": relayed}}
        farm.write("mlir.toml", tomli_w.dumps({"kind": "aotjit", "seed_start": 794821703, "aotjit": table}))
        wait_until(lambda: link.offers() or windows.poll() is not None, "the worker is there")
        ran = farm("submit", "mlir.toml", "--json", "--broker", redis_url)
    (finding,) = ran.json["findings"]
    assert finding["title"].startswith("MLIR with --sccp: an `scf.for`") and finding["worker"] == "windows"
    assert finding["confirmed"]
    assert (farm.task.root / finding["reproducer"]).read_text().count("\n") <= 15
