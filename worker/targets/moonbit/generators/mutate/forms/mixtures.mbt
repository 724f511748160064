// Forms in each other's company, where a value must keep its layout from one to the next. attributes.mbt explains the layout.

//= async results of many types
struct Pair { a : Int; b : Double }
async fn number(n : Int) -> Int { n }
async fn maybe(n : Int) -> Int? noraise { Some(n) }
async fn pair(n : Int) -> (Pair, Unit) { ({ a: number(n), b: 0.5 }, ()) }
fn run_async(f : async () -> Unit noraise) = "%async.run"
fn main { run_async(() => try! { let mut x = number(1); if maybe(x) is Some(y) { x += y }; println(pair(x).0.a) }) }

//= async closures and generics
async fn[T] twice(f : async () -> T) -> (T, T) { (f(), f()) }
async fn run(n : Int, step? : Int = 1) -> Int {
  async fn inner(k : Int) -> Int { if k > n { k } else { inner(k + step) } }
  let all = [for i in 0..<2 => i]
  for x in all { defer println(x); ignore(twice(() => inner(x))) }
  match (inner(0), "a") { (0 | 1, s) if inner(1) > s.length() => 1; _ => inner(2) }
}
fn run_async(f : async () -> Unit noraise) = "%async.run"
fn main { run_async(() => println(try! run(1))) }

//= value types in generics, closures and errors
#valtype
struct Spot { x : Int; y : Float }
suberror Lost { At(Spot) }
trait Place { spot(Self) -> Spot }
impl Place for Spot with spot(self) { self }
fn[T] pass(x : T, f : (T) -> T raise) -> T raise { f(x) }
fn main {
  let mut s = { x: 1, y: 2 }
  let move = () => s = { ..s, x: s.x + 1 }
  move()
  println((pass(s, p => raise At(p)) catch { At(p) => p; _ => (s as &Place).spot() }).x)
}

//= value types in loops and collections
#valtype
enum Step { Stay; Go(Int, Bool) } derive(Eq)
let first : Step = Go(1, true)
fn main {
  let all : FixedArray[Step] = FixedArray::make(2, first)
  let last = for i = 0, s = Stay; i < 2; { continue i + 1, all[i] } nobreak { s }
  all[0] = last
  println(all[:] is [Go(1..<3, _), ..] && [Some(last)][0] != None)
}

//= tuple structs around other things
struct Id(Int) derive(Eq, Hash, Compare, Default)
struct Maybe(Id?)
struct Chain((Int) -> Chain?)
struct Nothing(Unit)
let start : Maybe = Maybe(Some(Id(1)))
fn main { let all : ReadOnlyArray[Maybe] = [start, Maybe(None)]; println(all[0] is Maybe(Some(Id(1 | 2)))); println((Chain(_ => None).0)(1) is None); Nothing(()).0 }

//= constant tables
const ONE : Int = 1
enum Kind { Low; High }
let numbers : ReadOnlyArray[Int] = [ONE, -2, 3]
let pairs : FixedArray[(Int, Kind)] = [(1, Low), (2, High)]
let nested : ReadOnlyArray[ReadOnlyArray[Int?]] = [[Some(1), None], []]
let actions : Array[(Int) -> Int] = [x => x, Int::abs]
fn main { println(numbers[1] + pairs[0].0 + nested[0][0].unwrap() + actions[1](numbers[:][2])) }

//= functions and constructors as values
enum Box[T] { Full(T, size~ : Int); One(T) }
trait Make { make(Int) -> Self; grow(Self, by? : Int) -> Self = _ }
impl Make with grow(self, by?) { ignore(by); self }
impl Make for Int with make(n) { n }
fn[T : Make] build(n : Int) -> Box[T] { let f = T::make; let g = Full(_, size=n); g(Make::grow(f(n))) }
fn main { let b : (Int) -> Box[Int] = build; let add : (Int, Int) -> Int = Add::add; println(b(add(1, 2)) is Full(3, ..)); ignore([1].map(One(_))) }

//= expressions that never give a value
fn[T] never() -> T { panic() }
fn pick(n : Int, c : Bool) -> (Int, Double) raise {
  let a : Int = if c { return (1, 2) } else { n }
  let b = [a, if n > 5 { never() } else { 1 }, match n { 7 => fail(""); _ => 2 }]
  while n > 9 { ignore((1, if c { break } else { continue })) }
  (b[0], for ;; { if n > 0 { break 1.5 } })
}
fn main { println((try! pick(1, false)).0) }

//= defaults that use other parameters
struct Shelf[T] { items : Array[T] }
fn[T : Default] Shelf::at(self : Shelf[T], i? : Int = self.items.length() - 1, other? : T = T::default(), f? : (T) -> T = x => x) -> T { f(self.items.get(i).unwrap_or(other)) }
fn main { let s = { items: [1] }; println(s.at() + s.at(i=3) + (s |> Shelf::at(f=x => -x))); let g = s.at(i=_); println(g(0)) }

//= trait objects of generic and derived implementations
trait Walk : Show + ToJson { walk(Self, (Int) -> Unit) -> Unit }
enum Tree[T] { Leaf(T); Fork(Array[Tree[T]]) } derive(Show, ToJson)
impl Walk for Int with walk(self, f) { f(self) }
impl[T : Walk] Walk for Tree[T] with walk(self, f) { match self { Leaf(x) => x.walk(f); Fork(all) => all.each(t => t.walk(f)) } }
fn[T : Walk] hide(x : T) -> &Walk? { Some(x) }
fn main { if hide(Fork([Leaf(1)])) is Some(w) { w.walk(println); println(w); ignore(w as &Show) } }

//= wide matches on numbers and text
fn score(n : Int, s : StringView, b : BytesView) -> Int {
  match n { 0 => 1; 1 | 2 | 3 => 2; 4 => 3; 5 if s is ("a" | "bc") => 4; 6 => 5; 100 => 6; _ => match (s, b) { (['a'..='z', ..], [1, ..]) | ("", []) => 7; (_, [u4be(x), u4be(_), ..]) => x.reinterpret_as_int(); _ => 8 } }
}
fn main { println(score(5, "a", b"a")) }

//= generic errors and results
suberror Wrapped { Inner(Error, Int?) }
fn[T, E : Error] attempt(f : () -> T raise E) -> Result[T, E] { try f() catch { e => Err(e) } noraise { x => Ok(x) } }
fn unit(n : Int) -> Unit raise Wrapped { if n > 0 { raise Inner(Failure("a"), Some(n)) } }
fn wide(n : Int) -> Int raise { unit(n); guard n < 9 else { fail("") }; n }
fn main { println(attempt(() => unit(1)) is Err(Inner(Failure(_), Some(1)))); println(attempt(() => wide(0)).unwrap_or(1)) }

//= vectors
#valtype
struct Lanes { all : V128; n : Int }
fn main { let b = Bytes::make(17, 1); if b is [v128le(v), ..] { let l = { all: v, n: 1 }; println(@v128.i32x4_extract_lane([l][0].all, 0)) } }
