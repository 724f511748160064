import pytest

from broker.errors import FarmError
from farm.kinds.moonbit import project
from farm.kinds.moonbit.project import read_program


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
