"""What `swarm` can generate, by name. Each seed turns on a random subset, so that no bug masks another."""

from dataclasses import dataclass

from worker.moonbit.features import Feature


@dataclass(frozen=True)
class About:
    description: str
    canary: str = ""
    """Definitions that a compiler accepts if it knows the syntax. Library calls are added from the table."""
    odds: float = 1.0
    """Lower for what is slow to compile."""


def _type(name: str, literal: str, odds: float = 1.0) -> About:
    return About(f"the type {name}", f"fn canary_{name.lower()}() -> {name} {{ {literal} }}", odds)


FEATURES: dict[Feature, About] = {
    "uint": _type("UInt", "1U"),
    "int64": _type("Int64", "1L"),
    "uint64": _type("UInt64", "1UL"),
    "int16": _type("Int16", "-1"),
    "uint16": _type("UInt16", "1"),
    "byte": _type("Byte", "b'\\x01'"),
    "char": _type("Char", "'\\u{1f600}'"),
    "float": _type("Float", "1.5", 0.8),
    "double": _type("Double", "1.5e-7", 0.8),
    "string": _type("String", '"a"'),
    "bytes": _type("Bytes", 'b"\\x01"'),
    "bigint": _type("BigInt", "1N", 0.3),
    "unit": _type("Unit", "()"),
    "tuples": About("tuples and their fields", "fn canary_tuple() -> Int { (1, (2, 3)).1.0 }"),
    "structs": About(
        "structs, their fields and updates",
        "struct CanaryS { a : Int; b : Int }\nfn canary_struct(s : CanaryS) -> CanaryS { CanaryS::{ ..s, a: s.b } }",
    ),
    "tuple-structs": About(
        "structs with no labels", "struct CanaryP(Int, Int)\nfn canary_p() -> Int { CanaryP(1, 2).0 }"
    ),
    "enums": About(
        "enums, with payloads, labels and recursion", "enum CanaryE { CanaryA(x~ : Int, CanaryE); CanaryB }"
    ),
    "valtype": About(
        "`#valtype` structs and enums",
        "#valtype\nstruct CanaryV { a : Int; b : Int }\n#valtype\nenum CanaryW { CanaryC(Int); CanaryD }",
    ),
    "option": About("Option", "fn canary_option() -> Int? { None }"),
    "result": About("Result", "fn canary_result() -> Result[Int, Int] { Ok(1) }"),
    "ref": About("Ref", "fn canary_ref() -> Int { (Ref::{ val: 1 }).val }"),
    "arrays": About("Array", "fn canary_array() -> Array[Int] { [1] }"),
    "fixed-arrays": About("FixedArray", "fn canary_fixed() -> FixedArray[Int] { [1] }"),
    "readonly-arrays": About("ReadOnlyArray", "fn canary_readonly() -> ReadOnlyArray[Int] { [1] }"),
    "views": About("views of arrays, strings and bytes"),
    "spreads": About("`[a, ..b]`", "fn canary_spread(s : String) -> String { ['a', ..s] }"),
    "comprehensions": About("`[for x in xs => e]`", "fn canary_for() -> Array[Int] { [for x in 0..<3 if x > 0 => x] }"),
    "generics": About(
        "generic functions and types", "struct CanaryG[T] { a : T }\nfn[T : Eq] canary_g(x : T) -> Bool { x == x }"
    ),
    "traits": About(
        "traits, their impls and bounds",
        "trait CanaryT { m(Self) -> Int }\nimpl CanaryT for Int with m(x) { x }\n"
        "fn canary_t() -> Int { CanaryT::m(1) }",
    ),
    "trait-objects": About(
        "`&Trait`",
        "trait CanaryO { n(Self) -> Int }\nimpl CanaryO for Int with n(x) { x }\n"
        "fn canary_o() -> Int { (1 as &CanaryO).n() }",
    ),
    "operators": About(
        "operators on the program's own types", "struct CanaryN(Int)\nimpl Add for CanaryN with add(a, _) { a }"
    ),
    "derive": About("derived Eq and Compare", "struct CanaryQ { a : Int } derive(Eq, Compare)"),
    "match": About("`match`, on literals and nested constructors"),
    "range-patterns": About("`1..<5`", "fn canary_range(x : Int) -> Bool { x is (_..<0) || x is (1..=5) }"),
    "or-patterns": About("`a | b` and `p as x`", "fn canary_or(x : Int) -> Bool { x is ((1 | 2) as y) && y > 1 }"),
    "array-patterns": About(
        "patterns on arrays, strings and bytes",
        'fn canary_rest(s : String) -> Bool { s is [.. "a", _, .. rest, _] && rest.length() > 0 }',
    ),
    "bit-patterns": About(
        "`[u4be(x), ..]`", "fn canary_bits(b : Bytes) -> Bool { b is [u1be(_), i7be(_), i16le(_), ..] }"
    ),
    "match-guards": About("`p if condition =>`, with any expression as the condition"),
    "is": About("`x is p`, and what it binds", "fn canary_is(x : Int?) -> Bool { x is Some(y) && y > 0 }"),
    "guard": About("`guard c else { e }`", "fn canary_guard(c : Bool) -> Int {\n  guard c else { 0 }\n  1\n}"),
    "while": About("`while`", "fn canary_while(c : Bool) -> Int { while c { break 1 } nobreak { 2 } }"),
    "for": About(
        "`for` with variables", "fn canary_i() -> Int { for i = 0; i < 2; i = i + 1 { continue 2 } nobreak { i } }"
    ),
    "for-in": About("loops over sequences", "fn canary_in() -> Int { for i, x in [1] { break i + x } nobreak { 0 } }"),
    "range-loops": About(
        "loops over ranges, up and down",
        "fn canary_down() -> Unit {\n  for _ in 0..<=1 { () }\n  for _ in 1>..0 { () }\n  for _ in 1>=..0 { () }\n}",
    ),
    "loop": About("`loop`", "fn canary_loop() -> Int { loop 1 {\n  0 => 0\n  _ => continue 0\n} }"),
    "jumps": About(
        "`break`, `continue` and `return`, to labels too",
        "fn canary_label(c : Bool) -> Unit { outer~: while c { while c { break outer~ } } }",
    ),
    "errors": About(
        "`raise`, `try` and `catch`",
        "suberror CanaryX { CanaryY(Int) }\nfn canary_raise() -> Int raise { raise CanaryY(1) }\n"
        "fn canary_try() -> Int { try canary_raise() catch { _ => 0 } noraise { x => x } }\n"
        "fn canary_question() -> Bool { (try? canary_raise()) is Ok(_) }",
    ),
    "defer": About("`defer`", "fn canary_defer() -> Int {\n  defer println(1)\n  1\n}"),
    "functions": About("top-level functions"),
    "closures": About("function values that capture and mutate", "fn canary_closure() -> (Int) -> Int { x => x }"),
    "local-functions": About("local `fn`"),
    "recursion": About(
        "recursion with bounded fuel, mutual too",
        "fn canary_letrec() -> Int {\n  letrec f = fn(n : Int) -> Int { g(n) }\n"
        "  and g = fn(n : Int) -> Int { n }\n  f(1)\n}",
    ),
    "methods": About("methods", "struct CanaryM(Int)\nfn CanaryM::m(x : CanaryM) -> Int { x.0 }"),
    "labelled-arguments": About(
        "labelled and optional arguments", "fn canary_labels(a~ : Int, b? : Int = a, c? : Int) -> Int? { c }"
    ),
    "pipes": About("`x |> f(y)`", "fn canary_pipe() -> Unit { 1 |> println }"),
    "globals": About("globals and constants", "const CANARY : Int = 1 + 1\nlet canary_global : Int = CANARY"),
    "assignment": About("assignment to variables, fields and elements"),
    "effects": About("printing in the middle of an expression"),
    "dropped-values": About("values that are computed and never used"),
    "opaque-values": About("operands that the optimiser cannot fold"),
    "shadowing": About("a name that hides another"),
    "awkward-names": About(
        "names that JavaScript reserves, and ones that are not ASCII", "fn canary_名(aé : Int) -> Int { aé }"
    ),
    "interpolation": About('`"\\{x}"`', 'fn canary_text(x : Int) -> String { "a\\{x + 1}" }'),
    "division": About("division, remainder and absolute value"),
    "bits": About("shifts, masks and bit counts"),
    "conversions": About("conversions between number types"),
    "rounding": About("floor, ceil, trunc, round and sqrt"),
    "formatting": About("numbers as text, in any radix", odds=0.6),
    "string-library": About("searching, trimming, padding and replacing in strings", odds=0.5),
    "array-library": About("the methods of arrays", odds=0.7),
    "higher-order": About("library calls that take a function", odds=0.7),
    "raising-callbacks": About("library calls that pass on their function's error", odds=0.8),
    "iterators": About("pipelines of iterators, and `until`", odds=0.4),
    "maps": About("Map, its literals and its patterns", odds=0.25),
    "cascades": About("`x..f()`, and StringBuilder", odds=0.5),
    "panics": About("`panic`, `abort` and `guard` without `else`, where they are never reached"),
    "wide-matches": About("many neighbouring arms, and enums of many constants"),
    "inlining": About(
        "`#inline`", "#inline\nfn canary_inline() -> Int { 1 }\n#inline(never)\nfn canary_never() -> Int { 1 }"
    ),
    "library-tables": About("one library call on several boundary values"),
}
