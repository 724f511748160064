"""The fuzzing dictionary: what an edit may write, for each role.

`$` is the text that stood there, and `$type`, `$value` and their like come from the program. `¦` parts the entries, and
`¶` is a line end.
"""

SCALARS = ("Int", "UInt", "Int64", "UInt64", "Int16", "UInt16", "Byte", "Float", "Double", "BigInt", "Char", "String")


def entries(text: str) -> tuple[str, ...]:
    return tuple(
        template.strip().replace("¶", "\n") for line in text.split("\n") for template in line.split(" ¦ ") if line
    )


_LITERALS = entries(r"""
0 ¦ -1 ¦ 255 ¦ 256 ¦ 65536 ¦ 2147483647 ¦ -2147483648 ¦ 4294967296 ¦ 18446744073709551616 ¦ 0xFFFFFFFF ¦ 0b1 ¦ 0o7
1_0 ¦ 1U ¦ 1L ¦ 1UL ¦ 1N ¦ -1N ¦ -0 ¦ -1U ¦ 0xFFN ¦ 1.0 ¦ -0.0 ¦ 1.0e400 ¦ 0x1.8p1 ¦ 1.0F ¦ 1. ¦ 0x1p9999 ¦ true ¦ ()
'a' ¦ '\u{10FFFF}' ¦ '\u{D800}' ¦ '\x80' ¦ '\o377' ¦ '😀' ¦ b'\xff' ¦ b'a' ¦ b"" ¦ b"\x00é" ¦ re"a*" ¦ re"" ¦ re"[z-a]"
"" ¦ "😀" ¦ "\u{0}" ¦ "\uD800" ¦ "\xff" ¦ "\{$name}" ¦ "a\{$value}b" ¦ "(" ¦ "[^a]" ¦ "a{2,1}" ¦ "(a|)*$" ¦ "_[_]"
"a b" ¦ re"$regex" ¦ re"^$regex$regex" ¦ "\{$value}\{$value}" ¦ b"\{$value}" ¦ "\{}" ¦ '' ¦ b'é' ¦ '\u{110000}' ¦ 0x
1e5 ¦ 1.5N ¦ 0x1.8 ¦ 0x1p-1074F ¦ 1.0e39F ¦ -9223372036854775809L ¦ 0b2 ¦ 1__ ¦ "\u{FFFFFFFFF}" ¦ b"\u{1}"
-0b1 ¦ -0o7 ¦ -0x1 ¦ -0x1.8p1 ¦ 007 ¦ 1_ ¦ 0XfF ¦ -0N ¦ 0b1N ¦ 1.E-3 ¦ 536870912
(¶  $|a\{$value}¶  #|b¶)
""")
_TYPES = SCALARS + entries("""
Unit ¦ Bool ¦ Bytes ¦ Error ¦ Json ¦ Self ¦ _ ¦ StringView ¦ BytesView ¦ SourceLoc ¦ ArgsLoc ¦ Failure ¦ &Show
&$Name ¦ $Name ¦ $Name[$type] ¦ $Name[_] ¦ Array ¦ Option ¦ Show ¦ (Unit, Unit) ¦ () -> Unit ¦ FuncRef[() -> Unit]
@list.List[Int] ¦ V128 ¦ Iter[$type] ¦ (async () -> Unit nocancel)
Missing ¦ &Missing ¦ @missing.T ¦ @list.Missing ¦ $name ¦ Self[$type] ¦ $Name[$type, $type] ¦ $Name[] ¦ $Name::$Name
Regex ¦ Iter2[$type, $type] ¦ MutArrayView[$type] ¦ UninitializedArray[$type] ¦ &Error ¦ &Eq ¦ &Self ¦ () ¦ T ¦ &T
""")
_VALUES = _LITERALS + entries("""
panic() ¦ abort("") ¦ ... ¦ _ ¦ [] ¦ {} ¦ { } ¦ None ¦ return ¦ return $value ¦ break ¦ break $value ¦ continue
$name ¦ continue $value ¦ raise $value ¦ fail("") ¦ $Name ¦ $Name($value) ¦ $Name(_) ¦ $Name::$name ¦ $Name::$Name
$Name::{  } ¦ $name(_) ¦ $name() ¦ _.$name() ¦ $name.$name ¦ $name.0 ¦ fn() {  } ¦ x => x ¦ async fn() {  }
{ $name, } ¦ null ¦ main ¦ { $name: $value } ¦ { ..$name } ¦ { "a": $value } ¦ [..$name] ¦ 0..<3 ¦ Default::default()
Show::to_string ¦ ignore ¦ println ¦ for ;; {  } ¦ while false {  } ¦ $name = $value ¦ $Name::$name(_) ¦ Some
Ref::new ¦ @$name.$name ¦ [||] ¦ [|$value|] ¦ break l~ $value ¦ b"\\{$name}" ¦ $name <+ "\\{$value}" ¦ missing
Missing ¦ Missing($value) ¦ Missing::$name ¦ $Name::{ $field } ¦ $Name::{ ..$value, $field } ¦ $name($item)
$Name($item, $item) ¦ $name($item, $item) ¦ $Name::$Name($item) ¦ &$Name::$name ¦ $Name::$name($item)
$name.$name($item) ¦ fn($parameter) -> $type { $value } ¦ ($parameter, $parameter) => $value
fn($parameter) raise $type { $value } ¦ match $value { $arm; $arm } ¦ match $value {  } ¦ loop $value { $arm }
$value catch { $arm } ¦ $value catch! { $arm } ¦ lexmatch $value { $lexer => $value; _ => $value }
lexscan $value with longest { $lexer => $value; $lexer => $value } ¦ $value =~ $lexer ¦ $value is $pattern
$name <+ { "a": $value } ¦ $name <? "\\{$value}" ¦ $name[$value:$value] ¦ ∀ $name : $type, $value ¦ ($value → $value)
continue l~ $value, $value ¦ { $literal: $value, $literal: $value } ¦ [for $pattern in $value if $value => $value]
[|for $name = $value; $value; $name = $value => $value|]
[for $name, $pattern in $value; $name = $value; $name = $value => $value] ¦ $value>..$value ¦ (_ : $type) ¦ _.$name
""")
_PATTERNS = _LITERALS + entries("""
x ¦ _ ¦ $name ¦ $Name ¦ $Name(_) ¦ $Name(..) ¦ $Name($name~) ¦ $Name($name=$pattern, ..) ¦ $Name::$Name ¦ [] ¦ [..]
{  } ¦ { .. } ¦ { $name, .. } ¦ (_, _) ¦ None ¦ [.. x] ¦ [x, .., y] ¦ [.. "ab", x] ¦ [u1be(x), ..] ¦ [i64le(x), .. y]
[u0be(_)] ¦ { "a": x, .. } ¦ { "a"? : None, .. } ¦ { 1: _, .. } ¦ _..<0 ¦ 'a'..='z' ¦ $literal..=$literal ¦ _..<_
$Name..<$Name ¦ Null ¦ Number(x, ..) ¦ Failure(x) ¦ [.. $Name, ..] ¦ $Name::_ ¦ [v128le(x), ..]
($pattern with $name = $value) ¦ (re"^a", after=x) ¦ re"^a+" as x ¦ Missing ¦ Missing(x) ¦ Missing::$Name($pattern)
$Name($pattern, $pattern) ¦ $Name::{ $name, .. } ¦ @list.Empty ¦ (x, x) ¦ [bytes(1, $pattern), ..]
[bytes($literal, x)] ¦ [u4be($pattern), i4be($pattern), ..] ¦ [.., u16le($pattern)] ¦ $lexer ¦ [u65be(x), ..]
[u1le(x), .. y] ¦ [.. x, .. y] ¦ [.. $literal, $pattern] ¦ [$pattern, .. as x] ¦ $Name..=$literal ¦ ()
{ $literal: $pattern, $literal? : $pattern } ¦ { $name: $pattern, $name: $pattern } ¦ $Name($name=$pattern, $name~)
$literal..<_ ¦ _..=$literal ¦ $name($pattern) ¦ Ok($pattern) ¦ Err($pattern) ¦ Array([$pattern]) ¦ $Name() ¦ Error::_
""")
_STATEMENTS = entries("""
() ¦ let $pattern = $value ¦ let mut $name = $value ¦ let $name : $type = $value ¦ let _ = $value ¦ ignore($value)
$value ¦ defer $value ¦ guard $value ¦ guard $name is $pattern ¦ guard $name is $pattern else { $value }
$name += $value ¦ $name.$name = $value ¦ $name[$value] = $value ¦ fn $name() { $value } ¦ letrec $name = () => $name()
return ¦ errdefer $value ¦ guard! $name is $pattern ¦ l~: { $statement } ¦ for $pattern in $value { $statement }
proof_assert $value ¦ async fn $name() { $value }
proof_let $name = $value; () ¦ var $name = $value ¦ let $pattern : $type = $value ¦ $name[$value] += $value
$name.$name += $value ¦ $name.0 = $value ¦ $Name::$name = $value ¦ for $pattern, $pattern in $value { $statement }
for $name = $value, $name = $value; $value; $name = $value { $statement } nobreak { $value } ¦ l~~: { $statement }
while $value is $pattern { $statement } ¦ letrec $name : $type = $value and $name = fn($parameter) { $value }
for $name in $value { $statement } where { $clause } ¦ fn $name($parameter, $parameter) -> $type { $value }
""")
_DECLARATIONS = entries("""
type $Name = $type ¦ type $Name ¦ type $Name[T] = $type ¦ const $Name : $type = $value ¦ const $Name = $value
let $name = $value ¦ let $name : $type = $value ¦ fn init { $statement } ¦ test { $statement } ¦ impl $Name for $type
impl Show for $type with output(_, _) { $statement } ¦ impl $Name with $name(_) { $value } ¦ trait $Name : $Name {}
impl[T] $Name for T with $name(_) { $value } ¦ impl $Name for &$Name with $name(_) { $value }
suberror $Name { $Name } ¦ fn $Name::$name(self : Self) -> $type { $value } ¦ fn $Name::$Name() -> $Name { $value }
struct $Name($type) ¦ using @builtin {type $Name} ¦ using @list {$name, type List as $Name}
declare fn $name() -> $type ¦ declare type $Name ¦ declare impl $Name for $type ¦ extenum $Name += { $Name }
enum $Name {} ¦ struct $Name {} ¦ fn[T] $name(x : T) -> T { x } ¦ extend $Name with $Name::{$name}
extend $type with Show::{output} ¦ impl $Name for $type with fn[T] $name(_, x : T) { x }
enumview $Name { $member } for $type with $name($name) { $value } ¦ extern type $Name ¦ suberror $Name[$generic]
fn[$generic] $name($parameter, $parameter) -> $type { $value }
fn $name($parameter) -> $type where { $clause } { $value }
fn[$generic] $Name::$name($parameter) -> $type raise $type { $value } ¦ fn $name(self : $type) -> $type { $value }
impl[$generic] $Name for $type with $name($parameter) -> $type { $value } ¦ impl[$generic] $Name for $type
trait $Name : $Name + $Name { $member } ¦ struct $Name[$generic] { $member } derive($derived) ¦ test ($parameter) {  }
enum $Name[$generic] { $member; $member } derive($derived) ¦ type $Name[$generic] = $Name[$type]
async test { $value } ¦ extenum $Name[$generic] { $member } ¦ extenum $Name[$generic] += { $member }
extenum @builtin.$Name += { $member } ¦ fn $name($parameter) -> $type = "a" "b"
extern "js" fn $name($parameter) -> $type = "a" ¦ const $Name = $lexer
extern "wasm" fn $name($parameter) -> $type = "(func $wasm $wasm $wasm)"
extern "C" fn $Name::$name($parameter) = "a" ¦ impl $Name for $type with $name($parameter) = "(func $wasm)"
pub using @builtin {trait $Name as $Name, $name as $Name} ¦ declare fn[$generic] $Name::$name($parameter) -> $type
declare impl[$generic] $Name for $type ¦ declare type $Name[T] ¦ fn &$Name::$name($parameter) -> $type { $value }
extend &$Name with $Name::{$name, $name} ¦ fn main($parameter) {  }
fn[$generic] $Name::$Name($parameter) -> $type { $value } ¦ const $Name : $type = $literal $operator $literal
""")
_TRAITS = entries("Eq ¦ Compare ¦ Hash ¦ Show ¦ Debug ¦ Default ¦ ToJson ¦ FromJson ¦ Arbitrary ¦ Shrink ¦ $Name")
_ATTRIBUTES = entries("""
#inline ¦ #inline($attribute) ¦ #deprecated ¦ #deprecated($attribute) ¦ #alias($name) ¦ #alias($Name) ¦ #alias("_[_]")
#alias($name, $attribute) ¦ #alias("_[_]=_") ¦ #alias("_[_:_]") ¦ #as_free_fn ¦ #as_free_fn($name, $attribute)
#valtype ¦ #callsite(autofill($name)) ¦ #callsite(migration($name, $attribute)) ¦ #callsite($attribute)
#cfg($attribute) ¦ #cfg(false) ¦ #locals($name) ¦ #label_migration($name, alias=$name)
#label_migration($name, allow_positional=true) ¦ #label_migration($name, $attribute, $attribute) ¦ #borrow($name)
#owned($name) ¦ #proof_pure ¦ #proof_import($literal) ¦ #proof_external($literal, $literal) ¦ #warnings($literal)
#module($literal) ¦ #alert($name, $literal) ¦ #external ¦ #export_name($literal) ¦ #valtype_embeddable
#must_implement_one($name, $name) ¦ #must_implement_one ¦ #skip ¦ #visibility(change_to="abstract")
#visibility($attribute) ¦ #unsafe_cycle_free ¦ #unsafe_skip_stub_check ¦ #doc(hidden)
#internal($attribute, $literal) ¦ #coverage.skip ¦ #builtin.valtype ¦ #$name.$name($attribute)
""")

OF_ROLE = {
    "literal": _LITERALS,
    "value": _VALUES,
    "type": _TYPES,
    "pattern": _PATTERNS,
    "statement": _STATEMENTS,
    "declaration": _DECLARATIONS,
    "arm": entries("""
$pattern => $value ¦ _ => $value ¦ $pattern if $value => $value ¦ $pattern if $name is $pattern => $value
$pattern | $pattern => $value
"""),
    "block": entries("{  } ¦ { ... } ¦ { panic() } ¦ { $value } ¦ { $statement } ¦ { _ => $value }"),
    "definition": _DECLARATIONS,
    "item": entries("$name~ ¦ $name? ¦ $name=$value ¦ $name?=$value ¦ _ ¦ $name=_ ¦ $value"),
    "field": entries("$name: $value ¦ $name ¦ $literal: $value ¦ ..$value"),
    "parameter": entries("""
$name~ : $type ¦ $name? : $type ¦ $name? : $type = $value ¦ _ ¦ _ : $type ¦ self : Self ¦ $name ¦ $name~
$name : $type ¦ $name~ : $type = $value ¦ $name? = $value ¦ $name~ : SourceLoc = _ ¦ self~ : Self ¦ self ¦ _~ : $type
"""),
    "member": entries("""
mut $name : $type ¦ $name : $type ¦ $Name ¦ $Name($type) ¦ $Name($name~ : $type) ¦ $Name(mut $name~ : $type) ¦ $Name()
$Name = $literal ¦ $name(Self) -> $type ¦ $name() -> Self = _ ¦ priv $name : $type
async $name(Self, $name? : $type) -> $type ¦ fn[T : $Name] $name(Self, T) -> $type
fn[$generic] $name($type, $parameter) -> $type raise $type = _ ¦ $Name($type, $type) = $literal ¦ $Name(mut $type)
fn new($parameter) -> $type ¦ $Name($name? : $type) ¦ $name(Self) -> Self ¦ $name($parameter) -> $type raise?
$Name::$Name
"""),
    "generic": entries("T ¦ _ ¦ $Name ¦ $Name : $Name ¦ T : $Name + $Name ¦ E : Error"),
    "attribute": _TRAITS
    + entries("""
$name ¦ $name=$literal ¦ $name=$name ¦ $name($attribute) ¦ $name() ¦ $Name($attribute) ¦ $literal ¦ true ¦ fill=true
fill=false ¦ alias=$name ¦ deprecated ¦ deprecated=$literal ¦ visibility="pub" ¦ visibility="priv"
change_to="readonly" ¦ msg=$literal ¦ not($attribute) ¦ any() ¦ all($attribute) ¦ target="js" ¦ platform="windows"
$name.$name ¦ @a.$name
"""),
    "derived": _TRAITS
    + entries("""
ToJson($option) ¦ FromJson($option) ¦ ToJson($option, $option) ¦ FromJson($option, $option) ¦ Debug(ignore=$Name)
Debug(ignore=[$Name, $value]) ¦ $Name($option) ¦ $derived, $derived
"""),
    "option": entries("""
style="flat" ¦ style="legacy" ¦ repr(tag="t") ¦ repr(tag="t", contents="c") ¦ repr(untagged) ¦ repr(ext_tagged)
default ¦ default=$value ¦ rename_all="camelCase" ¦ rename_fields="UPPERCASE" ¦ rename_cases="kebab-case"
rename=$literal ¦ fields($name($option)) ¦ cases($Name($option)) ¦ case_repr($option) ¦ case_repr(tuple)
case_repr(object) ¦ $item
"""),
    "annotation": _ATTRIBUTES,
    "clause": entries("""
proof_reasoning: "a" ¦ proof_require: $value ¦ proof_ensure: $name => $value ¦ proof_invariant: $value ¦ $field
proof_decrease: $value ¦ proof_axiomatized: $value ¦ proof_yield: $value ¦ $clause, $clause
"""),
    "lexer": entries("""
re"^a" ¦ re"$regex" ¦ re"^$regex" ¦ (re"^$regex" as $name) ¦ ($lexer + $lexer) ¦ ($lexer | $lexer) ¦ ($lexer as x)
$Name ¦ ($lexer, after=$name) ¦ ($lexer, before=$name, after=_) ¦ ($lexer, before~, $name~) ¦ $name ¦ _ ¦ "a"
"""),
    "regex": entries(r"""
a ¦ b ¦ . ¦ ^ ¦ $ ¦ [a-c] ¦ [^a] ¦ [^] ¦ [] ¦ 😀 ¦ [😀-😎a] ¦ \u{10FFFF} ¦ \uD800 ¦ \b ¦ \B ¦ \d ¦ \xFF ¦ [[:alpha:]]
() ¦ $regex$regex ¦ $regex$regex$regex ¦ ($regex|$regex) ¦ ($regex|) ¦ ($regex)* ¦ ($regex)+? ¦ ($regex)? ¦ ($regex){0}
($regex){2,3} ¦ ($regex){1,} ¦ (?<x>$regex) ¦ (?i:$regex) ¦ (?:$regex)*? ¦ (?=$regex) ¦ [^\u{0}-\u{10FFFF}] ¦ \1
"""),
    "wasm": entries("""
nop ¦ (param i32) ¦ (result i32) ¦ (param (ref any)) ¦ (local i64) ¦ local.get 0 ¦ (i32.const $literal) ¦ ($wasm $wasm)
(f64.const $literal) ¦ block $wasm end ¦ (if $wasm (then $wasm)) ¦ br_table 0 ¦ (i32.load offset=$literal) ¦ ref.null
(v128.const i32x4 $literal) ¦ call_indirect ¦ (type $literal) ¦ (import $literal) ¦ (export) ¦ ) ¦ (loop $wasm) ¦ else
"""),
    "name": entries(
        "self ¦ main ¦ init ¦ new ¦ iter ¦ iter2 ¦ op_get ¦ op_as_view ¦ to_string ¦ length ¦ é ¦ _x ¦ get"
    ),
    "Name": (
        *SCALARS,
        *_TRAITS,
        *entries("Unit ¦ Bool ¦ Self ¦ Error ¦ Some ¦ None ¦ Array ¦ FixedArray ¦ Add ¦ Ref ¦ É ¦ Missing ¦ T"),
    ),
    "operator": entries("+ ¦ - ¦ * ¦ / ¦ % ¦ == ¦ < ¦ >= ¦ && ¦ || ¦ & ¦ | ¦ ^ ¦ << ¦ >> ¦ |> ¦ <| ¦ <+ ¦ <? ¦ =~"),
}

AROUND = {
    "value": entries("""
($) ¦ ($ : $type) ¦ ($ : _) ¦ { $statement; $ } ¦ { let x = $; x } ¦ { let mut x = $; x = x; x } ¦ (fn() { $ })()
(() => $)() ¦ (x => x)($) ¦ $ |> (x => x) ¦ ($, $value).0 ¦ [$][0] ¦ Some($).unwrap() ¦ Ref::new($).val ¦ -($) ¦ !($)
if true { $ } else { panic() } ¦ if $value is $pattern { $ } else { $ } ¦ match $ { x => x }
match $ { $pattern => $value } ¦ match $value { $pattern => $; _ => $ } ¦ try { $ } catch { _ => panic() }
try { $ } catch { $pattern => $value } ¦ try { $ } catch { e => raise e } noraise { x => x } ¦ try! ($) ¦ try? ($)
(try? ($)).unwrap() ¦ { defer $value; $ } ¦ for ;; { break $ } ¦ for x = $; ; { break x }
while false {  } nobreak { $ } ¦ for _ in 0..<1 {  } nobreak { $ } ¦ loop $ { x => x } ¦ for x in $ { $statement }
[for x in $ => x] ¦ [for _ in 0..<1 => $][0] ¦ { guard $value; $ } ¦ $ as &$Name ¦ $ as &Show ¦ ($) is $pattern
($).$name ¦ ($).$name() ¦ ($)..$name() ¦ ($)($value) ¦ ($)[:] ¦ ($)[$value] ¦ $ |> $name ¦ $ |> $Name
$ |> $name(_, $value) ¦ $ |> _.$name() ¦ $name <| $ ¦ "\\{$}" ¦ [..$] ¦ [$, ..[]] ¦ ($ : Json)
{ ..$, $name: $value } ¦ { "a": $ } ¦ { fn f() { $ }; f() } ¦ { letrec f = () => $ and g = () => f(); g() } ¦ $Name($)
{ ignore($); $ } ¦ { let _ = $; $ } ¦ { return $ } ¦ ($) + ($) ¦ ($) == ($) ¦ ($) =~ re"a" ¦ async fn() { $ } ¦ ($).0
lexmatch $ with longest { re"^a" => $value; _ => $value } ¦ { let (x, _) = ($, $value); x } ¦ { let [x] = [$]; x }
lexscan $ { re"^a" => $value; _ => $value } ¦ (l~: { $ }) ¦ (l~: { break l~ $ }) ¦ { errdefer $value; $ } ¦ [|$|]
[|..$|] ¦ [|for x in $ => x|] ¦ [|for _ in 0..<1 => $|] ¦ b"\\{$}" ¦ match None { Some(x) | (None with x = ($)) => x }
"""),
    "type": entries("""
($)? ¦ Array[$] ¦ FixedArray[$] ¦ ReadOnlyArray[$] ¦ ArrayView[$] ¦ Ref[$] ¦ Iter[$] ¦ Map[$, $] ¦ Result[$, $type]
($, $) ¦ () -> $ ¦ ($) -> $type ¦ (async () -> $) ¦ (() -> $ raise?) ¦ (() -> $ raise) ¦ (() -> $ raise $Name)
(() -> $ raise _) ¦ $[$type] ¦ &$ ¦ FuncRef[$] ¦ FuncRef[($) -> $] ¦ $Name[$] ¦ ($)
"""),
    "pattern": entries("""
($) as x ¦ ($) as $name ¦ ($ | $pattern) ¦ ($ | $) ¦ ($ | _) ¦ (_ | $) ¦ ($ : $type) ¦ ($ : _) ¦ Some($) ¦ $Name($)
($, _) ¦ [$] ¦ [$, ..] ¦ [.., $] ¦ [.. $] ¦ { $name: $, .. } ¦ { "a": $, .. } ¦ [u8be($), ..]
($ with x = $value) ¦ ($ | (_ with $name = $value))
"""),
    "statement": entries("""
if $value { $ } ¦ if false { $ } ¦ while $value { $ } ¦ for _ in 0..<2 { $ } ¦ for x, y in $value { $ } ¦ defer { $ }
l~: for ;; { $; break l~ } ¦ l~: while true { $; continue l~ } ¦ (fn() { $ })() ¦ try { $ } catch { _ => () }
{ $; () } ¦ fn f() { $ } ¦ async fn f() { $ } ¦ fn f() raise? { $ } ¦ match $value { $pattern => { $ }; _ => () }
ignore([for _ in 0..<1 => { $ }]) ¦ errdefer { $ } ¦ l~: { $; break l~ } ¦ ignore([|for _ in 0..<1 => { $ }|])
"""),
    "member": entries("mut $ ¦ priv $ ¦ pub $ ¦ async $ ¦ $annotation¶  $ ¦ $ = _ ¦ $ = 1 ¦ $ raise?"),
    "definition": entries("""
pub $ ¦ priv $ ¦ pub(all) $ ¦ pub(open) $ ¦ #valtype¶$ ¦ #valtype¶$ ¦ #valtype_embeddable¶$ ¦ declare $ ¦ $annotation¶$
$annotation¶$ ¦ $annotation¶$annotation¶$ ¦ $ derive($derived) ¦ $ derive($derived) ¦ $ derive($derived, $derived)
"""),
    "declaration": entries("""
pub $ ¦ priv $ ¦ async $ ¦ declare $ ¦ declare $¶$ ¦ $annotation¶$ ¦ $annotation¶$ ¦ $annotation¶$ ¦ $annotation¶$
$annotation¶$annotation¶$
"""),
}
