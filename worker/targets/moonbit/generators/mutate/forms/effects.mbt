// Programs whose output depends on when each operand is read. attributes.mbt explains the layout.

//= variables that change between operands
struct Pair { a : Int; b : Int }
fn mix(a : Int, b : Int, c? : Int = a) -> Int { a * 100 + b * 10 + c }
fn main {
  let mut x = 1
  println(x + { x += 1; x } * x)
  println(mix(x, { x = 5; x }, c=x))
  let p = { b: x, a: { x = 7; x } }
  println((p.a, p.b, [x, { x = 9; x }], "\{x}\{{ x = 0; x }}"))
}

//= fields and elements that change between operands
struct Cell { mut n : Int; mut all : FixedArray[Int] }
fn Cell::bump(self : Cell) -> Int { self.n += 1; self.all[0] += 2; self.n }
fn main {
  let c = { n: 0, all: [1, 2, 3] }
  c.n += c.bump()
  c.all[c.n] += c.bump()
  c.all[0] = { c.all = [4, 5, 6]; c.n }
  let d = { ..c, n: c.bump() }
  println((c.n - c.bump(), c.all[0], c.bump(), d.n, d.all))
}

//= receivers and callees that change
struct Id { n : Int }
fn Id::plus(self : Id, k : Int) -> Int { self.n + k }
fn main {
  let mut id = { n: 1 }
  let mut f = (k : Int) => k + 1
  let mut all = [1, 2]
  println(id.plus({ id = { n: 5 }; 1 }))
  println(f({ f = k => k * 9; 2 }))
  println(all[{ all = [7, 8]; 0 }])
  println(id.n |> f |> Id::plus({ id = { n: 0 }; id }, _))
}

//= closures over loop variables
fn main {
  let all : FixedArray[() -> Int] = [() => 0, () => 0, () => 0]
  let mut shared = 0
  for i = 0, j = 5; i < 2; i = i + 1, j = i { let mut own = j; all[i] = () => { own += 1; shared += i; own + j } }
  while shared < 1 { let k = shared; all[2] = () => k + shared; shared += 1 }
  for f in all { println(f() + f()) }
}

//= loop variables that swap
fn turned(n : Int, a : Int, b : (Int, Double)) -> Int { if n == 0 { a * 10 + b.0 } else { turned(n - 1, b.0, (a, b.1)) } }
fn main {
  println(turned(3, 1, (2, 0.5)))
  println(for i = 0, p = (1, 2), o = Some(3); i < 3; { match o { Some(k) => continue i + 1, (p.1, k), None; None => continue i + 1, (p.1, p.0), Some(p.0) } } nobreak { (p, o) })
  println(loop (2, 1, 5) { (0, a, b) => a - b; (n, a, b) => continue (n - 1, b, a) })
}

//= payloads that change after a match
enum Slot { Empty; Full(mut n~ : Int, mut next~ : Slot) }
fn main {
  let mut s = Full(n=1, next=Full(n=2, next=Empty))
  match s { Full(n~, next=Full(n=m, ..) as inner) as outer => { outer.n = 5; inner.n += n; outer.next = Empty; s = inner; println(n + m + outer.n) }; _ => () }
  let all = [1, 2]
  if all is [a, .. rest] && { all[0] = 7; all[1] = 8; s is Full(n=3, ..) } { println(a + rest[0]) }
}

//= results that a defer changes
suberror Stop { Stop(Int) }
fn early(r : Ref[Int], n : Int) -> Int raise Stop {
  let mut x = n
  defer { x = 0; r.val += 1 }
  errdefer { r.val *= 2 }
  if n == 0 { return r.val }
  if n == 1 { raise Stop(x + r.val) }
  x
}
fn main { let r = Ref(1); for n in 0..<3 { println(early(r, n) catch { Stop(k) => -k }); println(r.val) } }

//= value types that are copied
#valtype
struct Vec { x : Int; y : Double }
#valtype
enum Hit { Miss; At(Int, Int) }
struct Body { mut at : Vec; mut hit : Hit }
fn sum(a : Vec, b : Vec) -> Vec { { x: a.x + b.x, y: a.y - b.y } }
fn main {
  let mut v = { x: 1, y: 2 }
  let b = { at: v, hit: At(1, 2) }
  let all = [v, v]
  v = { x: v.y.to_int(), y: v.x.to_double() }
  all[0] = sum(all[0], { all[0] = v; b.at })
  b.at = sum(b.at, { b.at = v; v })
  if b.hit is At(p, q) { b.hit = At(q, p); println(p * 10 + q) }
  println("\{all[0].x} \{b.at.y} \{v.x}")
}

//= narrow numbers that overflow
struct Small { mut a : Int16; b : UInt16; c : Byte }
fn[T : Add] twice(x : T) -> T { x + x }
fn main {
  let s = { a: 32767, b: 65535, c: 200 }
  s.a += 2
  let all : FixedArray[Int16] = [s.a, -s.a, s.a * 3, s.a >> 1]
  println((twice(s.a), twice(s.b), twice(s.c), Some(s.a - 9), all, s.b << 3, s.c - 201 < s.c))
  println(match s.b + 2 { 1 => 1; 2..<_ => 2; _ => 3 })
}

//= options of every width
fn[T : Show + Eq] look(x : T) -> Unit { let all = [Some(x), None]; println(all); println(all[0] == Some(x) && Some(all[1]) is Some(None)) }
fn main { look(-1); look((-1 : Int16)); look(4294967295U); look(b'\xff'); look('\u{0}'); look(()); look(false); look((-1 : Float)); look(""); look((None : Int?)) }

//= async code that runs
fn run_async(f : async () -> Unit noraise) = "%async.run"
async fn say(n : Int) -> Int { println(n); if n > 8 { raise Failure("") }; n }
fn main {
  run_async(() => {
    let mut x = 1
    try { defer println(x); x += say(x) + { x = 4; say(2) }; for i in 0..<3 { errdefer println(i); if say(i) > 0 || say(5) > 9 { x = say(x + 4) } } } catch { _ => println(-x) }
  })
}

//= operations that the compiler writes inline
fn main {
  let (a, b) : (Int, Int) = (3, 5)
  println(a.compare(b))
  println(a.max(b) - b.min(a))
  println((a < b, a == b, a >= b))
  println((a << 1) + (b >> 1) * (a & b) - (a | b) + (a ^ b))
  println(a.to_double().compare(b.to_double()))
}

//= operations on text and arrays that the compiler writes inline
fn main {
  let (s, t, i, j) = ("ab", "cde", 0, 1)
  let (all, other) : (FixedArray[Int], FixedArray[Int]) = ([i, j, 7], [j, i])
  println(s + t)
  println((s == t, s.compare(t), s[i].compare(t[j])))
  all[i] = all[j] - other[j]
  println(all[i:j].length() + [i, j][j])
}

//= values that are taken apart at once
enum Both { Both(Int, Int); Neither }
suberror Stop { Stop(Int, Int) }
struct Two(Int, Int)
fn main {
  let (a, b) = (1, 2)
  match Both(a, b) { Both(l, r) => println(l * 10 + r); Neither => () }
  try { raise Stop(b, a) } catch { Stop(l, r) => println(l * 10 + r) }
  let Two(l, r) = Two(a, b)
  if (Some(l), [r, a]) is (Some(x), [y, _]) { println(x - y) }
}
