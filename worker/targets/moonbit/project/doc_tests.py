"""Tests in documentation are moved into black-box test files as a project is read, and keep their lines.

So the toolchains, the reducer and the saved cases know only one kind of test. A new file's name tells its origin.
"""

import re

from worker.targets.moonbit.syntax.documentation import code_in_markdown, split_doc_tests

MARKDOWN = ".mbt.md"
_OF_COMMENTS, _OF_MARKDOWN = "__doc_test.mbt", "__md_test.mbt"
_ENDINGS = re.compile(f"{re.escape(_OF_COMMENTS)}|{re.escape(_OF_MARKDOWN)}")


def with_doc_tests_apart(name: str, text: str) -> dict[str, str]:
    """Return the files that stand for one `.mbt` or `.mbt.md` file, by their names."""
    if name.endswith(MARKDOWN):
        code = code_in_markdown(text)
        return {name.removesuffix(MARKDOWN) + _OF_MARKDOWN: code} if code else {}
    source, code = split_doc_tests(text)
    return {name: source} | ({name.removesuffix(".mbt") + _OF_COMMENTS: code} if code else {})


def holds_doc_tests(name: str) -> bool:
    return name.endswith((_OF_COMMENTS, _OF_MARKDOWN))


def as_written(text: str) -> str:
    """Return a path, or a message, with each file of doc tests under the name of the file that it came from."""
    return _ENDINGS.sub(lambda found: MARKDOWN if found[0] == _OF_MARKDOWN else ".mbt", text)
