"""The link options that the `npm` toolchain takes, on the real compiler."""

from contextlib import closing

import pytest

from broker.model.programs import Package, Program
from tests.releases import MAY
from worker.targets.moonbit.toolchains import open_toolchain
from worker.targets.moonbit.toolchains.npm.compiler_process import LinkOptions, PackageSource
from worker.targets.moonbit.toolchains.npm.exports import missing_export
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness

LIMITS = Limits(build_timeout_ms=120_000, run_timeout_ms=20_000)
JS_STRINGS = {"wasm-gc": {"use-js-builtin-string": True}}
PUBLIC = 'pub fn f(x : Int) -> Int { x }\nfn main { println("a") }\n'
# This is valid wasm only if a `String` is an `externref`.
NEEDS_JS_STRINGS = """
extern "wasm" fn is_null(s : String) -> Bool = "(func (param externref) (result i32) local.get 0 ref.is_null)"
fn main {
  let s = "é\\u{0}\\{[12][0]}" + ['😀'][0].to_string()
  println([s.length(), s[2].to_int()].map(n => n.to_string()).join(" "))
  println(s == "é\\u{0}12😀" && s != "é\\u{0}13😀" && !is_null(s))
  println(s)
}
"""


def executed(toolchain, text, link, configuration):
    program = Program(files={"main.mbt": text}, packages=(Package(is_main=True, options={"link": link}),))
    return toolchain.execute(program, configuration, LIMITS, Strictness.SEARCH)


def test_a_program_is_linked_with_javascripts_strings_only_if_its_manifest_says_so(npm):
    assert executed(npm, NEEDS_JS_STRINGS, JS_STRINGS, "wasm-gc-debug").run.stdout == "6 49\ntrue\né\x0012😀\n"
    assert executed(npm, NEEDS_JS_STRINGS, {}, "wasm-gc-debug").diagnosis.kind == "invalid-artifact"


@pytest.mark.full
def test_a_release_that_lacks_javascripts_strings_says_so():
    with closing(open_toolchain(MAY)) as may:
        done = executed(may, PUBLIC, JS_STRINGS, "wasm-gc-debug")
    assert done.run.stdout == "a\n"
    assert "use-js-builtin-string" in done.skipped[0]


@pytest.mark.parametrize("target", ["js", "wasm-gc"])
def test_an_artifact_must_have_each_exported_name(npm, target):
    assert executed(npm, PUBLIC, {target: {"exports": ["f:g"]}}, f"{target}-debug").run.stdout == "a\n"
    # This compiler keeps only the last name of a function.
    twice = executed(npm, PUBLIC, {target: {"exports": ["f:g", "f:h"]}}, f"{target}-debug")
    assert (twice.diagnosis.kind, "exports" in twice.diagnosis.message) == ("invalid-artifact", True)


@pytest.mark.parametrize("link", [True, {"js": 1}, {"js": {"exports": "f", "format": "cjs"}}])
def test_other_link_options_change_nothing(npm, link):
    assert executed(npm, PUBLIC, link, "js-debug").run.stdout == "a\n"


@pytest.mark.parametrize(
    ("text", "is_promised"),
    [
        ("pub fn f() -> Unit { () }", True),
        ("fn f() -> Unit { () }", False),
        ("pub fn g() -> Unit { () }", False),
        ("pub fn[T] f(x : T) -> T { x }", False),
        ("pub fn S::f() -> Unit { () }", False),
        ("pub fn f(self : S) -> Unit { () }", False),
        ('#cfg(target="wasm")\npub fn f() -> Unit { () }', False),
    ],
)
def test_only_an_export_that_the_language_promises_can_be_missing(text, is_promised):
    package = PackageSource("a/b", [("main.mbt", text)], {}, True, LinkOptions(exports=("f",)))
    assert (missing_export(package, b"const f = 1;\n") is not None) == is_promised
