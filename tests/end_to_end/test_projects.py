"""What people bring, on the real compiler."""

import shutil

import pytest

from tests.end_to_end.driver import CASES, flags

USERS = CASES / "users"


def on(*configurations):
    return flags(
        "execution.toolchain=npm",
        f"execution.configurations={list(configurations)}",
        "execution.build_timeout_ms=300000",
        "execution.run_timeout_ms=30000",
    )


JS = on("js-debug", "js-release")
MIXED = on("js-debug", "wasm-gc-debug")


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
def test_a_test_that_fails_everywhere_is_neither_consistent_nor_a_finding(farm):
    ran = farm("replay", USERS / "failing-test-and-main.mbt", "--json", *MIXED)
    assert (ran.status, ran.json["verdict"], ran.json["finding"]) == (3, "incomplete", None)
    assert [(test["name"], test["outcome"]) for test in ran.json["tests"]] == [('main.mbt: "rounding"', "failed")] * 2


@pytest.mark.full
def test_it_is_a_finding_once_the_user_says_that_it_should_pass(farm):
    ran = farm("replay", USERS / "failing-test-and-main.mbt", "--should-pass", *JS)
    assert ran.status == 2, ran
    assert '"rounding"' in ran.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["link-crash-in-test-with-main.mbt", "two-packages"])
def test_a_crash_in_a_test_or_across_packages_is_found(farm, name):
    assert farm("replay", USERS / name, "--json", *JS).json["finding"] == "compiler-crash"


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "script-with-imports.mbtx",
        pytest.param("library-alias", marks=pytest.mark.full),
        pytest.param("clock-default-argument.mbt", marks=pytest.mark.full),
    ],
)
def test_a_program_that_needs_imports_runs(farm, name):
    ran = farm("replay", USERS / name, "--json", *MIXED)
    assert {result["stdout"] for result in ran.json["results"]} == {(USERS / name).with_suffix(".out").read_text()}


@pytest.mark.parametrize("name", ["js-only-extern.mbt", pytest.param("deep-recursion.mbt", marks=pytest.mark.full)])
def test_a_rightful_refusal_or_a_small_stack_is_no_finding(farm, name):
    ran = farm("replay", USERS / name, "--json", *MIXED)
    assert (ran.json["verdict"], ran.json["finding"]) == ("incomplete", None)
    assert "farm doctor" not in ran.stderr


@pytest.mark.full
def test_a_fault_that_all_backends_share_shrinks_with_its_expectation(farm):
    program = USERS / "acosh-out-of-range.mbt"
    ran = farm("reduce", program, "--expect", program.with_suffix(".out"), *JS)
    assert ran.status == 0, ran.stderr
    assert "534" in ran.stdout
    assert "0.5" not in ran.stdout


@pytest.mark.full
def test_unreachable_functions_that_call_each_other_go_at_once(farm):
    ran = farm("reduce", USERS / "dead-mutual-recursion.mbt", *JS)
    assert ran.status == 0, ran.stderr
    assert ran.stdout.count("///|") == ran.stdout.count("fn main") == 1


@pytest.mark.slow
def test_a_module_becomes_one_file_and_the_finding_that_its_bug_already_has(farm):
    project = shutil.copytree(USERS / "two-packages", farm.home / "my café")
    before = snapshot(project)
    ran = farm("reduce", project, "--output", "small", "--db", "bugs.db", *JS)
    assert ran.status == 0, ran.stderr
    assert snapshot(project) == before
    assert [path.read_text() for path in (farm.home / "small").rglob("*.mbt")] == [ran.stdout]
    assert ran.stdout.strip() in (farm.home / "small/report.md").read_text()
    assert farm("findings", "add", CASES / "guarded-wildcard.mbt", "--db", "bugs.db", *JS).status == 0
    assert len(farm("findings", "list", "--db", "bugs.db", "--json").json) == 1


def write_module(farm, files):
    for name, text in ({"moon.mod": 'name = "me/app"\n'} | files).items():
        (farm.home / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        farm.write(f"app/{name}", text)
    return farm.home / "app"


@pytest.mark.slow
def test_each_kind_of_test_runs_where_its_file_is_built(farm):
    module = write_module(
        farm,
        {
            "lib/moon.pkg.json": '{"import": ["you/twice"], "targets": {"js_test.mbt": ["js"]}}',
            "lib/lib.mbt": 'fn two() -> Int { 2 }\npub fn four() -> Int { @twice.of(two()) }\ntest "inline" {}\n',
            "lib/lib_wbtest.mbt": 'test "white" { assert_eq(two(), 2) }\ntest "panic" { panic() }\n',
            "lib/lib_test.mbt": '\ufefftest "black" {\r\n  inspect(@lib.four(), content="4")\r\n}',
            "lib/js_test.mbt": 'test "js" {}\n',
            ".mooncakes/you/twice/moon.mod.json": '{"name": "you/twice"}',
            ".mooncakes/you/twice/moon.pkg": "",
            ".mooncakes/you/twice/of.mbt": 'pub fn of(n : Int) -> Int { n * 2 }\ntest "theirs" { panic() }\n',
        },
    )
    ran = farm("replay", module, "--json", *MIXED)
    assert (ran.status, ran.json["verdict"]) == (0, "consistent")
    passed = [(test["name"].split('"')[1], test["configuration"]) for test in ran.json["tests"]]
    everywhere = [
        (name, each) for name in ("inline", "white", "panic", "black") for each in ("js-debug", "wasm-gc-debug")
    ]
    assert sorted(passed) == sorted([*everywhere, ("js", "js-debug")])


@pytest.mark.full
def test_a_test_on_which_backends_disagree_is_named_and_becomes_a_main(farm):
    tests = 'test "fine" { assert_eq(1, 1) }\ntest "halves" { assert_eq((8388609.0 : Float).round(), 8388609) }\n'
    ran = farm("reduce", write_module(farm, {"moon.pkg": "", "round_test.mbt": tests}), *MIXED)
    assert ran.status == 0, ran.stderr
    assert 'round_test.mbt: "halves"' in ran.stderr
    assert "fn main" in ran.stdout
    assert ".round()" in ran.stdout


@pytest.mark.slow
def test_a_mistake_in_the_program_is_shown_with_its_place(farm):
    ran = farm("replay", write_module(farm, {"lib/moon.pkg": "", "lib/a.mbt": "\nfn f() -> Int { absent }\n"}), *JS)
    assert ran.status == 3
    assert "a.mbt:2:" in ran.stdout
    assert "absent" in ran.stdout


def test_a_missing_dependency_is_named(farm):
    module = write_module(farm, {"moon.pkg": 'import {\n  "you/absent",\n}\n', "a.mbt": ""})
    farm("replay", module, *JS).assert_refused("you/absent", ".mooncakes")


@pytest.mark.full
def test_an_invalid_artifact_that_only_a_test_has_is_reduced(farm):
    source = "test {\n  println(7)\n  let all : Array[UInt16] = [1, 2]\n  all.set(1, 9)\n}\n"
    ran = farm("reduce", farm.write("bug.mbt", source), *MIXED)
    assert ran.status == 0, ran.stderr
    assert "println" not in ran.stdout


def on_may(*configurations):
    return [*on(*configurations), *flags("execution.toolchain=npm@0.1.202602255")]


@pytest.mark.full
@pytest.mark.parametrize(("name", "test"), [("doc-test", "reader.mbt:3 (#0)"), ("notes.mbt.md", "notes.mbt.md:4 (#0)")])
def test_a_doc_test_that_fails_is_never_consistent(farm, name, test):
    ran = farm("replay", USERS / name, "--json", *on_may("js-debug", "js-release"))
    assert (ran.status, ran.json["verdict"]) == (3, "incomplete"), ran
    assert {each["name"] for each in ran.json["tests"] if each["outcome"] == "failed"} == {test}


@pytest.mark.full
def test_a_doc_test_is_reduced_like_any_other(farm):
    ran = farm("reduce", USERS / "doc-test", "--should-pass", "--jobs", "1", *on_may("js-debug", "js-release"))
    assert "confirmed" in ran.stdout + ran.stderr, ran
    assert "-0" in ran.stdout and "ordinary" not in ran.stdout


@pytest.mark.full
@pytest.mark.parametrize("name", ["workspace", "workspace/tool", "bytes-length-28-bits"])
def test_a_workspace_or_a_large_allocation_shows_its_bug(farm, name):
    expected = USERS / f"{name.partition('/')[0]}.out"
    ran = farm("replay", USERS / name, "--expect", expected, "--json", *on_may("wasm-debug", "wasm-release"))
    assert (ran.status, ran.json["finding"]) == (2, "wrong-output"), ran
