"""What the programs of a pair's campaign are kept from, and how a campaign allows more."""

import socket
import subprocess
import sys
import venv
from contextlib import suppress

import pytest
import tomli_w

from tests.end_to_end.driver import Farm, flags
from tests.end_to_end.shell_cluster import ALLOW, path_without_node, wait_for_workers
from tests.stand_ins.install import write_command
from worker.sandbox.confinement import landlock

pytestmark = pytest.mark.skipif(landlock.version() < landlock.SIGNALS_SINCE, reason="this kernel cannot confine")


def shell(script):
    return ["/bin/sh", "-c", script]


def pair(farm, aot="true", jit="true", limit=0, **fields):
    suite = {"generate": shell("echo one; echo two"), "aotExe": "/bin/sh", "aotArgs": ["-c", aot]}
    suite |= {"jitSpec": {"cmd": "/bin/sh", "args": ["-c", jit]}} | fields
    suite = {name: value for name, value in suite.items() if value is not None}
    campaign = {"kind": "aotjit", "sample_count": 1, "aotjit": suite, "reduction": {"candidate_limit": limit}}
    return farm.write("pair.toml", tomli_w.dumps(campaign))


def printed(farm):
    return farm.task.samples[0]["row"]["aot"]["stdout"]


@pytest.fixture
def private(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/key").write_text("sesame\n")
    return tmp_path / "private"


def test_no_program_of_a_pair_reads_writes_or_signals_outside_its_folder(farm, private):
    with subprocess.Popen(["sleep", "600"]) as bystander:
        try:
            reach = f"cat {private}/key; ls {farm.scratch}; echo >{private}/made; kill -0 {bystander.pid} && echo kill"
            reach = f"({reach}; echo own >own; cat own; rm $(mktemp) && echo temporary) 2>/dev/null"
            sides = f"cat {{source}} built; {reach}"
            fields = {"generate": shell(reach), "build": [shell(f"{reach} >built")]}
            assert farm("submit", pair(farm, sides, sides, **fields), "--jobs=1").status == 0
        finally:
            bystander.kill()
    assert printed(farm) == "own\ntemporary\n" * 3
    assert not (private / "made").exists()


CONNECT = """
import socket, sys
def attempt(name, action):
    try:
        action()
        print(name)
    except PermissionError:
        pass
attempt("tcp", lambda: socket.create_connection(("127.0.0.1", int(sys.argv[1]))))
attempt("udp", lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b".", ("127.0.0.1", int(sys.argv[2]))))
attempt("unix", lambda: socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b".", sys.argv[3]))
attempt("pair", lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b".", sys.argv[3]))
attempt("pipe", socket.socketpair)
"""


@pytest.mark.parametrize(("allow", "opened"), [(None, "pipe"), ({"network": True}, "tcp udp unix pair pipe")])
def test_a_program_opens_a_connection_only_if_it_is_allowed(farm, tmp_path_factory, allow, opened):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(path)
        arguments = ["-c", CONNECT, str(tcp.getsockname()[1]), str(udp.getsockname()[1]), path]
        sides = {"aotExe": sys.executable, "aotArgs": arguments, "jitSpec": {"cmd": sys.executable, "args": arguments}}
        assert farm("submit", pair(farm, allow=allow, **sides), "--jobs=1").status == 0
    assert printed(farm).split() == opened.split()


@pytest.mark.parametrize("where", ["one side", "both sides", "both sides, which go on", "build"])
def test_a_program_that_is_stopped_is_no_finding_and_no_pass(farm, private, where):
    read = f"cat {private}/key"
    fields = {
        "one side": {"aot": read, "jit": "echo sesame"},
        "both sides": {"aot": read, "jit": read},
        "both sides, which go on": {"aot": f"{read}; true", "jit": f"{read}; true"},
        "build": {"build": [shell(read)]},
    }[where]
    ran = farm("submit", pair(farm, **fields), "--jobs=1")
    assert (farm.task.summary["consistent"], farm.task.summary["findings"]) == (0, [])
    assert ran.status in (1, 3)
    assert "aotjit.allow.read" in ran.stdout + ran.stderr


def test_a_checker_that_is_stopped_is_named(farm, private):
    ran = farm("submit", pair(farm, "cat {source}", limit=20, validate=shell(f"cat {private}/key")), "--jobs=1")
    assert "aotjit.allow.read" in ran.stdout + ran.stderr


@pytest.mark.slow
def test_what_a_campaign_allows_holds_in_a_recheck_but_a_saved_case_must_ask(farm, private):
    campaign = pair(farm, f"cat {private}/key", allow={"read": ["../../private"]})
    assert farm("submit", campaign, "--jobs=1").status == 2
    assert "fails on aotjit" in farm("findings", "recheck").stdout
    assert farm("findings", "export", "exported").status == 0
    consent = 'aotjit.allow.read=["../../private"]'
    for saved in (farm.task.root / "cases/case-000000", "exported"):
        refused = farm("replay", saved)
        assert consent in refused.stdout + refused.stderr
        assert refused.status in (1, 3)
        assert farm("replay", saved, *flags(consent)).status == 2


def test_a_listed_case_reads_its_run_folder_but_a_saved_one_does_not_choose_a_private_one(farm, private):
    listed = {"generate": None, "cases": [{"name": "one"}], "workDir": str(private)}
    script = "cat key; (echo >made) 2>/dev/null; true"
    assert farm("submit", pair(farm, script, script, **listed), "--jobs=1").status == 0
    assert (printed(farm), (private / "made").exists()) == ("sesame\n", False)
    refused = farm("replay", farm.task.root / "cases/case-000000", HOME=str(private.parent))
    refused.assert_refused(f'aotjit.allow.read=["{private}"]')


def test_sides_that_could_not_write_the_files_to_compare_are_refused(farm):
    compare = {"sideEffects": {"paths": ["out"], "isolate": False}}
    fields = {"generate": None, "cases": [{"name": "one"}], "compare": compare}
    campaign = pair(farm, "(echo 1 >out) 2>&-; true", "(echo 2 >out) 2>&-; true", **fields)
    refused = farm("submit", campaign, "--jobs=1")
    assert (refused.status, "aotjit.allow.write" in refused.stdout + refused.stderr) == (1, True)
    assert farm("submit", campaign, "--jobs=1", *flags('aotjit.allow.write=["."]')).status == 2


def test_a_toolchain_and_a_generators_python_may_live_in_the_home_folder(farm, tmp_path):
    home = tmp_path / "user"
    venv.create(home / "env", symlinks=True)
    (next(home.glob("env/lib/*/site-packages")) / "installed.py").write_text("WORD = 'installed'")
    write_command(home / "cc-1/bin/cc", 'cat "$1" "${0%/*}/../lib/runtime"; cat "${0%/*}/../key" 2>&-; true')
    for name, text in {
        "cc-1/lib/runtime": "runtime\n",
        "cc-1/key": "sesame",
        "gen/beside.py": "WORD = 'beside'",
    }.items():
        with suppress(FileExistsError):
            (home / name).parent.mkdir()
        (home / name).write_text(text)
    (home / "gen/main.py").write_text("import beside, installed\nprint(beside.WORD, installed.WORD)")
    fields = {
        "generate": [str(home / "env/bin/python"), str(home / "gen/main.py")],
        "toolchain": "1",
        "toolchains": {"1": {"root": str(home / "cc-1")}},
        "aotExe": "{root}/bin/cc",
        "aotArgs": ["{source}"],
    }
    farm("submit", pair(farm, **fields), "--jobs=1", HOME=str(home))
    assert printed(farm) == "beside installed\nruntime\n"


@pytest.mark.slow
def test_a_worker_grants_only_what_its_operator_allowed(farm, tmp_path, private, redis_url):
    host, read = Farm(tmp_path / "host"), f"exec 3<{private}/key"
    options = (*ALLOW, "--allow-read", private, "--broker", redis_url)
    with host.start("worker", *options, PATH=path_without_node(host)) as worker:
        wait_for_workers(redis_url, worker)
        submit = ("submit", pair(farm, read, read), "--broker", redis_url)
        farm(*submit, *flags(f'aotjit.allow.read=["{private}/.."]')).assert_refused("--allow-read")
        farm(*submit, *flags(f'aotjit.allow.write=["{private}"]')).assert_refused("--allow-write")
        farm(*submit, *flags("aotjit.allow.network=true")).assert_refused("--allow-network")
        assert farm(*submit, *flags(f'aotjit.allow.read=["{private}"]')).status == 0


def test_doctor_says_each_part_of_the_confinement(farm):
    protection = farm("doctor", "--json", PATH=path_without_node(farm)).json["protection"]
    assert {name for name, words in protection.items() if "NOT" not in words} >= {"reads", "connections", "signals"}
