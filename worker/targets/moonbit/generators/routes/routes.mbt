// Ways that a value can travel. Each line is the body of a function that must give the value back, then ¦ declarations.
// `$T` is the value's type, `$v` the value written out, and `x` the same value as an argument. `$N` and `$n` are new names.

$n ¦ let $n : $T = $v
$n.0 ¦ let $n : ($T, Int) = ($v, 1)
$n[1] ¦ let $n : ReadOnlyArray[$T] = [$v, $v]
$n[0] = x; $n[0] ¦ let $n : FixedArray[$T] = [$v]
$n.val.unwrap() ¦ let $n : Ref[($T)?] = { val: None }¶fn init { $n.val = Some($v) }
$n() ¦ let $n : () -> $T = { let y = $v; () => y }
$n(x) ¦ fn[X] $n(y : X) -> X { y }
let f = $n; f(x) ¦ #inline(never)¶fn[X] $n(y : X) -> X { y }
$n($v, true) ¦ #inline¶fn $n(y : $T, c : Bool) -> $T { if c { return y }; $v }
$n(x, $v, 3) ¦ fn $n(a : $T, b : $T, n : Int) -> $T { if n == 0 { a } else { $n(b, a, n - 1) } }
$n() ¦ fn $n(y? : $T = $v) -> $T { y }
$n(y=x) ¦ fn $n(y? : $T) -> $T { y.unwrap() }
$n(y?=Some(x), z?=None) ¦ fn[X] $n(y? : X = panic(), z? : X = y) -> X { z }
$n(y=x) ¦ #alias(old$N)¶fn $n(y~ : $T, z? : () -> $T = () => y) -> $T { z() }
let f = $n(_, y=_); f(x, $v) ¦ fn $n(_ : $T, y~ : $T) -> $T { y }
x |> $n(1, _) |> (y => y) ¦ fn[A, B] $n(_ : A, y : B) -> B { y }
$n(x) catch { _ => panic() } ¦ fn $n(y : $T) -> $T raise { if [1].length() > 1 { fail("") }; y }
(try? $n(x)).unwrap() ¦ fn[X] $n(y : X) -> X raise { y }
try $n(x) catch { _ => $v } noraise { _ => panic() } ¦ fn $n(_ : $T) -> $T raise { fail("") }
try { raise $N(x) } catch { $N(y) => y } ¦ suberror $N { $N($T) }
$n(x) catch { $N(y~) => y; _ => panic() } ¦ suberror $N { $N(y~ : $T) }¶fn $n(y : $T) -> $T raise { raise $N(y~) }
ignore($n(() => x)); try! $n(fn() raise { $v }) ¦ fn[X] $n(f : () -> X raise?) -> X raise? { f() }
let f : ($T) -> $T raise = $n; try! f(x) ¦ fn $n(y : $T) -> $T raise { defer ignore(y); y }
let mut y = x; $n(() => y = $v); y ¦ #locals(f)¶fn $n(f : () -> Unit) -> Unit { f() }
let mut y = $v; let all = [() => y = x]; all[0](); y
let mut y = x; { defer { y = $v }; y }
let y = x; fn f(n : Int) { if n == 0 { y } else { f(n - 1) } }; f(2)
letrec f = (n : Int) => if n == 0 { x } else { g(n, x) } and g = (n, _ : $T) => f(n - 1); [f][0](1)
fn f(y : $T) -> $T { y }; if [1][0] > 0 { f(x) } else { f($v) }
(y => () => (z : $T) => (y, z).0)(x)()($v)
for i = 0, a = x, b = $v; i < 3; { continue i + 1, b, a } nobreak { a }
let mut n = 0; while n < 3 { n += 1; if n == 2 { break x } } nobreak { $v }
loop (2, x) { (0, y) => y; (n, y) => continue (n - 1, y) }
loop Some(x) { Some(y) => break y; None => continue Some($v) }
l~: for _ in 0..<2 { for y in [x] { break l~ y } } nobreak { panic() }
for y in [x, $v].iter() { return y }; panic()
for _, y in ([x] : FixedArray[$T]); last = $v { ignore(last); continue y } nobreak { last }
for _, y in { "a": x } { break y } nobreak { panic() }
[for y in [x, $v] => y][1]
([for _ in 0..<2 => x] : FixedArray[$T])[1]
[..[x][:], $v, ..[x].iter()][2]
let all = [x]; all.push($v); all.insert(0, x); all.swap(0, 2); all.pop().unwrap()
let all = FixedArray::make(3, x); all.blit_to(all, len=2, dst_offset=1); all.fill($v, start=2); all.copy()[1]
FixedArray::makei(2, _ => x).map(y => (y, 1)).rev()[0].0
Array::make(2, x).iter().map(y => Some(y)).to_array()[1].unwrap()
match [x, $v, x] { [_, .. rest, _] => rest[0]; _ => panic() }
match (Some(x), Some($v)) { (Some(y), None) | (_, Some(y)) => y; _ => panic() }
match (x, 1) { (y, 0) | (y, 1) if Some(y) is Some(z) => z; (_ as y, _) => y }
guard Some(Some(x)) is Some(Some(y)) else { $v }; y
guard { 1: x } is { 1: y, 2? : None, .. }; y
let (a, (b, _)) = if [1][0] > 0 { (x, ($v, 1)) } else { return x }; ignore(a); b
let _ = x; let _ = $v; ignore(x); ignore($v); let unused = (x, $v); x
ignore(if [true][0] { x } else { $v }); let _ = match [1] { [] => x; _ => $v }; $v
let y : $T = if [true][0] { return x } else { panic() }; y
ignore(($v, { return x }, x)); panic()
let y : $N = { a: $v, b: x }; y.a = y.b; { ..y, b: $v }.a ¦ struct $N { mut a : $T; b : $T }
guard $N::A(a=$v) is (A(_) as y); y.a = x; y.a ¦ enum $N { A(mut a~ : $T); B }
$N(x).a ¦ struct $N[X] { a : X }¶fn[X] $N::$N(a : X) -> $N[X] { { a, } }
let y = $N([$v]); y[0] = x; y[0] ¦ struct $N(Array[$T])¶#alias("_[_]")¶fn $N::at(y : $N, i : Int) -> $T { y.0[i] }¶#alias("_[_]=_")¶fn $N::put(y : $N, i : Int, z : $T) -> Unit { y.0[i] = z }
let mut y = $N(x); y += -y; y.0 ¦ struct $N($T)¶impl Add for $N with add(_, b) { b }¶impl Neg for $N with neg(a) { a }
(1 as &$N).$n(x) ¦ trait $N { $n(Self, $T) -> $T }¶impl $N for Int with $n(_, y) { y }
try! (() as &$N).$n(y=x) ¦ trait $N { $n(Self, y? : $T) -> $T raise = _ }¶impl $N with $n(_, y?) { y.unwrap() }¶impl $N for Unit
let all : Array[&$N] = [$Ns(x)]; all[0].$n() ¦ trait $N { $n(Self) -> $T }¶struct $Ns($T)¶impl $N for $Ns with $n(y) { y.0 }
[x as &$N][0].$n() ¦ trait $Nb { $n(Self) -> $T }¶trait $N : $Nb {}¶impl $Nb for $T with $n(y) { y }¶impl $N for $T
$n(x) ¦ trait $N { $n_of(Self) -> Self = _ }¶impl $N with $n_of(y) { y }¶impl $N for $T¶fn[X : $N] $n(y : X) -> X { let f = X::$n_of; f(y) }
(([x], 1).0 |> $N::$n)[0] ¦ trait $N { $n(Self) -> Self }¶impl[X] $N for Array[X] with $n(y) { y.copy() }
let f : FuncRef[($T) -> $T] = y => y; ignore([f]); x
let f : async ($T) -> $T = y => { let z = $n(y); ignore($n($v)); z }; $n_jobs.push(f); x ¦ async fn $n(y : $T) -> $T { y }¶let $n_jobs : Array[async ($T) -> $T] = []
$n_jobs.push(() => for i = 0, y = x; i < 2; { continue i + 1, $n(y) } nobreak { y }); x ¦ async fn[X] $n(y : X) -> X noraise { y }¶let $n_jobs : Array[async () -> $T noraise] = []
$n_jobs.push(() => { let mut y = x; defer ignore(y); y = (1 as &$N).$n(y) catch { _ => $v }; y }); x ¦ trait $N { async $n(Self, $T) -> $T }¶impl $N for Int with $n(_, y) { y }¶let $n_jobs : Array[async () -> $T] = []
l~: { if [true][0] { break l~ x }; $v }
l~: { for y in [x] { defer ignore(y); break l~ y }; panic() }
match Some(x) { Some(y) | (None with y = $v) => y }
match ([] : Array[$T]) { [y, ..] | ([] with y = x) => y }
for (y, _) in [(x, 1)] { break y } nobreak { $v }
[|x, ..[|$v|]|].last().unwrap()
[|for y in [x, $v] => y|].next().unwrap()
let mut y = $v; try { errdefer { y = x }; fail("") } catch { _ => y }
try $n(x) catch { $N::_ as e => { let $N(y) = e; y }; _ => $v } ¦ suberror $N { $N($T) }¶fn $n(y : $T) -> $T raise { raise $N(y) }
$N::$n(1, x) ¦ trait $N { fn[X] $n(Self, X) -> X }¶impl $N for Int with fn[X] $n(_, y : X) { y }
$Ns(x).$n() ¦ trait $N { fn $n(Self) -> $T }¶struct $Ns($T)¶impl $N for $Ns with fn $n(y) { y.0 }¶extend $Ns with $N::{$n}
$n_jobs.push(() => { defer ignore($n(x)); $n($v) }); x ¦ async fn $n(y : $T) -> $T noraise + nocancel { y }¶let $n_jobs : Array[async () -> $T] = []
