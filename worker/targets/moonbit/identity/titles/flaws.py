"""Notice the common ways in which a program is ill formed. The compiler has crashed before it could say so."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile

from worker.targets.moonbit.identity.titles.outline import Outline, Site
from worker.targets.moonbit.syntax import Bracketed
from worker.targets.moonbit.syntax.declarations import Declaration
from worker.targets.moonbit.syntax.statements import (
    OPERATORS,
    first_group,
    groups,
    parse,
    parts,
    statements,
    word,
    words,
)

_NEEDS_A_BLOCK = ("for", "while", "if", "match", "lexmatch", "loop")
_NOT_A_TRAIT = re.compile(r"[:>(\[,] ?(&(?:U?Int(?:16|64)?|Double|Float|Bool|Char|Byte|Bytes|String|Unit))\b")


def flaws(outline: Outline) -> Iterator[str]:
    yield from _repetitions(outline)
    for implementation in outline.of_kind("impl"):
        yield from _flaws_of_impl(implementation, outline)
    for struct in outline.of_kind("struct"):
        if struct.name and re.search(rf"[:(,] ?{struct.name}\s*[;,)}}\n]", struct.text):
            is_matched = outline.has(r"\b(match|is)\b")
            yield "matching on " * is_matched + "a struct that has a field of its own type"
    if found := _NOT_A_TRAIT.search(outline.text):
        is_foreign = any(each.is_foreign and found[1] in each.text for each in outline.declarations)
        yield f"`{found[1]}`, which names no trait," + " in a foreign function's signature" * is_foreign
    if outline.has(r"(:|\bfor) ->"):
        yield "a function type with nothing before its `->`"
    if outline.has(r"\w\? : [^=\n]+ = _[,)]"):
        yield "`_` as the default value of a parameter"
    if outline.has(r"\[(\w+)\].*\bFuncRef\[\1\]"):
        yield "a `FuncRef` of a type parameter, in place of a function type,"
    for site in outline.sites:
        if site.first_word == "for" and _loops_over_a_pattern_without_a_body(site):
            yield "a `for` loop that has a pattern in place of its variable, and no body,"
        elif site.first_word in _NEEDS_A_BLOCK and "{}" not in site.node.words and site.node.kind != "atom":
            yield f"an unfinished `{site.first_word}`"
        elif site.node.role == "statement" and site.node.words[-1] in (*OPERATORS, "~", "|>"):
            yield "an operator with no right operand"


def _loops_over_a_pattern_without_a_body(loop: Site) -> bool:
    spelled = loop.node.words[1:]
    variables = list(takewhile(lambda each: each not in ("in", "=", ";"), spelled))
    has_a_body = "{}" in (spelled[len(variables) :] or spelled)
    return not has_a_body and not all(re.fullmatch(r",|[a-z_]\w*", each) for each in variables)


def _repetitions(outline: Outline) -> Iterator[str]:
    if not outline.has("#cfg") and (twice := _repeated(re.findall(r"\b(?:struct|enum|trait) \w+", outline.text))):
        kind, name = twice.split()
        is_local = outline.type_named(name) is None and kind != "trait"
        yield f"declaring the same {'local ' * is_local}`{kind}` twice"
    for traits in re.findall(r"derive\(([\w, ]+)\)", outline.text):
        if trait := _repeated(traits.replace(",", " ").split()):
            yield f"deriving `{trait}` twice" + " for a local type" * outline.has(r"^[ \t]+(struct|enum) ")
    for line in outline.text.splitlines():
        pattern, is_arm, _ = line.partition("=>")
        if is_arm and "|" not in pattern and _repeated(re.findall(r"\bas ([a-z]\w*)", pattern)):
            yield f"a {'`lexmatch` ' * outline.has('lexmatch')}pattern that binds one name twice"


def _flaws_of_impl(implementation: Declaration, outline: Outline) -> Iterator[str]:
    run = statements(parse(implementation.text))[0]
    spelled = words(run)
    heading = re.split(r"\bwith\b", implementation.text)[0].partition("]")[2]
    if spelled[1:2] == ["[]"] and isinstance(run[1], Bracketed):
        parameters = {word(part[0]) for part in parts(run[1].items)}
        if parameters - set(re.findall(r"\w+", heading)):
            yield "an `impl` with a type parameter that its type does not use"
    if "with" not in spelled:
        return
    method = [item for item in run[spelled.index("with") + 1 :] if word(item) not in ("fn", "[]")]
    if not (given := first_group(method[1:2], "()")):
        return
    wanted = _parameter_count(word(method[0]), outline)
    if wanted is not None and wanted != len(parts(given.items)):
        what = "an `impl` of a method" if "for" in spelled else "a default method"
        how_many = "more" if len(parts(given.items)) > wanted else "fewer"
        yield f"{what} with {how_many} parameters than its trait declares"


def _parameter_count(method: str, outline: Outline) -> int | None:
    """Return how many parameters the program's traits give the method, or None if none declares it."""
    blocks = (group for trait in outline.of_kind("trait") for group in groups(parse(trait.text)) if word(group) == "{}")
    for run in (run for block in blocks for run in statements(block.items)):
        if method in words(run):
            listed = first_group(run[words(run).index(method) + 1 :][:1], "()")
            return len(parts(listed.items)) if listed else 0
    return None


def _repeated(found: Iterable[str]) -> str | None:
    return next((each for each, count in Counter(found).items() if count > 1), None)
