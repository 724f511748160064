"""`linking`, on the real compiler."""

import pytest

from tests.releases import FEBRUARY, MAY
from tests.worker.targets.moonbit.generators.probe_sources import reduced, runner_of, searched, symptoms_on
from worker.targets.moonbit.generators.chains import PLAINEST, Chain, Step
from worker.targets.moonbit.generators.chains.recipes import Linkage, printing_program
from worker.targets.moonbit.generators.chains.screening import PRINTING, ProbeSearch
from worker.targets.moonbit.generators.chains.tables import Row
from worker.targets.moonbit.generators.linking import Linking
from worker.targets.moonbit.generators.linking.exporting import EXPORTABLE, ExportedFunction
from worker.targets.moonbit.generators.linking.foreign import CALLS, calls_of
from worker.targets.moonbit.identity.linkage import is_of_linkage
from worker.targets.moonbit.project.manifests import manifests
from worker.targets.moonbit.running.searching import SearchingCompiler

NULL_IN_A_GLOBAL = """#external
type Handle
extern "wasm" fn nothing() -> Handle = "(func (result externref) ref.null extern)"
let kept : Handle = nothing()
fn main {
  let all = [kept, nothing()]
  all.push(kept)
  println(all.length())
}
"""


@pytest.fixture(scope="module")
def runner(npm):
    return runner_of(npm, "wasm-gc-debug", "wasm-debug")


def search_on(runner, known=()):
    return ProbeSearch(SearchingCompiler(runner), known, is_of_linkage, lambda recipe: [printing_program(recipe)])


def test_an_option_is_kept_only_if_the_failure_needs_it(runner):
    wrong = Chain(PLAINEST.leaf, (Step("move", Row("wrong", ("ignore($e); $v",)), 0),), Linkage(has_js_strings=True))
    assert search_on(runner).among([wrong], "wasm-gc-debug", PRINTING).program.is_one_file

    export = ExportedFunction(EXPORTABLE[1], "delete", ("变量",))
    smallest, signature = reduced(Linking(), runner, search_on(runner).alone(export, "wasm-debug").program)
    assert '"exports": ["f:' in manifests(smallest)["moon.pkg"]
    assert signature.essence == ("exports", "non-ascii-name")
    plain = ExportedFunction(EXPORTABLE[0], "f", ())
    assert search_on(runner, [signature]).worth_trying([export, plain], "wasm-debug") == [plain]


def test_a_reduction_leaves_foreign_code_as_it_is(runner):
    original = Linkage(("wasm-gc", "wasm")).program(NULL_IN_A_GLOBAL, "3\n")
    smallest, signature = reduced(Linking(), runner, original)
    assert len(smallest.listing) < len(original.listing) - 40
    assert "#external" in smallest.listing and '"(func (result externref) ref.null extern)"' in smallest.listing
    assert (signature.kind, signature.configurations) == ("runtime-crash", ("wasm-gc-debug",))


@pytest.mark.full
@pytest.mark.parametrize("language", ["js", "wasm"])
def test_every_call_is_valid_and_right_but_for_the_known_bugs(npm, language):
    calls = [call for row in CALLS if row.cells[0] == language for call in calls_of(row)]
    calls = [each for each in calls if "\\" not in each.constant and "result funcref" not in each.row.cells[2]]
    rounds_twice = {"1.00000005960464478", "0x1.000001000000001p0", "9007199791611905"}
    calls = [each for each in calls if each.constant not in rounds_twice]
    alone = runner_of(npm, f"{language}-release")
    search = search_on(alone)
    assert search.among(calls, f"{language}-release", PRINTING) is None
    assert search.passed == calls


@pytest.mark.full
@pytest.mark.parametrize("release", [MAY, FEBRUARY])
def test_an_older_compiler_is_given_what_it_knows(toolchain_of, release):
    older = runner_of(toolchain_of(release), "wasm-gc-debug", "js-debug")
    made = searched(Linking(), older, 1)
    assert made.facts.tried > 0
    assert all(each.status != "rejected" for each in symptoms_on(older, made.programs[0]))
