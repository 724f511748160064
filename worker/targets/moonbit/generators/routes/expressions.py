"""Probes that nest forms of expression around a value. The value must arrive whole, and each operand run in its turn.

A row of `forms.mbt` or `effects.mbt` gives the value that is asked of it. Its holes are filled in the same way:

    «x»  «w»        that value, or another of its type. `$v` and `$w` are the same two, as literals.
    «1»  «0 : $T»   a literal, with its type unless that is plain to see
    «#»  «jump»     the next number of the trace, which the row prints; the jump that leaves the context
    «!x»            is never evaluated
    «~x»            must not jump or suspend
    «^x»            is in a declaration, and so sees no variable either
    «=x»            runs before `main`, and so prints nothing either
    «2,4@x»         is evaluated second and fourth. Without such numbers, holes go from left to right.
    «finally@x»     is evaluated last, even after a jump

A row's first cell is what it needs: a type, `number`, `integer`, a literal, or something that the context offers.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft
from worker.targets.moonbit.generators.routes.tables import cells, declarations_in, filled, rows, topic_of_each_row
from worker.targets.moonbit.generators.routes.values import Value, some_value

_HOLE = re.compile(r"«([!~^=]*)(?:([\d,]+|finally)@)?(.+?)»")
_TYPES_OF_LITERALS = {
    r"-?\d+": "Int", r"\d+U": "UInt", r"\d+L": "Int64", r"\d+\.\d+": "Double", "true|false": "Bool", r"\(\)": "Unit",
    '".*"': "String", 'b".*"': "Bytes", "'.*'": "Char", "b'.*'": "Byte",
}  # fmt: skip
_CATCHES_A_BARE_JUMP = re.compile(r"\b(?:for|while|loop)\b.*[{=]|~: ")
_IS_ATOMIC = re.compile(r'[a-z][\w§]*(?:\([^()]*\))?|"[^"]*"|\([^()]*\)')
_DEPTHS = (3, 2, 2, 1, 1)
_THEMES = (
    "",
    "traced operands",
    "traced operands",
    "traced operands",
    "jumps",
    "async operands",
    "globals",
    "traced operands",
)
"""The effect that most operands of a probe have. A bug of order needs two operands that print, for example."""
_PLAIN_CONTEXT = "any ¦ - ¦ $S"
_USES = ("println($ok($v))", "ignore($v)", "let _ = $v", "let y = $v")
_CELLS = (
    "let mut $n = $v ¦ $n ¦ $n = $w",
    "let $n = Ref::{ val: $v } ¦ $n.val ¦ $n.val = $w",
    "let $n = [$v] ¦ $n[0] ¦ $n[0] = $w",
    "let mut $n = $v; let set_$n = [() => $n = $w] ¦ $n ¦ set_$n[0]()",
    "let mut $n = ($v, 0) ¦ $n.0 ¦ $n = ($w, 1)",
)
"""Places that one operand reads and a later one overwrites: how to declare, to read and to overwrite each."""
_NAMES = (
    "y", "undefined", "__proto__", "constructor", "arguments", "eval", "toString", "valueOf", "length",
    "prototype", "await", "yield", "static", "function", "class", "delete", "new", "this", "null", "globalThis",
    "_tmp", "_bind", "_self", "_p", "_0", "_1", "_x", "_i", "_arr", "_len", "_env", "_cont", "tag", "buf", "self",
    "method_0", "method_table", "a__b", "é", "中",
)  # fmt: skip
_Y = re.compile(r"\by\b")


@dataclass(frozen=True)
class _Term:
    text: str
    prints: tuple[str, ...] = ()
    jumps: bool = False


@dataclass(frozen=True)
class _Scope:
    """What an expression may do where it stands."""

    offers: frozenset[str]
    jump: str
    depth: int

    def inside(self, marks: str, row: str) -> "_Scope":
        lost = {"jump", "async", "suspending"} if set(marks) & set("~^=") else set()
        lost |= {"variables"} if set(marks) & set("^=") else set()
        lost |= {"loud"} if "=" in marks else set()
        if self.jump in ("break", "continue") and _CATCHES_A_BARE_JUMP.search(row):
            lost.add("jump")
        return replace(self, offers=self.offers - lost)


@dataclass(frozen=True)
class _Hole:
    marks: str
    turns: tuple[float, ...]
    """When it is evaluated. `finally` is infinity."""
    content: str


_Fill = Callable[[int, Value, _Scope], _Term]
"""Writes what goes into a row's hole of that number."""


def nested_forms(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    value = some_value(choices, draft)
    theme = choices.mood(_THEMES)
    need = {"jumps": "jump", "async operands": "async"}.get(theme) or choices.mood(("", "", "", "", "async"))
    suitable = [row for row in rows("contexts") if need and need in cells(row)[0]]
    context = choices.pick("context", (_PLAIN_CONTEXT, *rows("contexts")), 0.0 if need else 0.7, suitable)
    offers, jump, *frame = cells(filled(context, draft.new_names()))
    scope = _Scope(frozenset([*offers.split(), "any", "loud", "variables"]), jump, choices.mood(_DEPTHS))
    term = _Writer(draft, theme, _common_effects(choices, theme)).operand(
        choices.part("operand", "operand"), value, scope, is_outermost=True
    )
    statement, result = _used(choices.pick("use", _USES, plain=0.5), term, value)
    statements, *needs = (cell.replace("$S", statement) for cell in frame)
    draft.declarations += [each for cell in needs for each in declarations_in(cell)]
    _drop_unused_tests(draft, statements)
    if _Y.search(" ".join([statements, *draft.declarations])):
        name = choices.pick("name", _NAMES, plain=0.8)
        statements, draft.declarations = _Y.sub(name, statements), [_Y.sub(name, each) for each in draft.declarations]
    return statements, term.prints if term.jumps else (*term.prints, *result)


def _common_effects(choices: Choices, theme: str) -> Sequence[str]:
    own = [row for row, topic in topic_of_each_row("effects").items() if topic == theme]
    if theme == "traced operands":
        # A backend may treat a call in one way, and a block in another.
        return choices.mood((own, own[:1], own[1:2], own[1:2]))
    return [*own, *rows("effects")[:2]] if theme in ("jumps", "async operands") else own


def _used(use: str, term: _Term, value: Value) -> tuple[str, tuple[str, ...]]:
    """Return the statement that uses the expression, and what it prints of its value."""
    if "$ok" not in use:
        return filled(use, {"$v": term.text}), ()
    if value.type in ("Int", "Bool"):
        return f"println({term.text})", (value.literal,)
    return filled(use, {"$v": term.text, "$ok": value.test}), ("true",)


def _drop_unused_tests(draft: Draft, statements: str) -> None:
    for test in [each for each in reversed(draft.declarations) if each.startswith("fn ok_")]:
        others = [each for each in draft.declarations if each != test]
        name = re.compile(rf"{test.removeprefix('fn ').partition('(')[0]}\b")
        if not any(map(name.search, [statements, *others])):
            draft.declarations = others


@cache
def _fitting(table: str, qualities: frozenset[str]) -> tuple[str, ...]:
    """Return the empty row, and the table's rows whose need is met."""
    return ("", *(row for row in rows(table) if cells(row)[0] in qualities))


@cache
def _routes() -> tuple[str, ...]:
    return ("", *rows("routes"))


def _as_a_form(route: str) -> str:
    """Return a row of `routes.mbt` in the layout of `forms.mbt`."""
    body, *needs = cells(route)
    hole = "«x»"
    if "return" not in body:
        return " ¦ ".join(["any", f"{{ let x : $T = {hole}; {body} }}", *needs])
    return " ¦ ".join(["any", f"route_$n({hole})", *needs, f"fn route_$n(x : $T) -> $T {{ {body} }}"])


@cache
def _holes_of(row: str) -> tuple[_Hole, ...]:
    holes = []
    for place, (marks, turns, content) in enumerate(_HOLE.findall(row)):
        when = tuple(map(float, turns.replace("finally", "inf").split(","))) if turns else (place,)
        holes.append(_Hole(marks, () if "!" in marks else when, content))
    return tuple(holes)


def _value_in(content: str, value: Value, names: dict[str, str]) -> Value:
    """Return the value that a hole asks for, in a row that gives this value."""
    if content in ("x", "w"):
        return value if content == "x" else value.decoy
    for literal, type_ in _TYPES_OF_LITERALS.items():
        if re.fullmatch(literal, content):
            return Value.of(type_, content)
    literal, type_ = (filled(part, value.placeholders | names) for part in content.rsplit(" : ", 1))
    wanted = Value.of(f"({type_})" if "->" in type_ else type_, literal)
    decoy = filled(content.rsplit(" : ", 1)[0], value.decoy.placeholders | names)
    return wanted if decoy == literal else replace(wanted, decoy_literal=decoy)


def _placed(text: str, before: str, after: str) -> str:
    """Return an expression, in brackets unless the text around its hole already sets it apart."""
    starts_freely = before.rstrip().endswith(("(", "[", ",", "{", ";", " =", "=>")) or not before
    ends_freely = after.lstrip().startswith((")", "]", ",", "}", ";")) or not after
    is_in_a_string = before.endswith("\\{")
    is_atomic = _IS_ATOMIC.fullmatch(text) or (text.isdigit() and not after.startswith("."))
    return text if is_atomic or (starts_freely and ends_freely and not is_in_a_string) else f"({text})"


class _Writer:
    def __init__(self, draft: Draft, theme: str, common_effects: Sequence[str]) -> None:
        self._draft, self._common_effects = draft, common_effects
        self._starts_in_a_global = theme == "globals"

    def operand(self, choices: Choices, value: Value, scope: _Scope, *, is_outermost: bool = False) -> _Term:
        """Write an expression that gives the value, and that may have an effect."""
        effects = _fitting("effects", scope.offers)
        plain = 0.8 if is_outermost and not self._starts_in_a_global else 0.1 if self._common_effects else 0.6
        effect = choices.pick("effect", effects, plain, self._common_effects)
        if not effect:
            return self._form(choices, value, scope, is_outermost)
        return self._row(effect, value, scope, lambda _, same, inner: self._form(choices, same, inner, is_outermost))

    def _form(self, choices: Choices, value: Value, scope: _Scope, is_outermost: bool) -> _Term:
        row = ""
        if scope.depth:
            # A route may rely on `init`, which runs after the globals are set.
            route = choices.pick("route", _routes(), plain=0.87) if "loud" in scope.offers else ""
            forms = _fitting("forms", scope.offers | value.qualities)
            if "loud" in scope.offers:
                # A row that fits only some values would otherwise seldom be met.
                often = choices.mood(((), _fitting("forms", value.qualities)[1:]))
            else:
                # The order in which globals are set must follow their uses through every kind of declaration.
                often = choices.mood(((), tuple(each for each in forms if "«^" in each)))
            row = _as_a_form(route) if route else choices.pick("form", forms, 0.0 if is_outermost else 0.6, often)
        if not row:
            return _Term(value.variable if value.variable and "variables" in scope.offers else value.text)

        def fill(number: int, wanted: Value, inner: _Scope) -> _Term:
            return self.operand(choices.part(str(number), "operand"), wanted, replace(inner, depth=inner.depth - 1))

        holes = _holes_of(row)
        once = [at for at, hole in enumerate(holes) if len(hole.turns) == 1 and "^" not in hole.marks]
        pairs = [f"{one} {other}" for one in once for other in once if holes[one].turns < holes[other].turns]
        if not (pairs and "loud" in scope.offers and choices.chance("paired", 0.4)):
            return self._row(row, value, scope, fill)
        first, second = map(int, choices.pick("operands", pairs).split())
        if cell := choices.pick("cell", ("", *_CELLS), plain=0.15):
            return self._with_overwriting(row, value, scope, fill, cell, (first, second))
        # Without its place the pair is only traced, so a bug of order shrinks to one shape however it was met.
        tracing = {first: rows("effects")[1], second: rows("effects")[0]}

        def fill_and_trace(number: int, wanted: Value, inner: _Scope) -> _Term:
            if number not in tracing or "loud" not in inner.offers:
                return fill(number, wanted, inner)
            return self._row(tracing[number], wanted, inner, lambda _, same, within: fill(number, same, within))

        return self._row(row, value, scope, fill_and_trace)

    def _with_overwriting(
        self, row: str, value: Value, scope: _Scope, fill: _Fill, cell: str, holes: tuple[int, int]
    ) -> _Term:
        """Write a form in which one operand reads a place, and a later one overwrites that place."""
        (reader, writer), names, row_names = holes, self._draft.new_names(), self._draft.new_names()
        read = _value_in(_holes_of(row)[reader].content, value, row_names)
        declare, place, overwrite = cells(filled(cell, read.placeholders | names))

        def fill_with_the_place(number: int, wanted: Value, inner: _Scope) -> _Term:
            if number == reader:
                return fill(
                    number, replace(wanted, variable=place), replace(inner, offers=inner.offers | {"variables"})
                )
            term = fill(number, wanted, inner)
            return replace(term, text=f"{{ {overwrite}; {term.text} }}") if number == writer else term

        term = self._row(row, value, scope, fill_with_the_place, row_names)
        return replace(term, text=f"{{ {declare}; {term.text} }}")

    def _row(self, row: str, value: Value, scope: _Scope, fill: _Fill, names: dict[str, str] | None = None) -> _Term:
        """Fill a row's holes, and work out what it prints from what they print."""
        names, holes = names or self._draft.new_names(), _holes_of(row)
        # Its own declarations come first, so that a global stands before those that it needs.
        place = len(self._draft.declarations)
        terms = [
            self._hole(at, hole, value, names, scope.inside(hole.marks, row), fill) for at, hole in enumerate(holes)
        ]
        texts = (term.text for term in terms)

        def written(cell: str) -> str:
            return _HOLE.sub(lambda hole: _placed(next(texts), cell[: hole.start()], cell[hole.end() :]), cell)

        text, *needs = (written(filled(cell, value.placeholders | names)) for cell in cells(row)[1:])
        self._draft.declarations[place:place] = [each for cell in needs for each in declarations_in(cell)]
        prints, jumps = list[str](), False
        for turn, at in sorted((turn, at) for at, hole in enumerate(holes) for turn in hole.turns):
            if not jumps or turn == float("inf"):
                prints += terms[at].prints
                jumps |= terms[at].jumps
        return _Term(text, tuple(prints), jumps)

    def _hole(self, at: int, hole: _Hole, value: Value, names: dict[str, str], scope: _Scope, fill: _Fill) -> _Term:
        if hole.content == "#":
            step = str(next(self._draft.steps))
            return _Term(step, (step,))
        if hole.content == "jump":
            return _Term(scope.jump, jumps=True)
        return fill(at, _value_in(hole.content, value, names), scope)
