"""Cut a few tests, and the code that they reach, out of real source, as one program that prints what they check.

An excerpt need not do what its source did, since it is only compared with its own rewrites. But it must be defined
alike wherever it runs, and must stay so as it is reduced. So whatever could make it otherwise is left out.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

from broker.model.programs import one_file
from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.corpus import documented_examples
from worker.targets.moonbit.generators.rewrite.marks import PREFIX
from worker.targets.moonbit.reduce.hazards import GLOBAL_EFFECT, hazards_in
from worker.targets.moonbit.syntax import Bracketed, tokenize
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.reach import reached
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced
from worker.targets.moonbit.syntax.statements import levels, parse, parts, source_of, word, words

PURE_PACKAGES = frozenset((
    "array", "bigint", "bool", "buffer", "builtin", "byte", "bytes", "char", "cmp", "debug", "deque", "diff", "double",
    "encoding/ascii", "encoding/base64", "encoding/hex", "encoding/utf16", "encoding/utf8", "float", "immut/array",
    "immut/priority_queue", "immut/sorted_map", "immut/sorted_set", "immut/vector", "int", "int16", "int64", "json",
    "lazy", "lazy_list", "lexbuf", "list", "option", "priority_queue", "queue", "range", "ref", "result", "set",
    "sorted_map", "sorted_set", "strconv", "string", "tuple", "uint", "uint16", "uint64", "unit",
))  # fmt: skip
"""The packages of the library that reach nothing outside a program, and whose answers no backend may choose."""

LEFT_OPEN = re.compile(
    r"(?i:unsafe|unchecked|uninit|hash|capacity\()|\b(?:physical_equal|SourceLoc|ArgsLoc|pow|nan|not_a_number)\b"
    r"""|#(?:cfg|intrinsic|callsite|external|builtin)|-0(?:\.0*)?\b(?!\.)"""
)
_INTRINSIC = re.compile(
    r'fn\w+\(\w+:async\(\)->Unitnoraise\)(?:->Unit)?="%async\.run"'
    r'|asyncfn\[T\]\w+\(\w+:\(\(T\)->Unit,\(Error\)->Unit\)->Unit\)->T="%async\.suspend"'
)
_SAFE_SPELLINGS = {
    "unsafe_get": "at", "unsafe_set": "set", "unsafe_to_char": "to_char().unwrap", "physical_equal": "is_one_object",
}  # fmt: skip
_IS_ONE_OBJECT = "fn[T] is_one_object(_ : T, _ : T) -> Bool { false }"
_NEEDLESS_ATTRIBUTE = re.compile(r"^ *#(?:deprecated|doc|internal|coverage|warnings|intrinsic)\b.*\n", re.MULTILINE)
_PRINTED = {
    "inspect": "println({0})", "debug_inspect": "debug({0})",
    "json_inspect": "println(ToJson::to_json({0}).stringify())",
    "assert_true": "println({0})", "assert_false": "println({0})",
    "assert_eq": "println(({0}) == ({1}))", "assert_not_eq": "println(({0}) == ({1}))",
}  # fmt: skip
_LONG_LOOP = re.compile(r"<=? ?\d[\d_]{2,}")
_MOST_TESTS = 8


def examples_in(file: str) -> str:
    """Return the code of the examples in a file's documentation."""
    return "\n".join(documented_examples(file))


@lru_cache(maxsize=128)
def usable(file: str, own_alias: str = "") -> tuple[Declaration, ...]:
    """Return the declarations that an excerpt may have, ready for it. Names of `own_alias` lose their prefix."""
    text = _NEEDLESS_ATTRIBUTE.sub("", _with_checks_printed(replaced(file, _plainer_tokens(file))))
    text = re.sub(r"\n\s*\n", "\n", text.replace(f"@{own_alias}.", ""))
    return tuple(each for each in declarations(text) if _is_defined_alike(each) and PREFIX not in each.text)


def is_defined_alike(text: str) -> bool:
    """Return whether the language leaves nothing in a program open that a rewrite or a backend could change."""
    return all(map(_is_defined_alike, declarations(text))) and GLOBAL_EFFECT not in hazards_in(text)


def _is_defined_alike(declaration: Declaration) -> bool:
    packages = {name[1:] for name in declaration.mentions if name.startswith("@")}
    is_left_open = declaration.is_foreign or declaration.name == "init" or LEFT_OPEN.search(declaration.text)
    misuses_an_intrinsic = '"%' in declaration.text and not _INTRINSIC.fullmatch(re.sub(r"\s", "", declaration.text))
    return packages <= PURE_PACKAGES and not (is_left_open or misuses_an_intrinsic)


def may_differ(printed: str) -> bool:
    """Return whether an output names a place in the source or a package, which a rewrite may rightly change."""
    return ".mbt:" in printed or one_file("").module in printed


def is_runnable(declaration: Declaration) -> bool:
    """Return whether it is a plain `main`, or a plain test that should end soon."""
    if declaration.kind != "test":
        return declaration.heading == "fn main" and not declaration.modifiers
    has_extras = declaration.attributes or declaration.modifiers or declaration.has_parameters
    return not (has_extras or (declaration.name or "").startswith('"panic') or _LONG_LOOP.search(declaration.text))


def excerpt(entries: Sequence[Declaration], others: Sequence[Declaration], most_bytes: int, dice: Dice) -> str | None:
    """Return a program of one `main` or a few tests among the entries, with what they use of the other declarations."""
    others = [*(each for each in others if each.kind != "test" and not each.is_main), *declarations(_IS_ONE_OBJECT)]
    chosen: list[Declaration] = []
    text = None
    for entry in dice.some(entries, _MOST_TESTS):
        if entry.is_main and chosen:
            continue
        every = [*chosen, entry, *others]
        used = [every[at] for at in sorted(reached(every, range(len(chosen) + 1)))]
        if sum(len(each.text) for each in used) <= most_bytes:
            chosen, text = [*chosen, entry], as_one_program(used)
            if entry.is_main:
                break
    return text


def as_one_program(every: Sequence[Declaration]) -> str:
    """Return the declarations as a text in which `main` runs each test."""
    tests = {f"test_{at}": each for at, each in enumerate(every) if each.kind == "test"}
    texts = [each.text for each in every if each.kind != "test"]
    texts += [f"fn {name}() -> Unit raise {test.text[test.body_start :]}" for name, test in tests.items()]
    calls = "".join(f'  {name}() catch {{ _ => println("raised") }}\n' for name in tests)
    return "".join(f"{each}\n" for each in texts) + (f"fn main {{\n{calls}}}\n" if tests else "")


def _plainer_tokens(text: str) -> Iterator[Replacement]:
    """Drop the comments, and `pub` from functions, since a method of another package's type cannot be public."""
    tokens = list(tokenize(text))
    for token, following in zip_longest(tokens, tokens[1:]):
        is_pub = token.text == "pub" and following and following.text in ("fn", "impl", "let", "const")
        if token.kind == "comment" or is_pub:
            yield Replacement(token.start, following.start if following else token.end, "")
        elif token.kind == "name" and token.text in _SAFE_SPELLINGS:
            yield Replacement(token.start, token.end, _SAFE_SPELLINGS[token.text])


def _with_checks_printed(text: str) -> str:
    edits = []
    for items in levels(parse(text)):
        for at, item in enumerate(items):
            printed = _PRINTED.get(word(items[at - 1])) if at and word(item) == "()" else None
            if printed and isinstance(item, Bracketed) and "fn" not in words(items[max(at - 3, 0) : at]):
                given = [source_of(text, part) for part in parts(item.items)]
                first = items[at - 3 if at > 2 and word(items[at - 2]) == "." else at - 1]
                if len(given) >= printed.count("{"):
                    edits.append(Replacement(first.start, item.end, printed.format(*given)))
    return replaced(text, edits)
