// A small program for each kind of expression. attributes.mbt explains the layout.

//= overloaded literals
fn main {
  let (a, b, c, d) : (Byte, UInt16, Float, BigInt) = ('a', 'b', 1, 12345678901234567890)
  let e : Bytes = "é\x01"
  let f : FixedArray[Byte] = [1, 0b10, 0o3]
  let g : String = ['a', ..['b']]
  let h : StringView = "c"
  println("\{a.to_int()}\{b}\{c}\{d}\{e.length()}\{f.length()}\{g}\{h}\{0x1.8p1}\{1_0UL}")
}

//= strings
fn main {
  let n = 1
  let text =
    #|raw \{n}
    $|filled \{n + 1}
  println(text + "\u{1F600}\t\{[n][0]}\{n > 0}")
  for i, c in "aé" { println("\{i}\{c}") }
}

//= labelled and optional arguments
let calls : Ref[Int] = { val: 0 }
fn fresh() -> Int raise { calls.val += 1; calls.val }
fn place(x~ : Int, y? : Int = x + fresh(), z? : String) -> Int raise { x + y + z.map_or(0, s => s.length()) }
fn relay(z? : String) -> Int raise { let x = 1; place(x~, z?) }
fn main { println(try! (place(y=2, x=1) + relay(z="a") + place(x=1, y?=None))) }

//= partial application and pipes
fn mix(a : Int, b : Int, by~ : Int) -> Int { a * by + b }
fn run(n : Int, f : (Int) -> Int) -> Int { f(n) }
fn main {
  let f = mix(_, 2, by=_)
  1 |> mix(2, by=3) |> mix(4, _, by=5) |> (x => f(x, x)) |> Some |> Option::unwrap |> println
  println(run(1) <| x => { x + 1 })
  println([1].map(_.to_string())[0])
}

//= local functions
fn main {
  let mut calls = 0
  fn down(n : Int) -> Int { calls += 1; if n == 0 { 0 } else { down(n - 1) } }
  letrec even = n => n == 0 || odd(n - 1) and odd = fn(n : Int) { n != 0 && even(n - 1) }
  let curry = a => (b, _) => () => a + b
  println(even(curry(1)(down(2), "")()))
}

//= function references
fn inc(x : Int) -> Int { x + 1 }
struct Table { run : FuncRef[(Int) -> Int] }
fn main { let a : FuncRef[(Int) -> Int] = x => inc(x); let t = { run: a }; let all : Array[FuncRef[() -> Unit]] = [fn() { println(1) }]; ignore((t, all)) }

//= error polymorphism
suberror Stop
fn[T, U] apply(x : T, f : (T) -> U raise?) -> U raise? { defer println("done"); f(x) }
fn[T] again(f : () -> T raise?) -> (T, T) raise? { (apply((), _ => f()), f()) }
fn safe() -> Int noraise { 1 }
fn main { println(again(safe).0); let r : Result[(Int, Int), _] = try? again(() => raise Stop); println(r is Err(_)) }

//= async functions
async fn fetch(n : Int, again? : Bool = false) -> Int { if n > 2 { fail("") }; if again { fetch(n + 1) } else { n } }
async fn[T] each(all : Array[T], f : async (T) -> Unit) -> Unit { defer println("end"); for x in all { f(x) } }
async fn total() -> Int noraise { let mut sum = 0; each([1, 2], x => sum += fetch(x)) catch { _ => return -1 }; sum }
fn run_async(f : async () -> Unit noraise) = "%async.run"
fn main { run_async(() => println(total())) }

//= async control flow
async fn step(n : Int) -> Int? { Some(n) }
async fn walk(limit : Int) -> Int {
  outer~: for i = 0; step(i) is Some(n) && n < limit; i = i + 1 {
    guard step(n) is Some(m) else { continue outer~ }
    while m > 3 { match step(m) { Some(4) if i > 0 => break outer~ m; _ => break } }
    try { ignore(step(m)) } catch { _ => return 0 } noraise { _ => () }
  } nobreak { -1 }
}
fn run_async(f : async () -> Unit noraise) = "%async.run"
fn main { run_async(() => println(try! walk(3))) }

//= async methods
trait Source { async next(Self) -> Int; async skip(Self) -> Unit = _ }
impl Source with skip(self) { ignore(self.next()) }
impl Source for Int with next(self) { self }
async fn drain(s : &Source) -> (Int, Int) { s.skip(); let all = [s.next(), 2]; all[0] += s.next(); (all[0], s.next()) }
fn run_async(f : async () -> Unit noraise) = "%async.run"
fn main { run_async(() => println(try! drain(1))) }

//= guard and is
fn pick(a : Int?, b : Result[String, Int]) -> Int {
  guard a is Some(n) && n > 0 else { return 0 }
  guard b is (Ok(_) | Err(1..<5))
  let mut c = a
  while c is Some(m) && m < 3 { c = Some(m + 1) }
  if !(b is Ok("")) && b is Err(e) { e } else if n == 1 { 1 } else { ... }
}
fn main { println(pick(Some(1), Ok("a"))) }

//= loops with values
fn main {
  let a = for i = 0, sum = 0; i < 4; { if i == 2 { continue i + 2, sum }; continue i + 1, sum + i } nobreak { sum }
  let mut n = 0
  let b = while n < 5 { n += 1; if n == a { break "hit" } } nobreak { "miss" }
  let c = loop (3, 1) { (0, r) => r; (k, r) if k > 9 => break r; (k, r) => continue (k - 1, r * k) }
  let d = for x in [1, 2]; sum = 0 { continue sum + x } nobreak { sum }
  println("\{a}\{b}\{c}\{d}")
}

//= labelled loops and ranges
fn main {
  rows~: for i in 0..<3 {
    defer println(i)
    for j in 2L>=..0L {
      if j == 1 { continue rows~ }
      for k in 1U..<=2U { if k == 2 && i == 2 { break rows~ } }
    }
  }
}

//= iterators
struct Bag { items : Array[Int] }
fn Bag::iter(self : Bag) -> Iter[Int] { self.items.iter() }
fn Bag::iter2(self : Bag) -> Iter2[Int, Int] { self.items.iter2() }
fn find(b : Bag) -> Int { for i, x in b { if x > 1 { return i } }; for x in b { break x } nobreak { -1 } }
fn main { let b = { items: [1, 2] }; let it = b.iter().map(x => x + 1); println(it.next() is Some(2)); println(find(b) + [..b, ..it].length()) }

//= comprehensions and spreads
fn main {
  let a = [for x in 0..<6 if x % 2 == 0 => x * x]
  let b : FixedArray[String] = [for i, x in a => "\{i}\{x}"]
  let c : String = [for c in "ab" => c]
  let d = [for i = 0; i < 3; i = i + 1 => i]
  let e : Bytes = [1, ..b"ab", ..[b'c']]
  println([..a[1:], 1, ..d].length() + b.length() + c.length() + e.length())
}

//= maps and JSON
fn main {
  let m = { "a": 1, "b": 2 }
  m["c"] = m["a"]
  let n : Map[Int, Bool] = { 1: true, -2: false }
  let j : Json = { "list": [1, 2.5, null, true], "inner": { "m": m, "text": "a\{n.length()}" } }
  for k, v in m { println("\{k}\{v}") }
  println(j.stringify())
}

//= views and cascades
fn sum(v : ArrayView[Int]) -> Int { match v { [] => 0; [x, .. rest] => x + sum(rest) } }
fn main {
  let a = [1, 2, 3]
  a..push(4)..swap(0, 1).sort()
  let m = a.mut_view(start=1)
  m[0] *= 2
  println(sum(a) + sum(a[1:][:1]) + b"abc"[1:].length() + StringBuilder::new()..write_char('a').to_string().length())
}

//= defer
fn work(n : Int) -> (Int, Double) raise {
  defer println("a")
  let mut x = n
  for i in 0..<2 { defer { x += i }; if i == n { continue }; if n > 3 { fail("") } }
  defer { defer println(x); x = 0 }
  if n == 0 { return (x, 0.5) }
  (n, 1.5)
}
fn main { println(work(1).0 catch { _ => -1 }) }

//= units and options
struct Slots { mut unit : Unit; maybe : Unit?; deep : Int??; wide : Int64?; letter : Char? }
fn[T] both(x : T) -> (T, T?) { (x, Some(x)) }
fn main {
  let s = { unit: (), maybe: Some(()), deep: Some(None), wide: Some(1), letter: None }
  s.unit = println(both(s.unit).1 == s.maybe)
  let units : FixedArray[Unit] = [(), s.unit]
  println(s.deep is Some(None) && both(s.wide).1 is Some(Some(1)) && s.letter is None && units[0] == ())
}

//= assignments
struct Grid { cells : FixedArray[Array[Int]]; mut scale : Double }
fn main {
  let g = { cells: [[1], [2]], scale: 1 }
  let r = Ref::new(1)
  g.cells[r.val][0] %= 2
  g.scale /= 2
  r.val = { r.val -= 1; r.val + 1 }
  let mut t = (1, ("a", 2))
  t = (t.1.1, t.1)
  println(t.0 + g.cells[1][0])
}

//= regular expressions
const WORD = re"[a-z]+"
fn main {
  let text = "12 ab"
  if text =~ (re"^" + (re"[0-9]{1,3}" as digits) + re" ", after=rest) { println("\{digits}\{rest}") }
  if text =~ ((WORD | re"(?i:X)") as word, before~) && before.length() > 0 { println(word) }
  println(re"a|(?<b>b)*?$".execute(text) is Some(_))
}

//= lexmatch
fn token(input : StringView) -> Int {
  lexmatch input with longest {
    (re"^[ \t]+", after=rest) => token(rest)
    (re"^" + (re"[[:digit:]]+" as whole) + re"\." + (re"[0-9]" as digit), after=_) => whole.length() + digit.to_int()
    (re"^(if|i[a-z]*)", after=_) => 2
    re"^$" => 0
    _ => -1
  }
}
fn main { println(token(" 1.5")) }

//= lexmatch for the first match
const WORD = re"[a-z]+"
fn around(text : String) -> Int { lexmatch text { (re"b+" as hit, before~, after~) => hit.length() + before.length() + after.length(); (WORD, before=_, after=_) => 1; _ => 0 } }
fn main { println(around("abbc")); println(lexmatch "ab" with first { re"^a.$" => 1; other => other.length() }) }

//= lexscan
fn next(scanner : @lexbuf.StringScanner) -> Int { lexscan scanner with longest { re"^[a-z]+" as word => word.length(); re"^" + (re"[0-9]" as digit) + re"!?" => digit.to_int(); re"^$" => 0; _ => -1 } }
fn main { let scanner : @lexbuf.StringScanner = { data: "ab1", cursor: 0 }; println(next(scanner) + next(scanner) + scanner.cursor) }

//= lexscan on a stream
fn word(input : @lexbuf.Lexbuf) -> String { lexscan input { re"^ +" => word(input); re"^[a-z]+" as all => all.to_owned(); _ => "" } }
async fn later(input : @lexbuf.AsyncLexbuf) -> Int { lexscan input with longest { re"^a+" as all => all.length(); _ => 0 } }
let jobs : Array[async (@lexbuf.AsyncLexbuf) -> Int] = []
fn main { let chunks = [|" a", "b"|]; println(word(@lexbuf.Lexbuf::from_fn(() => chunks.next()))); jobs.push(later) }

//= iterator literals
fn noisy(n : Int) -> Int { println(n); n }
fn main {
  let rest = [2, 3]
  let all = [|noisy(1), ..rest, ..[||], noisy(4)|]
  println("made")
  let squares : Iter[Int] = [|for i in 0..<4 if i != 1 => noisy(i * i)|]
  println("made")
  println(all.count() + squares.take(2).count())
}

//= writing templates
struct Spot { x : Int }
impl Show for Spot with fn output(self, logger) { logger <+ "(\{self.x})" }
fn main {
  let out = StringBuilder()
  out <+ "a\{Spot::{ x: 1 }}\{"b"}"
  out <+
    $|c\{1.5}
  let maybe : StringBuilder? = Some(out)
  maybe <? "d\{out => out.write_char('e')}"
  println(out.to_string())
}

//= interpolation in bytes
fn main { let (n, text) = (1, "é"); let all : Bytes = b"a\{n}\{text}\x00"; println(all.length()); println(all) }

//= labelled blocks
fn find(all : Array[Int]) -> Int {
  rows~: for x in all {
    let n = found~: { defer println(x); if x > 2 { break rows~ }; if x == 1 { continue rows~ }; for y in all { if y > x { break found~ y } }; 0 }
    done~: { guard n > 0 else { break done~ }; println(n) }
  }
  outer~: { 1 + (inner~: { if all is [] { break outer~ 0 }; break inner~ 2 }) }
}
fn main { println(find([1, 2, 3])) }

//= errdefer
fn risky(n : Int) -> (Int, Double) raise {
  errdefer println("undo")
  defer println("end")
  for i in 0..<2 { errdefer { println(i) }; if n == i { fail("") }; if n > 5 { break } }
  (n, 0.5)
}
fn main { println(risky(1).0 catch { _ => 0 }) }

//= nocancel
async fn tidy() -> Unit nocancel { println(1) }
async fn work(f : async () -> Unit nocancel) -> Int { defer tidy(); errdefer f(); fail("") }
fn run_async(f : async () -> Unit noraise) = "%async.run"
fn main { run_async(() => println(work(tidy) catch { _ => 0 })) }
