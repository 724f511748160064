import json

import pytest

from broker.errors import FarmError
from worker.targets.moonbit.campaign import project
from worker.targets.moonbit.campaign.project import read_program
from worker.targets.moonbit.project import tests as declared
from worker.targets.moonbit.project.manifests import as_on_disk, manifests
from worker.targets.moonbit.project.packages import for_target


def module(root, files):
    for name, text in ({"moon.mod.json": '{"name": "me/app"}'} | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def test_both_forms_of_manifest_mean_the_same(tmp_path):
    shared = {"lib/moon.pkg": "", "lib/a.mbt": "", "app/b.mbt": "fn main {}"}
    old = {"app/moon.pkg.json": '{"is-main": true, "import": [{"path": "me/app/lib", "alias": "l"}]}'}
    new = {"app/moon.pkg": '\ufeffimport {\r\n  "me/app/lib" @l, // why\r\n}\r\noptions("is-main": true)'}
    assert read_program(module(tmp_path / "old", shared | old)) == read_program(module(tmp_path / "new", shared | new))


def test_a_package_brings_its_imports_without_their_tests(tmp_path):
    files = {
        "a/moon.pkg": 'import { "me/app/b" }',
        "a/a_test.mbt": "",
        **dict.fromkeys(("b/moon.pkg", "b/b.mbt", "b/b_test.mbt", "c/moon.pkg", "c/c.mbt"), ""),
    }
    assert set(read_program(module(tmp_path, files) / "a").files) == {"a/a_test.mbt", "b/b.mbt"}


def test_what_moon_has_built_is_not_read(tmp_path):
    files = dict.fromkeys(("moon.pkg", "a.mbt", "_build/moon.pkg", "_build/b.mbt", "target/moon.pkg"), "")
    assert list(read_program(module(tmp_path, files)).files) == ["a.mbt"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"moon.pkg.json": "{"}, "cannot read"),
        ({"moon.pkg.json": "[" * 100_000}, "cannot read"),
        ({"moon.pkg.json": '{"import": 7}'}, "cannot read"),
        ({"moon.pkg": "import " + "{" * 100_000}, "cannot read"),
        ({"moon.pkg": "", "moon.mod.json": "{}"}, "name"),
        ({"a/moon.pkg": 'import { "me/app/b" }', "b/moon.pkg": 'import { "me/app/a" }'}, "import each other"),
        ({"moon.pkg": 'import { "me/app/typo" }'}, "has no such package"),
        ({"moon.work": 'members = ["lost"]'}, "has no moon.mod"),
        ({}, "holds no package"),
    ],
)
def test_a_broken_module_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(FarmError, match=cause):
        read_program(module(tmp_path, files))


def test_a_module_over_the_limit_is_refused(tmp_path):
    files = dict.fromkeys(("a.mbt", "b.mbt"), " " * (project.MAX_PROJECT_BYTES // 2 + 1))
    with pytest.raises(FarmError, match="12 MiB"):
        read_program(module(tmp_path, files | {"moon.pkg": ""}))


CONDITIONAL = """\
// #cfg(false) import {}
import { "moonbitlang/core/math" *, "moonbitlang/core/queue" @q * }
#cfg(any(target = "js", target = "native"))
#cfg(not(target = "native")) // Both must hold.
import { "me/app/web" @host }
#cfg(not(target = "js")) import { "me/app/other" @host }
#cfg(target = "llvm")
import { "me/app/absent" }
pkgtype(kind: "foreign_library")
options("allow-experimental-packages": ["moonbitlang/core/async"])
"""


def test_each_target_gets_its_own_imports_and_all_is_written_back(tmp_path):
    hosts = dict.fromkeys(("web/moon.pkg", "web/a.mbt", "other/moon.pkg", "other/a.mbt", "app/a.mbt"), "")
    program = read_program(module(tmp_path / "read", hosts | {"app/moon.pkg": CONDITIONAL}) / "app")
    for target, host in (("js", "web"), ("native", "other"), ("wasm", "other")):
        own = for_target(program, target)
        assert [each.folder for each in own.packages] == [host, "app"]
        assert own.packages[-1].imports["host"] == f"me/app/{host}"
    app = program.packages[-1]
    assert app.opened == ("math", "q")
    assert app.options == {"allow-experimental-packages": ["moonbitlang/core/async"], "pkgtype": "foreign_library"}
    assert read_program(module(tmp_path / "written", program.files | manifests(program)) / "app") == program


@pytest.mark.parametrize(
    "header",
    [
        '---\nimport { "moonbitlang/core/queue" @q * }\npermission(fs: { "read": ["."] })\n----\n',
        '#!/usr/bin/env moonx\n\n---\r\nimport { "moonbitlang/core/queue" @q }\r\n---\r\n',
        '---\n---\nimport { "moonbitlang/core/queue" @q }\n',
        '#!/usr/bin/env moonx\nimport {\n  "moonbitlang/core/queue" @q *,\n}\n',
    ],
)
def test_a_scripts_header_gives_its_imports_and_moves_no_line(tmp_path, header):
    (script := tmp_path / "a.mbtx").write_bytes(f"{header}fn main {{}}\n".encode())
    program = read_program(script)
    assert program.packages[0].imports == {"q": "moonbitlang/core/queue"}
    assert program.files["main.mbt"].replace("\r", "") == "\n" * header.count("\n") + "fn main {}\n"


def test_a_member_of_a_workspace_takes_its_fellows_before_what_was_fetched(tmp_path):
    module(tmp_path / "app", {"moon.pkg": 'import { "me/lib" }', "a.mbt": ""})
    for folder, text in (("lib", "// the member"), ("app/.mooncakes/me/lib", "// fetched")):
        module(tmp_path / folder, {"moon.mod": 'name = "me/lib"', "moon.pkg": "", "b.mbt": text})
    (tmp_path / "moon.work").write_text('members = [\n  "./app",\n  "lib",\n]\n')
    assert read_program(tmp_path / "app").files[".mooncakes/me/lib/b.mbt"] == "// the member"


def names_of_tests(program):
    return [test.name for each in program.packages for test in declared.tests_of(program, each, "js-debug")]


def test_a_workspaces_folder_runs_every_member_and_is_written_back(tmp_path):
    files = {
        "moon.work": 'members = [".", "tools/cli", "../outside"]',
        "moon.pkg": 'import { "me/far" }',
        "a.mbt": 'test "root" {}',
        "tools/cli/moon.mod": 'name = "me/cli"',
        "tools/cli/moon.pkg": 'import { "me/app" }',
        "tools/cli/b.mbt": 'test "member" {}',
    }
    module(tmp_path / "outside", {"moon.mod": 'name = "me/far"', "moon.pkg": "", "c.mbt": "test {}"})
    program = read_program(module(tmp_path / "read", files))
    assert names_of_tests(program) == [".mooncakes/me/far/c.mbt: #0", 'a.mbt: "root"', 'tools/cli/b.mbt: "member"']
    assert read_program(module(tmp_path / "written", program.files | manifests(program))) == program


def test_a_dependency_by_path_brings_its_own_and_comes_before_what_was_fetched(tmp_path):
    def needing(name, other):
        manifest = json.dumps({"name": f"me/{name}", "deps": {f"me/{other}": {"path": f"../{other}"}}})
        module(tmp_path / name, {"moon.mod.json": manifest, "moon.pkg": f'import {{ "me/{other}" }}', "a.mbt": ""})

    needing("app", "near")
    needing("near", "far")
    with pytest.raises(FarmError, match="needs the module me/far") as refusal:
        read_program(tmp_path / "app")
    assert "../far" in refusal.value.cure
    for folder in ("far", "app/.mooncakes/me/far"):
        module(tmp_path / folder, {"moon.mod": 'name = "me/far"', "moon.pkg": "", "a.mbt": f"// {folder}"})
    assert read_program(tmp_path / "app").files[".mooncakes/me/far/a.mbt"] == "// far"


def test_a_missing_dependency_costs_only_what_needs_it_and_the_advice_works(tmp_path):
    files = {
        "moon.mod": 'name = "me/app"\nimport { "you/check@1.2.0" }',
        "a/moon.pkg": 'import { "you/check/gen" } for "test"',
        "a/a.mbt": 'test "inline" {}',
        "a/a_test.mbt": 'test "outer" {}',
        "b/moon.pkg": 'import { "you/check/gen" }',
        "c/moon.pkg": 'import { "me/app/b" }',
        "c/c.mbt": 'test "through b" {}',
    }
    program = read_program(module(tmp_path, files))
    assert names_of_tests(program) == ['a/a.mbt: "inline"']
    assert list(program.unrun) == ['a/a_test.mbt: "outer"', "me/app/b: its build", 'c/c.mbt: "through b"']
    assert all("you/check 1.2.0" in why and ".mooncakes/you/check" in why for why in program.unrun.values())
    module(tmp_path / ".mooncakes/you/check", {"moon.mod": 'name = "you/check"', "gen/moon.pkg": ""})
    assert len(names_of_tests(whole := read_program(tmp_path))) == 3 and not whole.unrun


def test_a_document_runs_alone_in_its_package_or_in_none(tmp_path):
    document = '# Notes\n```mbt check\ntest "shown" {}\n```\n'
    files = {"moon.pkg": "", "a.mbt": "test {}\nfn f() -> Unit {}\n", "a.mbt.md": document, "b.mbt.md": document}
    inside = read_program(module(tmp_path / "app", files) / "a.mbt.md")
    assert "fn f" in inside.files["a.mbt"]
    header = "---\nmoonbit:\n  import:\n    - path: moonbitlang/core/queue\n      alias: q\n  backend: js\n---\n"
    (tmp_path / "a.mbt.md").write_text(header + document)
    alone = read_program(tmp_path / "a.mbt.md")
    assert (names_of_tests(inside), names_of_tests(alone)) == (['a.mbt.md:3 ("shown")'], ['a.mbt.md:10 ("shown")'])
    assert (alone.packages[0].imports, alone.packages[0].targets) == ({"q": "moonbitlang/core/queue"}, ("js",))


def test_moon_is_given_the_source_folder(tmp_path):
    files = {"moon.mod": 'name = "me/app"\noptions(source: "src")', "src/a/moon.pkg": "", "src/a/a.mbt": ""}
    program = read_program(module(tmp_path / "read", files))
    described, sources = as_on_disk(program, "pkgtype")
    assert list(sources) == ["src/a/a.mbt"]
    assert read_program(module(tmp_path / "written", described | sources)) == program
