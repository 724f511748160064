"""The compiler's own versions of what the library does: regular expressions in patterns, and derived JSON."""

import re
from collections.abc import Iterator
from typing import get_args

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.functions import OVER_A_SUBJECT, LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.library.grammars.patterns import PatternSyntax, pattern
from worker.targets.moonbit.generators.library.renaming import RENAMINGS, declaration_of, renaming_laws
from worker.targets.moonbit.generators.library.signatures import Signatures
from worker.targets.moonbit.ir.types import BOOL, INT, STRING, STRING_VIEW, function_of, of
from worker.targets.moonbit.semantics.models.contract import known_if
from worker.targets.moonbit.semantics.models.regex_matching import PatternForm, PatternTest
from worker.targets.moonbit.semantics.models.shapes import as_characters, as_units

PATTERN_FORMS: dict[str, PatternForm] = {each: each for each in get_args(PatternForm)}
PATTERN_TEST = function_of([STRING_VIEW], STRING)
_SYNTAXES = {
    "=~": PatternSyntax(),
    "lexmatch": PatternSyntax(),
    "lexmatch with longest": PatternSyntax(has_lazy_quantifiers=False),
}
_LONGEST_PATTERNS = {"=~": 11, "lexmatch": 18, "lexmatch with longest": 18}
_ONE_CHARACTER = re.compile(r"\[(?:\[:\w+:\]|[^\]])*\]|\\u\{\w+\}|\\u\w{4}|\\.|\(\?i?:")
_DERIVED = "derive(Eq, ToJson, FromJson)"
DECLARATIONS = {
    "Record": f"struct Record {{ a : Int?; b : Int??; c : Array[String?] }} {_DERIVED}",
    "Choice": f"enum Choice {{ Bare; Plain(Int?, String); Labelled(a~ : Int?, b~ : Int??) }} {_DERIVED}",
    "Wrapper": f"struct Wrapper[T](T?, String) {_DERIVED}",
    "Extreme": "struct Extreme(Int) derive(Eq); impl Compare for Extreme with compare(a, b) "
    "{ if a.0 < b.0 { -2147483648 } else if a.0 > b.0 { 2147483647 } else { 0 } }",
    **{name: declaration_of(name) for name in RENAMINGS},
}
"""The types that a call may name, each with its declaration."""
_VALUES = {
    "Record": "Record::{{ a: {0}, b: {1}.map(_ => {0}), c: [{1}.map(_ => {2})] }}",
    "Choice": "[Choice::Bare, Plain({0}, {2}), Labelled(a={0}, b={1}.map(_ => {0}))]",
    "Wrapper": "Wrapper::Wrapper({1}.map(_ => {0}), {2})",
}


def language_forms(signatures: Signatures) -> Iterator[LibraryFunction]:
    """Yield each as a function. The library's own use of `lexmatch` shows whether the compiler has this syntax."""
    texts = (each.declaration.text for entries in signatures.packages.entries.values() for each in entries)
    if any("lexmatch" in each and '(re"^' in each for each in texts):
        for form in PATTERN_FORMS:
            parameters = (LibraryParameter("test", PATTERN_TEST), LibraryParameter("subject", STRING_VIEW))
            yield LibraryFunction(form, parameters, STRING, template="({0})({1})")
    for name, value in _VALUES.items():
        types = {"a": of("Option", INT), "b": of("Option", INT), "c": STRING}
        law = f"{{{{ let x = {value}; x == @json.from_json(@json.parse(ToJson::to_json(x).stringify())) }}}}"
        parameters_of_law = tuple(LibraryParameter(*each) for each in types.items())
        yield LibraryFunction(f"derive::{name.lower()}_round_trip", parameters_of_law, BOOL, True, template=law)
    if "Json::stringify" in signatures.functions:
        yield from renaming_laws()


def declarations_for(code: str) -> list[str]:
    return [declaration for name, declaration in DECLARATIONS.items() if f"{name}::" in code]


def pattern_test(form: PatternForm, dice: Dice) -> PatternTest:
    """Draw a test. Raises Undecided for a long one, since the compiler's automaton may double with each character."""
    count = dice.between(1, 3)
    patterns = [pattern(dice, _SYNTAXES[form], dice.below(3 if count == 1 else 2)) for _ in range(count)]
    known_if(len(_ONE_CHARACTER.sub("a", "".join(patterns))) <= _LONGEST_PATTERNS[form])
    if form == "=~":
        # Anchors stand only at the ends. The compiler refuses some that have more after them.
        patterns[0] = dice.pick(("", "", "^")) + patterns[0]
        patterns[-1] += dice.pick(("", "", "$"))
    return PatternTest(form, tuple(map(as_units, patterns)), binds=form != "=~" or count > 1 or dice.chance(0.5))


def written(test: PatternTest) -> str:
    """Write the test as a lambda."""
    patterns = list(map(as_characters, test.patterns))
    if not test.binds:
        return f'{OVER_A_SUBJECT}(s =~ re"{patterns[0]}").to_string()'
    if test.form == "=~":
        names = "xyz"[: len(patterns)]
        bound = " + ".join(f'(re"{each}" as {name})' for each, name in zip(patterns, names, strict=True))
        said = "|".join(f"\\{{{name}}}" for name in f"b{names}")
        return f'{OVER_A_SUBJECT}if s =~ ({bound}, before=b) {{ "{said}" }} else {{ "none" }}'
    grouped = (f"(?:{each})" if "|" in each else each for each in patterns)
    arms = "".join(f'(re"^{each}" as x, after=_) => "{at}|\\{{x}}"; ' for at, each in enumerate(grouped))
    return f'{OVER_A_SUBJECT}{test.form.replace("lexmatch", "lexmatch s")} {{ {arms}_ => "none" }}'
