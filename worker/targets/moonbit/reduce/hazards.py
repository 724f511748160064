"""Find what the language leaves open in a program's text. Configurations that differ on such a program show no bug.

The search knows no types, so it errs towards seeing a hazard.
"""

import re
from collections.abc import Iterator, Sequence

from worker.targets.moonbit.syntax import Token, tokenize
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.reach import reached

INTRINSIC = "an intrinsic"
GLOBAL_EFFECT = "an effect in a global, which is dropped with it if nothing uses it"

# These search the program's tokens, with a space after each.
_RUN_ASYNC = re.compile(r'fn \w+ \( \w+ : async \( \) -> Unit noraise \) (?:-> Unit )?= "%async\.run" ')
_SAFE_DIVISOR = r"(?:- (?!1[A-Z]* ))?(?:[1-9]\d{0,8}(?:\.\d*)?|0\.0*[1-9]\d*)[A-Z]* "
_SIGNS = {
    INTRINSIC: r'= "%\w|#intrinsic ',
    "a divisor that may be 0 or -1": rf" [/%]=? (?!(?:{_SAFE_DIVISOR}|\( {_SAFE_DIVISOR}(?:: \w+ )?\) )(?!\.))",
    "a division by zero": r" [/%]=? (?:\( |- )*0(?:\.0*)?[A-Z]* ",
    "the literal -0.0": r"- (?:\( )*0(?:\.0*F?|F) ",
    "half of a surrogate pair": r"(?i)\\u\{?0*d[89a-f][\da-f]{2}",
    "a hash, an address or a capacity": r"\b(?:hash\w*|Hasher|Hash(?:Map|Set)|physical_equal|capacity|size_hint)\b",
    "an unchecked call": r"unsafe(?!_cycle_free)|unchecked|Uninitialized|UnsafeMaybeUninit",
    "a place in the source": r"\b(?:SourceLoc|ArgsLoc)\b",
    "a proof, which is accepted where a value belongs but gives none": r"\bproof_assert ",
    "code for some targets only": r"#cfg | extern ",
}
_SAFE_PACKAGES = {"@builtin", "@prelude", "@list", "@json", "@debug", "@lexbuf", "@string", "@cmp"}
_SAFE_MEMBERS = frozenset(
    """
    abs add all any bind collect compare concat contains copy count default each eachi empty cons equal
    execute filter filter_map find_first flat_map flatten fold from_fn from_json get get_or_default has_prefix
    has_suffix head is_empty iter iter2 join keys land last length lnot lor lxor map map_err map_or mapi max min mul
    mut_view neg new next not_equal output parse_int rev rev_fold shl shr singleton sort stringify sub sum swap take
    to_array to_byte to_double to_float to_int to_int16 to_int64 to_json to_option to_owned to_repr to_string
    to_uint16 to_uint64 unwrap unwrap_or unwrap_or_else val values view write_char write_object write_string
    reinterpret_as_int reinterpret_as_uint
    """.split()  # noqa: SIM905
)
"""The library's functions that answer or trap alike everywhere, whatever their arguments. None resizes an array."""
_PRINTING = {"println", "debug"}


def hazards_in(text: str) -> set[str]:
    """Name each thing in the program that may rightly differ between configurations."""
    tokens = [token for token in tokenize(text) if not token.is_layout]
    code = _RUN_ASYNC.sub("", "".join(f"{token.text} " for token in tokens))
    found = {hazard for hazard, sign in _SIGNS.items() if re.search(sign, code)}
    every = declarations(text)
    own_packages = {f"@{folder}" for folder in re.findall(r"^// (\w+)/", text, re.MULTILINE)}
    packages = {token.text for token in tokens if token.text.startswith("@")}
    if packages - own_packages - _SAFE_PACKAGES or set(_members_used(tokens)) - _own_names(every) - _SAFE_MEMBERS:
        found.add("a call that may be outside its contract")
    if _prints_while_making_a_global(every):
        found.add(GLOBAL_EFFECT)
    return found


def _members_used(tokens: Sequence[Token]) -> Iterator[str]:
    """Yield the functions that are reached through a value, a type or a package."""
    for owner, link, name, after in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        is_path = link.text == "::" or (link.text == "." and owner.text.startswith("@"))
        is_call = link.text in (".", "..") and after.text == "("
        if (is_path or is_call) and name.kind == "name" and name.text[0].islower():
            yield name.text


def _own_names(every: Sequence[Declaration]) -> set[str]:
    return {name for each in every for name in each.names | each.fields}


def _prints_while_making_a_global(every: Sequence[Declaration]) -> bool:
    variables = [at for at, each in enumerate(every) if each.kind == "let"]
    used = (every[at] for at in reached(every, variables)) if variables else ()
    return any(each.mentions & _PRINTING for each in used if each.name != "init")
