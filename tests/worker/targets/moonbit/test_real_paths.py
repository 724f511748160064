from worker.targets.moonbit.campaign.project import read_program, real_paths

DOCUMENT = "# Use\n\n```mbt check\ntest { println(1) }\n```\n"
FILES = {
    "app/moon.mod.json": '{"name": "me/app", "source": "src", "deps": {"you/lib": {"path": "../lib"}}}',
    "app/src/inner/moon.pkg.json": '{"import": ["you/lib"]}',
    "app/src/inner/a.mbt": "",
    "app/src/inner/README.mbt.md": DOCUMENT,
    "lib/moon.mod.json": '{"name": "you/lib"}',
    "lib/moon.pkg.json": "{}",
    "lib/b.mbt": "",
    "lone.mbt": "test {}",
}


def test_each_file_of_a_program_is_traced_to_the_file_that_was_read(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def read_from(path):
        found = real_paths(tmp_path / path, read_program(tmp_path / path).files).values()
        return {each.resolve().relative_to(tmp_path.resolve()).as_posix() for each in found}

    assert read_from("app") == {"app/src/inner/a.mbt", "app/src/inner/README.mbt.md", "lib/b.mbt"}
    assert read_from("lone.mbt") == {"lone.mbt"}
