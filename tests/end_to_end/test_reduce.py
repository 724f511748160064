"""`farm reduce`, on the real compiler."""

import os
import signal

import pytest

from broker.errors import FarmError, stop_if_spoiled
from broker.model.messages import Checkpoint
from broker.model.reductions import Trial
from farm.cli.reduce import reduce
from tests.end_to_end.driver import CASES, finish, flags

PLAN = flags(
    "execution.toolchain=npm",
    'execution.configurations=["js-debug", "js-release"]',
    "execution.build_timeout_ms=300000",
    "execution.run_timeout_ms=30000",
)
BUG = (CASES / "js-debug-object-literal-statement.mbt").read_text()
PADDING = """\
// Padding, which isn't needed.
fn padding(n : Int) -> Int {
  if n > 0 {
    println("é (")
  }
  n + 1
}
"""
PADDED = PADDING + BUG.replace("fn main {", "fn main {\n  println(padding(2))\n ")


@pytest.mark.full
def test_a_padded_bug_comes_out_no_larger_than_it_went_in_and_still_fails(farm):
    ran = farm("reduce", farm.write("padded.mbt", PADDED), *PLAN)
    assert ran.status == 0, ran.stderr
    assert "invalid-artifact on js-debug" in ran.stderr
    assert len("".join(ran.stdout.replace("///|", "").split())) <= len("".join(BUG.split()))
    assert farm("replay", farm.write("small.mbt", ran.stdout), "--json", *PLAN).json["finding"] == "invalid-artifact"


def test_ctrl_c_prints_the_best_so_far_as_unconfirmed(farm):
    with farm.start("reduce", farm.write("padded.mbt", PADDED), *PLAN) as process:
        next(line for line in process.stderr if "bytes after" in line)
        os.killpg(process.pid, signal.SIGINT)
        ran = finish(process)
    assert ran.status == 1
    assert "unconfirmed" in ran.stderr
    assert "fn main" in ran.stdout
    assert len(ran.stdout) < len(PADDED)
    assert list(farm.scratch.iterdir()) == []


def test_the_machines_trouble_prints_the_best_so_far_too(farm, monkeypatch, capsys):
    def falls_ill(request, job, on_progress):
        on_progress(Checkpoint({"main.mbt": BUG}, (Trial("digest", (1,), "kept"),)))
        stop_if_spoiled("No space left on device")

    monkeypatch.setattr("worker.targets.moonbit.campaign.given.shrink", falls_ill)
    with pytest.raises(FarmError, match=r"No space left.*unconfirmed"):
        reduce.main([str(farm.write("padded.mbt", PADDED)), *PLAN], standalone_mode=False)
    assert BUG in capsys.readouterr().out


@pytest.mark.slow
def test_a_program_that_does_not_fail_is_refused(farm):
    farm("reduce", farm.write("fine.mbt", "fn main { println(1) }"), *PLAN).assert_refused("nothing to reduce")


@pytest.mark.parametrize(
    ("command", "field", "value"),
    [
        ("replay", "reduction.candidate_limit", 5),
        ("replay", "execution.equivalent_variants", "true"),
        ("reduce", "execution.equivalent_variants", "true"),
        ("reduce", "seed_start", 1),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(farm, command, field, value):
    farm(command, farm.write("bug.mbt", BUG), *flags(f"{field}={value}")).assert_refused(field)
