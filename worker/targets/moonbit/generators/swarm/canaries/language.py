"""The canaries of syntax, for features and for spellings. They call no library method, which has its own canary.

Each is an expression, what it prints, and any definitions. `$name` stands where dialects differ.
"""

from string import Template

from broker.model.settings import Spelling
from worker.targets.moonbit.generators.canaries import Canary
from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.render import Dialect
from worker.targets.moonbit.ir.render.runtime import DECLARES_RUN_ASYNC, RUN_ASYNC, scheduler

NEWER: tuple[Spelling, ...] = ("derive-attribute", "method-fn", "guard-bang", "to-owned", "errdefer")
"""Each is used wherever it works."""
FALLBACKS: tuple[Spelling, ...] = ("try-catch", "qualified-calls")
"""Each stands in for a form that is on its way out. While a compiler has that form, it is worth hunting in."""

_RAISING = "suberror X { Y(Int) }\nfn risky(n : Int) -> Int raise { if n > 0 { raise Y(n) } else { n } }"
_SPELLINGS: dict[Spelling, tuple[str, ...]] = {
    "derive-attribute": ("Q::{ a: 1 } < Q::{ a: 2 }", "true", "${derives}struct Q { a : Int }$derived"),
    "method-fn": ("T::m(1)", "2", "trait T { ${fn}m(Self) -> Int }\nimpl T for Int with ${fn}m(x) { x + 1 }"),
    "guard-bang": ("{ $guard Some(1) is Some(x); x }", "1"),
    "to-owned": ('"a" + "b"[:].$to_owned()', "ab"),
    "errdefer": (
        "try { undone(0) + undone(1) } catch { _ => 3 }",
        "7\n3",
        "suberror Undo { Now }\nfn undone(n : Int) -> Int raise {\n  $with_undo\n}",
    ),
    "try-catch": ("($result_of_risky) is Err(Y(1))", "true", _RAISING),
    "qualified-calls": (
        "$called",
        "2",
        "trait T { ${fn}m(Self) -> Int }\nstruct P(Int)\nimpl T for P with ${fn}m(_) { 2 }",
    ),
}

_FEATURES: dict[Feature, tuple[str, ...]] = {
    "uint": ("4294967295U > 1U", "true"),
    "int64": ("4294967296L > 1L", "true"),
    "uint64": ("18446744073709551615UL > 1UL", "true"),
    "int16": ("(-1 : Int16) < 1", "true"),
    "uint16": ("(65535 : UInt16) > 1", "true"),
    "byte": ("b'\\xFF' > b'\\x01'", "true"),
    "char": ("'\\u{1f600}' > 'a'", "true"),
    "float": ("(1.5 : Float) > 1.25", "true"),
    "double": ("1.5e-7 < 1.0", "true"),
    "string": ('"a\\u{62}"', "ab"),
    "bytes": ('b"\\x61" == b"a"', "true"),
    "bigint": ("18446744073709551616N > 1N", "true"),
    "unit": ("() == ()", "true"),
    "tuples": ("{ let t = (1, (2, 3)); t.1.0 }", "2"),
    "structs": ("{ let s = S::{ a: 1, b: 2 }; (S::{ ..s, a: s.b }).a }", "2", "struct S { a : Int; b : Int }"),
    "tuple-structs": ("P(1, 2).1", "2", "struct P(Int, Int)"),
    "enums": ("A(x=1, B) is A(x=1, B)", "true", "enum E { A(x~ : Int, E); B }"),
    "valtype": (
        "match C((V::{ a: 1, b: 2 }).b) { C(n) => n; D => 0 }",
        "2",
        "#valtype\nstruct V { a : Int; b : Int }\n#valtype\nenum W { C(Int); D }",
    ),
    "option": ("(None : Int?) is None", "true"),
    "result": ("(Ok(1) : Result[Int, Int]) is Ok(1)", "true"),
    "ref": ("{ let r = Ref::{ val: 1 }; r.val = 2; r.val }", "2"),
    "arrays": ("([1, 2] : Array[Int])[1]", "2"),
    "fixed-arrays": ("([1, 2] : FixedArray[Int])[1]", "2"),
    "readonly-arrays": ("([1, 2] : ReadOnlyArray[Int])[1]", "2"),
    "spreads": ("{ let s = \"bc\"; (['a', ..s] : String) }", "abc"),
    "comprehensions": ("[for x in 0..<3 if x > 0 => x * 2][1]", "4"),
    "generics": ("same((G::{ a: 1 }).a)", "true", "struct G[T] { a : T }\nfn[T : Eq] same(x : T) -> Bool { x == x }"),
    "traits": _SPELLINGS["method-fn"],
    "trait-objects": ("O::n(2 as &O)", "2", "trait O { ${fn}n(Self) -> Int }\nimpl O for Int with ${fn}n(x) { x }"),
    "operators": ("(N(1) + N(2)).0", "1", "struct N(Int)\nimpl Add for N with ${fn}add(a, _) { a }"),
    "derive": _SPELLINGS["derive-attribute"],
    "match": ("match (1, 2) { (_, 1) => 1; (1, y) => y; _ => 3 }", "2"),
    "range-patterns": ("5 is (1..=5) && !(5 is (_..<5))", "true"),
    "or-patterns": ("2 is ((1 | 2) as y) && y > 1", "true"),
    "array-patterns": ('"abcd" is [.. "a", _, .. rest, _] && rest is [\'c\']', "true"),
    "bit-patterns": ('if b"\\xFF\\x01\\x02" is [u1be(_), i7be(a), i16le(b), ..] { a + b } else { 0 }', "512"),
    "match-guards": ("match 1 { x if x > 1 => 1; _ => 2 }", "2"),
    "is": ("Some(1) is Some(y) && y > 0", "true"),
    "guard": ("guarded(false)", "0", "fn guarded(c : Bool) -> Int {\n  guard c else { 0 }\n  1\n}"),
    "while": ("whiled(false)", "2", "fn whiled(c : Bool) -> Int { while c { break 1 } nobreak { 2 } }"),
    "for": ("(for i = 0; i < 2; i = i + 1 { continue 5 } nobreak { i })", "5"),
    "for-in": ("(for i, x in [4, 5] { if x > 4 { break i + x } } nobreak { 0 })", "6"),
    "range-loops": (
        "{\n  for i in 0..<=1 { println(i) }\n  for i in 3>..1 { println(i) }\n"
        "  for i in 3>=..2 { println(i) }\n  0\n}",
        "0\n1\n2\n1\n3\n2\n0",
    ),
    "loop": ("looped()", "7", "fn looped() -> Int { loop 1 {\n  0 => 7\n  _ => continue 0\n} }"),
    "jumps": ("jumped(true)", "1", "fn jumped(c : Bool) -> Int {\n  out~: while c { while c { break out~ } }\n  1\n}"),
    "errors": (
        "(try risky(2) catch { Y(n) => n; _ => 0 } noraise { x => x }) == 2 && ($result_of_risky) is Err(_)",
        "true",
        _RAISING,
    ),
    "defer": ("deferred()", "2\n1\n3", "fn deferred() -> Int {\n  defer println(1)\n  defer println(2)\n  3\n}"),
    "closures": ("{ let mut n = 1; let f : (Int) -> Unit = x => { n += x }; f(2); n }", "3"),
    "local-functions": ("{\n  fn next(n : Int) -> Int { n + 1 }\n  next(1)\n}", "2"),
    "recursion": (
        "{\n  letrec f = fn(n : Int) -> Int { g(n) }\n  and g = fn(n : Int) -> Int { if n > 0 { f(0) } else { 4 } }\n"
        "  f(1)\n}",
        "4",
    ),
    "methods": ("M(2).first()", "2", "struct M(Int)\nfn M::first(x : M) -> Int { x.0 }"),
    "labelled-arguments": (
        "labelled(a=2, c=1)",
        "3",
        "fn labelled(a~ : Int, b? : Int = a, c? : Int) -> Int { match c { Some(c) => b + c; None => 0 } }",
    ),
    "pipes": ("3 |> less(1)", "2", "fn less(a : Int, b : Int) -> Int { a - b }"),
    "globals": ("global_two", "2", "const TWO : Int = 1 + 1\nlet global_two : Int = TWO"),
    "shadowing": ("{ let x = 1; let x = x + 1; x }", "2"),
    "awkward-names": ("名(2)", "2", "fn 名(aé : Int) -> Int { aé }"),
    "interpolation": ('"a\\{1 + 1}"', "a2"),
    "panics": _SPELLINGS["guard-bang"],
    "inlining": ("one() + two()", "3", "#inline\nfn one() -> Int { 1 }\n#inline(never)\nfn two() -> Int { 2 }"),
    "async": (
        "{ run_async(async fn() -> Unit noraise { println(later(1)) }); 3 }",
        "2\n3",
        f"{DECLARES_RUN_ASYNC}async fn later(n : Int) -> Int noraise {{ n + 1 }}",
    ),
    "default-methods": (
        "D::d(1)",
        "4",
        "trait D { ${fn}d(Self) -> Int = _ }\nimpl D with ${fn}d(_) { 4 }\nimpl D for Int",
    ),
    "super-traits": (
        "Up::up(1 as &Down)",
        "1",
        "trait Up { ${fn}up(Self) -> Int }\ntrait Down : Up { ${fn}down(Self) -> Int }\n"
        "impl Up for Int with ${fn}up(x) { x }\nimpl Down for Int with ${fn}down(x) { x }",
    ),
    "generic-impls": (
        "I::i(Ref::{ val: 1 })",
        "2",
        "trait I { ${fn}i(Self) -> Int }\nimpl I for Int with ${fn}i(x) { x }\n"
        "impl[T : I] I for Ref[T] with ${fn}i(x) { I::i(x.val) + 1 }",
    ),
    "error-types": (
        "try { if true { raise Late }; raise Early } catch { Early => 1; Late => 2; _ => 3 }",
        "2",
        "suberror First { Early }\nsuberror Second { Late }",
    ),
    "errdefer": _SPELLINGS["errdefer"],
    "aliases": (
        "nick(Real(1))",
        "1",
        "struct Real(Int)\ntype Nick = Real\n#alias(nick)\nfn real(n : Nick) -> Int { n.0 }",
    ),
    "mutable-payloads": (
        "{ let p = Full(n=1); match p { Full(n=_) as it => it.n = 2 }; p is Full(n=2) }",
        "true",
        "enum Pot { Full(mut n~ : Int) }",
    ),
    "lexmatch": ('(lexmatch "aab" with longest { (re"^a+", after=rest) => rest.length(); _ => 0 })', "1"),
    "regex": ('"abc" =~ (re"b", before~, after~) && before.length() == after.length()', "true"),
    "json": ('({ "a": [null] } : Json) is { "a": [Null], .. }', "true"),
    "labelled-blocks": ("1 + (found~: { if true { break found~ 2 }; 3 })", "3"),
    "lexscan": (
        '(lexscan @lexbuf.StringScanner::{ data: "aab", cursor: 0 } { re"^a+" as a => a.length(); _ => 0 })',
        "2",
    ),
    "iterator-literals": ("[|1, ..[|for x in 0..<2 => x|]|].count()", "3"),
    "pattern-defaults": ("match (None : Int?) { Some(x) | (None with x = 2) => x }", "2"),
    "loop-patterns": ("(for (a, b) in [(1, 2)] { break a + b } nobreak { 0 })", "3"),
    "template-writing": ('{ let out = StringBuilder::new(); out <+ "a\\{1}"; out.to_string() }', "a1"),
    "bytes-interpolation": ('b"a\\{1}" == b"a1"', "true"),
    "extensible-enums": (
        "match More(2) { More(n) => n; _ => 0 }",
        "2",
        "extenum Open { Less }\nextenum Open += { More(Int) }",
    ),
    "constructors": (
        "Made(1).a + (if Side(1) is Left { 1 } else { 0 })",
        "3",
        "struct Made { a : Int }\nfn Made::Made(n : Int) -> Made { { a: n + 1 } }\n"
        "enum Side { Left }\nfn Side::Side(_ : Int) -> Side { Left }",
    ),
    "partial-application": (
        "{ let f = minus({ println(7); 3 }, _); f(1) + f(2) }",
        "7\n7\n3",
        "fn minus(a : Int, b : Int) -> Int { a - b }",
    ),
    "autofill": (
        "located(1)",
        "1",
        "#callsite(autofill(loc, args_loc))\nfn located(n : Int, loc~ : SourceLoc, args_loc~ : ArgsLoc) -> Int { n }",
    ),
    "optional-arguments": (
        "early(1) + early(a?=None, 1) + early(a?=Some(5), 1)",
        "12",
        "fn early(a? : Int = 2, b : Int) -> Int { a + b }",
    ),
    "error-polymorphism": (
        "passing(() => 1) + (passing(fn() -> Int raise { raise Passed }) catch { _ => 2 })",
        "3",
        "suberror Passing { Passed }\nfn passing(f : () -> Int raise?) -> Int raise? { f() }",
    ),
    "extend": (
        "Long(1).longer()",
        "2",
        "struct Long(Int)\ntrait Longer { ${fn}longer(Self) -> Int }\nimpl Longer for Long with ${fn}longer(_) { 2 }\n"
        "extend Long with Longer::{longer}",
    ),
    "nocancel": (
        "{ run_tidy(async fn() -> Unit noraise { defer println(tidy()); println(0) }); 2 }",
        "0\n1\n2",
        DECLARES_RUN_ASYNC.replace(RUN_ASYNC, "run_tidy") + "async fn tidy() -> Int noraise + nocancel { 1 }",
    ),
    "generic-methods": (
        'Any::any(1, "a")',
        "a",
        "trait Any { fn[T] any(Self, T) -> T }\nimpl Any for Int with fn[T] any(_, x : T) { x }",
    ),
    "error-type-patterns": (
        "try { if true { raise One }; raise Two } catch { Twos::_ => 2; Ones::_ => 1; _ => 3 }",
        "1",
        "suberror Ones { One }\nsuberror Twos { Two }",
    ),
    "suspension": (
        "{ run_task(async fn() -> Unit noraise { println(pause(2)) }, fn() { println(1) }); 3 }",
        "1\n2\n3",
        (DECLARES_RUN_ASYNC + scheduler(is_public=False)).replace(RUN_ASYNC, "run_paused"),
    ),
    "async-closures": (
        "{\n  letrec f = async fn() -> Int noraise { g() }\n  and g = async fn() -> Int noraise { Later::after(1) }\n"
        "  let h : async () -> Unit noraise = () => println(f())\n  run_closure(h)\n  2\n}",
        "1\n2",
        DECLARES_RUN_ASYNC.replace(RUN_ASYNC, "run_closure")
        + "trait Later { async ${fn}after(Self) -> Int noraise }\nimpl Later for Int with ${fn}after(x) { x }",
    ),
    "re-exports": ("(Listed::default() : Listed[Int]).length()", "0", "pub using @list {type List as Listed}"),
    "derive-default": (
        "(Default::default() : Blank).a",
        "0",
        "struct Blank { a : Int16; b : Int? } derive(Default)",
    ),
    "derive-hash": ("Hash::hash(Key(1)) == Hash::hash(Key(1))", "true", "struct Key(Int) derive(Eq, Hash)"),
    "derive-json": (
        "try Sent(1) == @json.from_json(ToJson::to_json(Sent(1))) catch { _ => false }",
        "true",
        "enum Mail { Sent(Int); Lost } derive(Eq, ToJson, FromJson)",
    ),
    "signed-zeros": ("1.0 / -0.0 < 0.0 && (1.0 : Float) / [(-0.0 : Float)][0] < 0.0", "true"),
    "wide-valtypes": (
        'Holds(Duo(Solo::{ a: () }, "a")) is Holds(Duo(_, "a"))',
        "true",
        "#valtype\nstruct Solo { a : Unit }\n#valtype\nstruct Duo(Solo, String)\n#valtype\nenum Holder { Holds(Duo) }",
    ),
    "constant-expressions": (
        "WIDE > 1L && NARROW < 1 && REAL > 0.0",
        "true",
        "const WIDE : Int64 = (1L << 40) / 3L\nconst NARROW : Int16 = (0 : Int16) - (1 : Int16)\n"
        "const REAL : Double = 0.5 * 3.0",
    ),
    "rich-comprehensions": (
        "left_early()",
        "7",
        "fn left_early() -> Int { ([for x in 0..<3 => if x > 1 { return 7 } else { x }] : FixedArray[Int])[0] }",
    ),
    "loop-accumulators": (
        "(for x in [1, 2]; sum = 0; sum = sum + x { if x > 1 { continue sum * 5 } } nobreak { sum })",
        "5",
    ),
    "guard-jumps": (
        "(for i = 0; i < 2; i = i + 1 { match i { 0 if ({ continue } : Bool) => (); _ => println(i) } } nobreak { 3 })",
        "1\n3",
    ),
}


def feature_canary(feature: Feature, dialect: Dialect) -> Canary | None:
    """Return the feature's canary, or None if it has no syntax of its own."""
    return _canary(feature, dialect, *_FEATURES[feature]) if feature in _FEATURES else None


def spelling_canary(spelling: Spelling, dialect: Dialect) -> Canary:
    return _canary(spelling, dialect, *_SPELLINGS[spelling])


def _canary(name: str, dialect: Dialect, expression: str, prints: str, definitions: str = "") -> Canary:
    words = {
        "derives": "#derive(Eq, Compare)\n" if "derive-attribute" in dialect else "",
        "derived": "" if "derive-attribute" in dialect else " derive(Eq, Compare)",
        "fn": "fn " if "method-fn" in dialect else "",
        "guard": "guard!" if "guard-bang" in dialect else "guard",
        "to_owned": "to_owned" if "to-owned" in dialect else "to_string",
        "result_of_risky": "try Ok(risky(1)) catch { e => Err(e) }" if "try-catch" in dialect else "try? risky(1)",
        "with_undo": "errdefer println(7)\n  if n > 0 { raise Now } else { n }"
        if "errdefer" in dialect
        else "try { if n > 0 { raise Now } else { n } } catch { error => { println(7); raise (error : Error) } }",
        "called": "T::m(P(1))" if "qualified-calls" in dialect else "P(1).m()",
    }
    body = Template(f"{{ println({expression}) }}").substitute(words)
    return Canary(name, body, f"{prints}\n", Template(definitions).substitute(words))
