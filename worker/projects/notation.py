"""Read `moon.mod`, `moon.pkg` and a script's imports into the shape of their JSON forms. Raises ValueError."""

import json
from typing import Any

from worker.syntax import Group
from worker.syntax.statements import Run, parse, parts, statements, word, words

_IMPORT_KEYS = {'"test"': "test-import", '"wbtest"': "wbtest-import"}
_JSON_KEYS = {"supported_targets": "supported-targets", "warnings": "warn-list"}


def read_notation(text: str) -> dict[str, Any]:
    manifest: dict[str, Any] = {}
    for run in statements(parse(text)):
        head, last = word(run[0]), run[-1]
        try:
            if head == "import":
                key = next((_IMPORT_KEYS[each] for each in words(run) if each in _IMPORT_KEYS), "import")
                listed = next(item for item in run if isinstance(item, Group))
                manifest.setdefault(key, []).extend(_import(part) for part in parts(listed.items))
            elif words(run[1:2]) == ["="]:
                manifest[_JSON_KEYS.get(head, head)] = _value(run[2:])
            elif isinstance(last, Group) and words(run[1:]) == ["()"]:
                manifest |= _fields(last) if head == "options" else {head: _fields(last)}
            else:
                raise ValueError(head)
        except (ValueError, IndexError, StopIteration, RecursionError):
            line = text.count("\n", 0, run[0].start) + 1
            raise ValueError(f"line {line} is not an import, a setting or a list of options") from None
    return manifest


def _import(run: Run) -> dict[str, str]:
    path = {"path": str(json.loads(word(run[0])))}
    return path | {"alias": word(run[-1])[1:]} if word(run[-1]).startswith("@") else path


def _fields(group: Group) -> dict[str, Any]:
    return {word(part[0]).strip('"'): _value(part[2:]) for part in parts(group.items)}


def _value(run: Run) -> object:
    if isinstance(first := run[0], Group):
        return _fields(first) if word(first) == "{}" else [_value(part) for part in parts(first.items)]
    return json.loads("".join(words(run)))


def split_script(text: str) -> tuple[str, str]:
    """Its imports, and its code with every line where it was."""
    imports = [run for run in statements(parse(text)) if word(run[0]) == "import"]
    end = imports[-1][-1].end if imports else 0
    return text[:end], "\n" * text.count("\n", 0, end) + text[end:]
