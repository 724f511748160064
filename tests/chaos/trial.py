"""Run campaigns under faults, and hold them against undisturbed runs on one worker."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from farm.audit import audit
from tests.chaos import faults
from tests.chaos.dealer import deal
from tests.chaos.rig import Rig
from tests.end_to_end.cheap import Cheap
from tests.end_to_end.driver import Farm, TaskFolder

MOONBIT = """\
seed_start = 400
sample_count = {}
[execution]
toolchain = "npm"
run_timeout_ms = 60000
build_timeout_ms = 600000
"""
JIT_BEHIND_A_SHELL = """\
#!/bin/sh
exec /bin/sh -c '"$0" "$1"; exit $?' "$0-proper" "$1"
"""


@dataclass
class Tally:
    samples: int = 0
    repeated: int = 0
    dealt: Counter = field(default_factory=Counter)


def run(folder: Path, seed: int, cheap: tuple[int, int], moonbit: tuple[int, int] | None) -> Tally:
    """Each pair is a number of samples and of faults."""
    dice, tally = random.Random(seed), Tally()
    pairs, poison = Cheap(folder / "cheap", cheap[0], pause=0.02), cheap[0] // 2
    _put_jit_behind_a_shell(pairs, pause=0.02)
    pairs.poison(poison)
    with Rig(folder / "rig", 3, pairs.folder) as rig:
        hasty = Cheap(folder / "hasty", cheap[0], pause=0)
        calm = _undisturbed(rig, folder / "calm-cheap", hasty.file)
        rig.submit(pairs.file)
        tally.dealt += deal(
            rig, faults.OF_A_PAIR + faults.OF_THE_CLUSTER + faults.OF_A_HOST * 2, cheap[1], cheap[0], dice
        )
        _check(rig, calm(), poison)
        tally.samples += cheap[0]
        tally.repeated += sum(len(starts) > 1 for starts in pairs.starts().values())
        if moonbit:
            campaign = folder / "moonbit" / "campaign.toml"
            campaign.parent.mkdir()
            campaign.write_text(MOONBIT.format(moonbit[0]))
            calm = _undisturbed(rig, folder / "calm-moonbit", campaign)
            rig.submit(campaign)
            kinds = faults.OF_MOONBIT + faults.OF_A_HOST + faults.OF_THE_CLUSTER
            tally.dealt += (dealt := deal(rig, kinds, moonbit[1], moonbit[0], dice))
            _check(rig, calm(), None)
            tally.samples += moonbit[0]
            # A record knows only its own coordinator's starts, so each of its deaths counts as a whole window.
            stops = dealt["kill_coordinator"] + dealt["fill_disk"]
            tally.repeated += sum(sample["starts"] > 1 for sample in rig.task.samples) + stops * 2 * len(rig.hosts)
        assert not (left := rig.leftovers()), left
        assert [name for name in ("coordinator", *rig.hosts) if "Traceback" in rig.log(name)] == []
    return tally


def _put_jit_behind_a_shell(pairs: Cheap, pause: float) -> None:
    jit, proper = pairs.folder / "jit", pairs.folder / "jit-proper"
    proper.write_text(jit.read_text().replace("\n", f"\nsleep {pause}\n", 1))
    proper.chmod(0o755)
    jit.write_text(JIT_BEHIND_A_SHELL)


def _undisturbed(rig: Rig, folder: Path, campaign: Path) -> Callable[[], TaskFolder]:
    """It runs beside the rig. The function waits for it."""
    farm = Farm(folder)
    process = rig.enter_context(farm.start("submit", campaign, "--jobs", 1))

    def finished():
        _, said = process.communicate()
        assert process.returncode != 1, said
        return farm.task

    return finished


def _check(rig: Rig, calm: TaskFolder, poison: int | None) -> None:
    task = rig.task
    assert (task.root / "summary.json").exists(), rig.log("coordinator")[-2000:]
    shaken, summary = task.verdicts, task.summary
    assert [sample["seed"] for sample in shaken] == [sample["seed"] for sample in calm.verdicts], "one record a seed"
    real = {(sample["seed"], sample["finding"]) for sample in calm.verdicts}
    false = [sample for sample in shaken if sample["finding"] and (sample["seed"], sample["finding"]) not in real]
    false += [f for f in summary["findings"] if f["id"] not in {known["id"] for known in calm.summary["findings"]}]
    assert not false, f"false findings: {false}"
    changed = [ours for ours, theirs in zip(shaken, calm.verdicts, strict=True) if ours != theirs]
    assert [(sample["seed"], sample["outcome"]) for sample in changed] == [(poison, "error")] * (poison is not None)
    outcomes = Counter(sample["outcome"] for sample in shaken)
    counted = [summary[name] for name in ("attempted", "consistent", "differences", "incomplete", "operation_errors")]
    assert counted == [len(shaken), *(outcomes[name] for name in ("consistent", "difference", "incomplete", "error"))]
    assert [(f["id"], f["confirmed"]) for f in summary["findings"]] == [
        (f["id"], f["confirmed"]) for f in calm.summary["findings"]
    ]
    assert (ledger := audit(task.root)).verdict == "PASS", list(ledger.lines())
