"""The forms of the language that count as constructs: each one's code, its rank, and how it looks when flattened.

Finding ids are made from these codes, so add new ones and rename none. `flattening.py` describes the lines that the
regular expressions search.
"""

from enum import IntEnum

from worker.targets.moonbit.syntax import KEYWORDS


class Rank(IntEnum):
    """How unusual a construct is, and so how likely it is to be what sets a bug off."""

    SCAFFOLDING = 0
    COMMON = 1
    CONTROL = 2
    RARE = 3
    EXOTIC = 4
    """It is compiled in a way of its own, and has a plain form that a reduction would have preferred."""


_VALUE = rf"""(?:\b(?!(?:{"|".join(sorted(KEYWORDS))})\b)[a-z_0]\w*+|[)\]}}"'])"""
_NARROW = "(?:Byte|Int16|UInt16|Char)"
IN_CODE = {
    "valtype-struct": (Rank.EXOTIC, r" #valtype\s(?:\. \. #.*\n){0,3}(?:\S+ ){0,4}struct "),
    "valtype-enum": (Rank.EXOTIC, r" #valtype\s(?:\. \. #.*\n){0,3}(?:\S+ ){0,4}enum "),
    "trait-object": (Rank.EXOTIC, r" (?:as|:|,|->|\(|\[) & [A-Z@]"),
    "labelled-argument": (Rank.EXOTIC, r"^[a-z_]\S* \( (?:.* )?\w+ [~?] :"),
    "pipe-into-constructor": (Rank.EXOTIC, r" \|> [A-Z]\w*+(?! ::)"),
    "narrow-readonly-array": (Rank.EXOTIC, rf"^ReadOnlyArray \[ {_NARROW}$"),
    "async": (Rank.EXOTIC, r" async "),
    "suspension": (Rank.EXOTIC, r" suspend \("),
    # A negative Int16 has two forms, which only a pattern tells apart, whatever operation made it.
    "int16-pattern": (Rank.EXOTIC, r"(?s:\A(?=.* Int16\b).* (?:match|is) )"),
    "extensible-enum": (Rank.RARE, r" extenum "),
    "constructor": (Rank.RARE, r" fn (?:\[\] )?(\w+) :: \1 \("),
    "partial-application": (Rank.RARE, r"^(?!fn )[a-zA-Z]\w* \( (?:.* [,=] )?_(?: ,|$)"),
    "autofill": (Rank.RARE, r" #callsite"),
    "forwarded-argument": (Rank.RARE, r"[(,] \w+ \? ?= "),
    "error-polymorphism": (Rank.RARE, r" raise ?\?"),
    "extend": (Rank.RARE, r"^\. \. (?:pub )?extend "),
    "generic-method": (Rank.RARE, r" with \[\] \w+ \(| with fn \[\] |^\S+ \{ (?:async )?fn \[\] "),
    "re-export": (Rank.RARE, r" pub using "),
    "regex": (Rank.RARE, r" lexmatch\b| = ~ "),
    "letrec": (Rank.RARE, r" letrec "),
    "lexscan": (Rank.EXOTIC, r" lexscan\b"),
    "labelled-block": (Rank.RARE, r" \w+ ~ : \{"),
    "errdefer": (Rank.RARE, r" errdefer "),
    "iterator-literal": (Rank.RARE, r"^\S+ \[ \|"),
    "template-writing": (Rank.RARE, r" <[+?] "),
    "range-up": (Rank.RARE, r" \.\.(?:<=?|=) "),
    "range-down": (Rank.RARE, r" >=?\.\. "),
    "defer": (Rank.RARE, r" defer "),
    "comprehension": (Rank.RARE, r" \[for\]"),
    "spread": (Rank.RARE, r"^\S+ \[ (?:.* , )?\.\. "),
    "view": (Rank.COMMON, rf"^\S*?{_VALUE} \[ (?:.* )?:|View\b| \. (?:mut_)?view "),
    "cascade": (Rank.RARE, r"[\w)\]] \.\. \w+ \("),
    "map": (Rank.RARE, r""" Map (?:::|\[)|\{ (?:""|0) : """),
    "immediate-lambda": (Rank.RARE, r" \(fn\) \("),
    "derive": (Rank.CONTROL, r" derive "),
    "constant": (Rank.CONTROL, r" const "),
    "global": (Rank.CONTROL, r"^\. \. (?:pub )?let "),
    "several-globals": (Rank.RARE, r"(?s:^\. \. (?:pub )?let .*^\. \. (?:pub )?let )"),
    "trait": (Rank.CONTROL, r" impl "),
    "string-interpolation": (Rank.CONTROL, r" \\\{"),
    "assignment": (Rank.CONTROL, r"(?:^\S+ \{| =>) (?!let|for|and |const)(?:[^\s=]+ ){1,12}?[-+*/%]?= "),
    "loop": (Rank.CONTROL, r"^(?!.* impl ).* (?:for|while|loop) "),
    "jump": (Rank.CONTROL, r" (?:break|continue|return)\b"),
    "error-handling": (Rank.CONTROL, r" (?:try|catch)\b| raise [^{]"),
    "pattern-guard": (Rank.CONTROL, r"\{ (?:PATTERN |_ )+if "),
    "closure": (Rank.COMMON, r" fn \(|\{ fn |^\S+ \( (?:.* )?=> | \(fn\)"),
    "condition": (Rank.COMMON, r"(?<!PATTERN)(?<! _) (?:if|guard) (?!(?:! )?\(?(?:true|false)\b)| (?:&&|\|\|) "),
    "field": (Rank.COMMON, r"[\w)\]}] \. \w++(?! \(| ::)|\{ \.\. "),
    "index": (Rank.COMMON, rf"^\S*?{_VALUE} \[ [^:\n]*$"),
    "compare": (Rank.COMMON, r" (?:[=!]=|[<>]=?) | \. is_(?:nan|inf) "),
    "add-or-multiply": (Rank.COMMON, r"""[\w)\]}"'] [-+*] """),
    "divide": (Rank.COMMON, r" [/%] "),
    "bitwise": (Rank.COMMON, r" (?:<<|>>|\^|\|) | & [^A-Z@]"),
    "negate": (Rank.COMMON, r"(?<! try) ! (?!\(?(?:true|false)\b)|[(\[{,=>] - (?!0)"),
    "bigint": (Rank.COMMON, r" (?:0N|BigInt)\b"),
    "float": (Rank.COMMON, r" (?:0\.0|Float|Double)\b"),
    "text": (Rank.SCAFFOLDING, r''' String(?:View)?\b| "" [.\[]|= ""'''),
    "bytes": (Rank.SCAFFOLDING, r''' Bytes(?:View)?\b| "b"'''),
    "valtype": (Rank.SCAFFOLDING, r" #valtype"),
    "panic": (Rank.SCAFFOLDING, r" (?:panic|abort) \("),
    "function": (Rank.SCAFFOLDING, r"^\. \. (?:pub )?fn (?!main )"),
    "struct": (Rank.SCAFFOLDING, r" struct "),
    "enum": (Rank.SCAFFOLDING, r" enum "),
    "pattern": (Rank.SCAFFOLDING, r" (?:match|is) "),
}
IN_PATTERNS = {
    "bit-pattern": (Rank.RARE, r" [ui]\d+[bl]e \("),
    "map-pattern": (Rank.RARE, r"""^\S+ \{ (?:.* , )?(?:"b?"|'b?'|0) [?:]"""),
    "float-pattern": (Rank.RARE, r" 0\.0\b"),
    "array-pattern": (Rank.CONTROL, r"(?:^\S+ \S+| [^A-Z\s]\S*) \["),
    "range-pattern": (Rank.CONTROL, r" \.\.[<=] "),
    "pattern-default": (Rank.RARE, r" with \w+ = "),
    "error-type-pattern": (Rank.RARE, r" :: _(?: |$)"),
    "or-pattern": (Rank.CONTROL, r" (?:\||as) "),
}
IN_FOREIGN_CODE = {
    "foreign-js": r'extern "js"',
    "inline-wasm": r'extern "wasm"',
    "external-type": r"#external\b",
    "foreign-escape": r'extern "js".*= "[^"\n]*\\',
    "wasm-float": r"\bf(?:32|64)\.const\b",
    "wasm-null": r"\bref\.null\b",
    "wasm-funcref": r"\bfuncref\b",
}
"""These are searched for in the text as it is. Like the link options, they are all exotic."""
IN_LINK_OPTIONS = ("js-strings", "exports", "export-twice", "export-symbols")
_REGEX = r'\bre"[^"\n]*'
IN_TEXT = {
    "negative-zero": (Rank.RARE, r"(?<![\w)\]])-0\.0\b|\b0\.0 \* -"),
    "hex-float": (Rank.RARE, r"\b0[xX]\w+\.\w*[pP][-+]?\d"),
    "negative-binary-or-octal": (Rank.RARE, r"-0[bBoO]\d"),
    "high-octal-escape": (Rank.RARE, r"\\o[23][0-7]{2}"),
    "aliased-option": (Rank.RARE, r"\A(?=[\s\S]*derive\(ToJson)[\s\S]*^type \w+ = .*\?$"),
    "wide-enum": (Rank.EXOTIC, r"\benum \w+ \{(?:[^{};\n]*+[;\n]){200}"),
    "regex-surrogate-escape": (Rank.EXOTIC, rf"{_REGEX}\\u[dD][89a-fA-F]"),
    "regex-ignoring-case": (Rank.EXOTIC, rf"{_REGEX}\(\?i:"),
    "regex-inner-anchor": (Rank.EXOTIC, rf'{_REGEX}(?<!\\)\$(?!\)*")'),
    "regex-on-surrogates": (Rank.EXOTIC, r'\A(?=[\s\S]*\bre")[\s\S]*[\U00010000-\U0010ffff]'),
}
"""The parts of a regular expression count, and so do a few spellings. They are looked for in the text itself."""
_FROM_NAMES = {"reserved-name": Rank.SCAFFOLDING, "non-ascii-name": Rank.EXOTIC, "unused-value": Rank.COMMON}
RANKS = {code: rank for code, (rank, _) in (IN_CODE | IN_TEXT | IN_PATTERNS).items()} | _FROM_NAMES
RANKS |= dict.fromkeys((*IN_FOREIGN_CODE, *IN_LINK_OPTIONS), Rank.EXOTIC)
