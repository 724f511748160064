import pytest

from worker.targets.moonbit.syntax.documentation import code_in_markdown, split_doc_tests


@pytest.mark.parametrize(
    ("fence", "code"),
    [
        ("mbt check", "\nbody\n"),
        ("moonbit  check more", "\nbody\n"),
        ("mbt test", "test {\nbody\n}\n"),
        ("moonbit test(async)", "async test {\nbody\n}\n"),
        *((other, "") for other in ("mbt", "moonbit", "mbt nocheck", "mbt checked", "rust check", "")),
    ],
)
def test_a_fences_words_say_what_it_holds(fence, code):
    assert code_in_markdown(f"```{fence}\nbody\n```") == code


def test_code_keeps_its_line_and_column_in_a_list_or_a_quotation():
    text = "---\n```mbt check\n---\n- one\n\n  ```mbt check\n  a\n  ```\n> ~~~mbt check\n> b\n> ~~~\n"
    assert code_in_markdown(text) == "\n" * 6 + "  a\n\n\n  b\n"


def test_a_fence_that_is_only_shown_is_no_test():
    assert not code_in_markdown("````md\n```mbt check\na\n```\n````\n\n<!--\n```mbt check\nb\n```\n-->\n")


def test_a_doc_test_keeps_its_place_and_leaves_the_source_once():
    source = "///|\n/// ```mbt check\n/// test {\n/// }\n/// ```\nfn f() -> Unit {}\n"
    rest, code = split_doc_tests(source)
    assert (rest, code) == (source.replace("check", "nocheck"), "\n\n    test {\n    }\n")
    assert split_doc_tests(rest) == (rest, "")


def test_a_field_has_doc_tests_and_a_functions_body_has_none():
    comment = "  /// ```mbt test\n  /// ()\n  /// ```\n"
    assert split_doc_tests(f"struct S {{\n{comment}  x : Int\n}}\n")[1] == "\ntest {\n      ()\n}\n"
    assert not split_doc_tests(f"fn f() -> Unit {{\n{comment}  ()\n}}\n")[1]


@pytest.mark.parametrize(
    ("before", "between", "is_test"),
    [("", "// note\n", True), ("", "\n", False), ("", "///|\n", False), ("#deprecated\n", "", False)],
)
def test_only_the_comment_just_before_a_declaration_has_tests(before, between, is_test):
    source = f"{before}/// ```mbt test\n/// ()\n/// ```\n{between}fn f() -> Unit {{}}\n"
    assert bool(split_doc_tests(source)[1]) == is_test


def test_a_doc_test_is_for_the_targets_of_its_declaration():
    source = '/// ```mbt check\n/// test {}\n/// ```\n#cfg(target="js")\nfn f() -> Unit {}\n'
    assert split_doc_tests(source)[1] == '#cfg(target="js")\n    test {}\n'
