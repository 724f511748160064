"""What makes the warm compiler fast and small, on the real compiler's script."""

import json
import subprocess
from contextlib import closing

import pytest

from broker.model.programs import one_file
from tests.releases import FEBRUARY, MAY
from worker.targets.moonbit.toolchains import DEFAULT_NPM
from worker.targets.moonbit.toolchains.npm.building import build
from worker.targets.moonbit.toolchains.npm.cache import prepare
from worker.targets.moonbit.toolchains.npm.compiler_process import (
    COMPILER_SCRIPT,
    NODE_SCRIPTS,
    BuildProgram,
    CompilerProcess,
)
from worker.targets.moonbit.toolchains.npm.entries import entries_of
from worker.targets.moonbit.toolchains.readiness import find_node


def folder_of(release):
    return prepare(release.removeprefix("npm@"), find_node(), lambda *_: None).folder


def evaluated(module, expression, argument):
    code = f"const it = require(process.argv[1]), given = process.argv[2]; JSON.stringify({expression})"
    command = [find_node().path, "-p", code, str(NODE_SCRIPTS / module), str(argument)]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)


@pytest.mark.parametrize(
    "release", [DEFAULT_NPM, *(pytest.param(each, marks=pytest.mark.full) for each in (MAY, FEBRUARY))]
)
def test_each_pinned_release_takes_every_faster_primitive(release):
    patched = "it.withFasterRuntime(fs.readFileSync(given, 'utf8'))"
    marks = json.dumps(["=emptyBlock(", ",internedString(", "\\xff]/.test("])
    expression = f"(script => {marks}.map(mark => script.includes(mark)))({patched})"
    assert evaluated("primitives.cjs", expression, folder_of(release) / COMPILER_SCRIPT) == [True, True, False]


def test_a_script_with_another_runtime_is_left_as_it_is():
    assert evaluated("primitives.cjs", "it.withFasterRuntime(given)", "var a=[b];") == "var a=[b];"


def test_pruning_keeps_what_is_named_and_what_the_linker_could_name():
    def function(name, *body):
        return [2, [0, [0, name], [0, *body]]]

    helper, namesake, table = [0, "p", "helper"], [0, "q", "helper"], [0, "p", "table"]
    shown, unshown = [3, [0, "p", "Show"], [0, "p", "A"], "output"], [3, [0, "p", "Show"], [0, "p", "B"], "output"]
    items = {
        "called": function([0, "p", "called"], helper, [0, "p", "A"], "q"),
        "helper": function(helper, table),
        "namesake": function(namesake),
        "table": [1, [0, table]],
        "unused table": [1, [0, [0, "p", "unused"]]],
        "shown": function(shown),
        "unshown": function(unshown),
        "inserted": function([0, "p", "inserted"]),
        "foreign": [3, [0, [0, "p", "foreign"]]],
    }
    listed = 0
    for item in reversed(items.values()):
        listed = [0, item, listed]
    package = [0, listed, 0, [0, "Show", "output"], 0, "p"]
    expression = "new it.Pruner([JSON.parse(given)], ['inserted']).packagesFor([0, [0, 'p', 'called']])[0][1]"
    listed, kept = evaluated("pruning.cjs", expression, json.dumps(package)), []
    while listed:
        _, item, listed = listed
        kept.append(item)
    assert [name for name, item in items.items() if item not in kept] == ["namesake", "unused table", "unshown"]


def test_a_compiler_that_has_made_room_builds_the_same_bytes():
    (entry,) = entries_of(one_file("fn main { println(7) }"), "js-debug")
    request = BuildProgram.of(entry.units, "js-debug", "pruned")
    with closing(CompilerProcess(find_node(), folder_of(DEFAULT_NPM))) as compiler:
        before = build(compiler, request, 120_000).artifact
        compiler.make_room()
        assert build(compiler, request, 120_000).artifact == before != b""
