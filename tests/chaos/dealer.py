"""Deal seeded faults at set points of a campaign's progress. Faults of different parts overlap."""

import itertools
import os
import random
import time
from collections import Counter, deque
from contextlib import suppress

from tests.chaos import faults

_PATIENCE_SECONDS = 300


def deal(rig, kinds, count: int, samples: int, dice: random.Random) -> Counter:
    """Returns the faults that were dealt, once the campaign has ended and all are healed."""
    chosen = list(itertools.islice(itertools.cycle(kinds), count))
    dice.shuffle(chosen)
    # The last fifth is spare, for a fault that has to wait until its part is whole.
    due = deque(zip(sorted(dice.sample(range(1, samples * 4 // 5), count)), chosen, strict=True))
    dealt, active = Counter(), {}
    progress, progressed_at = 0, time.monotonic()
    while active or rig.coordinator.poll() is None:
        if (recorded := _recorded(rig)) > progress:
            progress, progressed_at = recorded, time.monotonic()
        assert time.monotonic() - progressed_at < _PATIENCE_SECONDS, f"stuck at {progress}, under {list(active)}"
        if due and due[0][0] <= progress and (begun := _begin(rig, due[0][1], active, dice)):
            dealt[due.popleft()[1].__name__] += 1
            active |= begun
        for part, (steps, is_ready) in list(active.items()):
            if is_ready():
                del active[part]
                active |= _advanced(part, steps)
        if "redis" not in active:
            _supervise(rig, active)
        time.sleep(0.05)
    return dealt


def _recorded(rig) -> int:
    with suppress(FileNotFoundError):
        return len(os.listdir(rig.task.root / "samples"))  # noqa: PTH208
    return 0


def _begin(rig, fault, active, dice):
    if fault is faults.kill_all_workers:
        return None if active else _advanced("all", fault(rig, dice))
    if "all" in active:
        return None
    if fault in faults.OF_THE_CLUSTER:
        # `farm resume` refuses a broker that is away, so these go one at a time.
        part = "redis" if fault in faults.OF_REDIS else "coordinator"
        return None if active.keys() & {"redis", "coordinator"} else _advanced(part, fault(rig, dice))
    whole = [host for host in rig.hosts if host not in active]
    host = dice.choice(whole) if whole else None
    return host and _advanced(host, fault(rig, dice, host))


def _advanced(part, steps):
    step = next(steps, None)
    if step is None or callable(step):
        return {part: (steps, step)} if step else {}
    until = time.monotonic() + step
    return {part: (steps, lambda: time.monotonic() >= until)}


def _supervise(rig, active) -> None:
    """As a service manager would, for a worker that started while it could not reach Redis."""
    for host, worker in rig.workers.items():
        if not active.keys() & {host, "all"} and worker.poll() is not None:
            assert "cannot reach" in rig.log(host)[-700:], f"{host} stopped by itself:\n{rig.log(host)[-2000:]}"
            rig.start_worker(host)
