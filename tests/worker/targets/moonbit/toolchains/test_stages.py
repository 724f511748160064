"""A pinned release serves js before its wasm libraries are built."""

import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.messages import MoonBitWork
from broker.model.programs import one_file
from broker.model.settings import Generation, Plan
from worker.targets.moonbit.campaign.planner import PLANNER
from worker.targets.moonbit.toolchains import DEFAULT_NPM, NPM_CONFIGURATIONS, open_toolchain
from worker.targets.moonbit.toolchains.npm import cache
from worker.targets.moonbit.toolchains.npm.releases import PINS
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness
from worker.targets.moonbit.toolchains.stages import (
    has_stages_left,
    install_first_stage,
    install_last_stage,
    open_at_any_stage,
)

VERSION = DEFAULT_NPM.removeprefix("npm@")
HUNT = MoonBitWork(
    generation=Generation(generator="all"), plan=Plan(toolchain=DEFAULT_NPM, configurations=NPM_CONFIGURATIONS)
)


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """A cache at its first stage. Building takes a minute, so each build copies the real one, and is listed here."""
    open_toolchain(DEFAULT_NPM).close()
    whole, made = cache.cache_root() / VERSION, []
    monkeypatch.setenv("FARM_CACHE_DIR", str(tmp_path))
    release = cache.cache_root() / VERSION
    shutil.copytree(whole / "js", release / "js")
    shutil.copyfile(whole / "moonc-worker.js", release / "moonc-worker.js")
    (release / "shipped").mkdir()
    (release / "shipped/a.mbt").write_text("source")
    files = [path for path in release.rglob("*") if path.is_file()]
    hashes = {path.relative_to(release).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    (release / "js-manifest.json").write_text(json.dumps(hashes))

    def copy_library(_version, staging, *_):
        made.append(staging)
        for target in ("wasm", "wasm-gc"):
            shutil.copytree(whole / target, staging / target)
        return {}

    monkeypatch.setattr(cache, "build_library", copy_library)
    return made


def check(toolchain, configuration):
    program = one_file("fn main { println(1) }")
    return toolchain.execute(program, configuration, Limits(120_000, 20_000), Strictness.CHECK).build


def test_js_needs_no_build_and_wasm_gets_one(builds):
    with closing(open_at_any_stage(DEFAULT_NPM, None)) as early:
        assert (check(early, "js-debug").succeeded, len(builds)) == (True, 0)
        assert (check(early, "wasm-debug").succeeded, len(builds)) == (True, 1)
    with closing(open_toolchain(DEFAULT_NPM)) as whole:
        assert (whole.compiler, len(builds)) == (early.compiler, 1)


def test_two_processes_after_a_killed_one_build_once_and_the_result_is_verified(builds):
    release = cache.cache_root() / VERSION
    (release / "wasm").mkdir()
    (release / "wasm/left-behind").touch()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: install_last_stage(DEFAULT_NPM, lambda *_: None), "ab"))
    assert (len(builds), has_stages_left(DEFAULT_NPM), cache.damage(VERSION)) == (1, False, None)
    assert not (release / "wasm/left-behind").exists() and not (release / "shipped").exists()
    (release / "wasm/builtin.core").write_text("cut short")
    with pytest.raises(FarmError, match="damaged"):
        open_toolchain(DEFAULT_NPM)


def test_a_damaged_source_is_not_built_and_is_no_fault_of_the_program(builds):
    (cache.cache_root() / VERSION / "shipped/a.mbt").write_text("changed")
    with closing(open_at_any_stage(DEFAULT_NPM, None)) as early:
        seen = check(early, "wasm-debug")
    assert (seen.status, "damaged" in seen.stderr, builds) == ("host-error", True, [])


@pytest.mark.usefixtures("builds")
def test_only_a_plain_hunt_starts_early_and_only_until_its_compiler_is_whole():
    campaign = Campaign(duration="5m")
    assert PLANNER.early_work(campaign, HUNT).plan.configurations == ("js-debug", "js-release")
    for other in (
        replace(HUNT, baseline="npm@0.1.202602253"),
        replace(HUNT, generation=Generation(generator="swarm")),
        replace(HUNT, plan=replace(HUNT.plan, configurations=("wasm-debug", "js-debug"))),
        replace(HUNT, plan=replace(HUNT.plan, toolchain="npm@9.9.9")),
    ):
        assert PLANNER.early_work(campaign, other) is None
    install_last_stage(DEFAULT_NPM, lambda *_: None)
    assert PLANNER.early_work(campaign, HUNT) is None


@pytest.mark.full
@pytest.mark.parametrize("version", PINS)
def test_the_shipped_js_library_defines_abort(version, tmp_path, monkeypatch):
    monkeypatch.setenv("FARM_CACHE_DIR", str(tmp_path))
    install_first_stage(f"npm@{version}", lambda *_: None)
    program = one_file('fn main {\n  println(1)\n  abort("stop")\n}\n')
    with closing(open_at_any_stage(f"npm@{version}", None)) as early:
        run = early.execute(program, "js-debug", Limits(120_000, 20_000), Strictness.SEARCH).run
    assert (run.stdout, run.succeeded, "not defined" in run.stderr) == ("1\n", False, False)
    assert has_stages_left(f"npm@{version}")
