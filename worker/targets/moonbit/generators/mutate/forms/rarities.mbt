// Syntax that little real code has. attributes.mbt explains the layout.

//= quantifiers and contracts
fn down(n : Int, all : Array[Int]) -> Int where { proof_require: ∀ i : Int, i > 0 → i > -1, proof_decrease: n, proof_reasoning: "it falls" } {
  proof_assert ∃ k : Int, k == n
  for x in all; sum = 0; sum = sum + x { } nobreak { sum } where { proof_invariant: sum >= 0, proof_yield: r => r >= 0 }
}
fn given(n : Int) -> Int where { proof_axiomatized: true, proof_ensure: r => r > 0 } { n }
fn main { println(down(given(1), [1, 2])) }

//= writing objects and templates to any type
struct Pen { mut count : Int }
fn Pen::write_object_begin(self : Pen) -> Unit { self.count += 1 }
fn[T : Show] Pen::write_object_field(self : Pen, key : String, value : T) -> Unit { println("\{self.count}\{key}\{value}") }
fn Pen::write_object_end(self : Pen) -> Unit { println(self.count) }
fn Pen::write_string(_ : Pen, text : String) -> Unit { println(text) }
fn[T : Show] Pen::write_string_interpolation(_ : Pen, value : T) -> Unit { println(value) }
fn main { let pen = { count: 0 }; pen <+ { "a": 1, "b": "c" }; Some(pen) <? "d\{pen.count}e" }

//= runs of bytes in patterns
fn frame(b : Bytes) -> Int { match b { [bytes(2, [x, _]), u4be(_), i4be(y)] => x.to_int() + y; [bytes(1, b"a" as head), .. rest, u8be(0..<9)] => head.length() + rest.length(); [.., u16le(z)] => z.reinterpret_as_int(); _ => 0 } }
fn main { println(frame(b"ab\xff")); println(frame(b"abc\x01")); println(frame(b"xy")) }

//= older spellings
extern type Handle
struct Count(Int)
fn get(self : Count) -> Int { self.0 }
fn Count::iterator(self : Count) -> Iter[Int] { [self.0].iter() }
fn risky!(n : Int) -> Int!Failure { if n > 1 { raise Failure("a") }; n }
fn again(n : Int) -> Int raise { risky(n) catch! { Failure("b") => 0 } }
fn main { var n = 0; for i in 0..=2 { n += i }; for x in Count(n) { try again(x) catch { _ => println(Count(x).get()) } else { y => println(y) } } }

//= transparent labels
fn main { for i in 0..<3 { let n = found~~: { if i == 1 { continue }; if i == 2 { break found~~ 7 }; i }; println(n) } }

//= loops with two kinds of variable
fn main {
  println(for i, x in [3, 4]; sum = 0, last = 0; sum = sum + x * i, last = x { if x > 9 { continue sum, last } } nobreak { sum + last })
  println([for x in 0..<3; sum = 1; sum = sum + x if x > 0 => sum])
  println([|for a = 0, b = 1; a < 5; a = b, b = a + b => a|].to_array())
}

//= derived shrinking and hidden fields
struct Secret(Int)
struct Entry[T] { key : T; secret : Secret } derive(Debug(ignore=[Secret]))
enum Move { Stay; Step(Int, far~ : Bool) } derive(Shrink, Arbitrary, Debug)
fn main { debug(Entry::{ key: Step(1, far=true), secret: Secret(2) }); debug(Stay) }

//= derived JSON layouts
enum Note { Rest; Tone(Int, loud~ : Bool) } derive(ToJson(repr(tag="t", contents="c")), FromJson(repr(tag="t", contents="c")))
struct Song { notes : Array[Note]; speed : Int } derive(ToJson(rename_all="UPPERCASE"), FromJson(rename_all="UPPERCASE", fields(speed(default=1))))
fn main { let j = { notes: [Rest, Tone(1, loud=true)], speed: 2 }.to_json(); println(j.stringify()); let s : Song = try! @json.from_json(j); println(s.speed) }

//= callsite migration and proof attributes
#callsite(migration(by, fill=true))
fn step(n : Int, by? : Int = 1) -> Int { n + by }
#proof_import("a")
#proof_external("a", "b")
fn zero() -> Int { 0 }
fn main { println(step(zero(), by=2)) }

//= constants of every kind
const LETTER : Char = 'a'
const SMALL : Int16 = -2
const BIG : UInt64 = 18446744073709551615
const HALF : Float = 0.5
const RAW : Bytes = b"ab"
const BOTH : Bool = true
const TEXT : String = "\{LETTER}\{BOTH}"
const DIGITS : Regex = (re"[0-9]" + re"x") | re"y"
fn main { println((LETTER, SMALL, BIG) is (LETTER..='z', SMALL..<0, BIG)); println(b"abc" is [.. RAW, _]); println({ "a": HALF } is { "a": HALF, .. }); println(TEXT =~ DIGITS) }

//= aliases of traits, constructors and errors
using @builtin {trait Eq as Same, type Failure as Oops}
#alias(Sized)
trait Size { #alias(count)
  fn size(Self) -> Int }
suberror Late { Late(Int) }
type Slow = Late
struct Wrap[T](T)
type Boxed = Wrap[Int]
impl Sized for Boxed with fn size(self) { self.0 }
fn[T : Same + Size] check(a : T) -> Int raise Slow { if a == a { raise Slow::Late(a.size()) }; 0 }
impl Same for Boxed with fn equal(a, b) { a.0 == b.0 }
fn main { println(check(Wrap(1)) catch { Slow::Late(n) => n }); println((try? fail("")) is (Err(Oops::Failure(_)) | Ok(1))) }

//= implicit conversions
fn view(a : ArrayView[Int], s : StringView, b : BytesView) -> Int { a.length() + s.length() + b.length() }
fn show(all : Array[&Show], j : Json, e : Error) -> Unit { for x in all { println(x) }; println(j.stringify()); println(e is Failure(_)) }
fn main { let (a, f) : (_, FixedArray[Int]) = ([1], [2, 3]); println(view(a, "ab", b"c") + view(if a is [] { a } else { f }, ['a'], [1, 2])); show([1, "a", 'b'], [a, { "k": f }], Failure("")) }

//= a type from another package
// lib/main.mbt
pub struct Stock[T] { mut count : Int; items : Array[T]; priv mark : Bool }
pub fn[T] Stock::Stock(item : T, count? : Int = spare()) -> Stock[T] { { count, items: [item], mark: true } }
fn spare() -> Int { println("spare"); 2 }
type Token
pub(all) enum Kind { Plain; Held(Token?, size~ : Int) }
pub const MOST : Int = 2
#alias("_[_]")
pub fn[T] Stock::at(self : Stock[T], i : Int) -> T { self.count -= 1; self.items[i] }
// main.mbt
fn @lib.Kind::size(self : @lib.Kind) -> Int { match self { Held(_, size=@lib.MOST) => 1; @lib.Kind::Plain | Held(_) => 0 } }
fn main { let s = @lib.Stock("a"); println(s[0]); let { count, .. } = s; println(@lib.Held(None, size=count + 1).size()) }

//= traits and errors from another package
// lib/main.mbt
pub(open) trait Shape { fn area(Self) -> Int; fn twice(Self, by? : Int) -> Int raise = _ }
impl Shape with fn twice(self, by?) { if by is Some(0) { raise Flat(self.area()) }; Shape::area(self) * 2 }
pub trait Sealed { fn id(Self) -> Int }
pub impl Sealed for Int with fn id(self) { self }
pub(all) suberror Flat { Flat(Int) }
pub(all) extenum Event { Start }
#inline
pub fn weigh(e : Event, s : &Shape) -> Int { match e { Start => 0; _ => s.area() } }
// main.mbt
struct Square(Int)
impl @lib.Shape for Square with fn area(self) { self.0 * @lib.Sealed::id(self.0) }
extend Square with @lib.Shape::{twice}
extenum @lib.Event += { Stop(Int) }
fn main { println(Square(2).twice(by=0) catch { @lib.Flat(n) => n; _ => 0 }); println(@lib.weigh(Stop(1), Square(3))) }

//= names through a third package
// base/main.mbt
#valtype
pub(all) struct Spot { x : Int; y : Double } derive(Eq)
pub(all) enum Way[T] { Up; Down(T) }
pub(open) trait Named { fn name(Self) -> String }
pub impl Named for Spot with fn name(self) { "\{self.x}" }
#alias(origin)
pub fn zero(x? : Int = 0) -> Spot { { x, y: 0 } }
pub let start : Way[Spot] = Down(zero(x=1))
// lib/main.mbt
pub using @base {type Spot, trait Named, origin as home, start}
pub type Path = @base.Way[Spot]
// main.mbt
using @lib {type Path, home}
fn main { if @lib.start is Path::Down(s) { println(@lib.Named::name(s)); println(s == @lib.Spot::{ ..s, y: home(x=2).y }) } }

//= numbers in other bases, and keys of other types
const MASK : Double = 0b11
fn main {
  let j : Json = [0o7, -0x1, 1_0]
  println((j is [0b111, -1, ..], MASK, (0o7 : Float), -0b1N))
  println(Map([(1L, 'a')]) is { 0x1: 'a', -2? : None, .. } && Map([(b"a", 1.5)]) is { b"a": 1.5, .. })
}
