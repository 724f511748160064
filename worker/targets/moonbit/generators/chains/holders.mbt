// Things that hold a value. One to a line: name ¦ type ¦ how to put `$e` in ¦ how to get it out of `$e` ¦ declarations.
// `$T` is the held value's type, and `$v` makes another of them. None may hold a value of its own type, or change as it is read.

option ¦ ($T)? ¦ Some($e) ¦ $e.unwrap() ‖ match $e { Some(y) => y; None => $v } ‖ $e.unwrap_or($v) ‖ { guard $e is Some(y) else { panic() }; y }
tuple ¦ ($T, $T) ¦ ($e, $v) ‖ { let y = $e; (y, y) } ¦ $e.0 ‖ { let (y, _) = $e; y }
tuple ¦ (Int64, $T) ¦ (1, $e) ¦ $e.1 ‖ match $e { (1, y) => y; _ => $v }
array ¦ Array[$T] ¦ [$e] ‖ [$e, $v] ‖ Array::make(2, $e) ‖ [..[$e], $v] ‖ { let y = []; y.push($e); y } ¦ $e[0] ‖ match $e { [y, ..] => y; _ => $v } ‖ $e.get(0).unwrap() ‖ $e.copy()[0] ‖ for y in $e { break y } nobreak { $v }
fixed-array ¦ FixedArray[$T] ¦ [$e] ‖ [$e, $v] ‖ FixedArray::make(3, $e) ‖ { let y = $e; FixedArray::makei(2, _ => y) } ¦ $e[0] ‖ match $e { [y, ..] => y; _ => $v } ‖ $e.get(0).unwrap() ‖ $e.copy()[0] ‖ $e[:][0]
readonly-array ¦ ReadOnlyArray[$T] ¦ [$e, $v] ¦ $e[0] ‖ $e.get(0).unwrap() ‖ match $e { [y, .. _rest] => y; _ => $v }
view ¦ ArrayView[$T] ¦ [$e] ‖ [$v, $e][1:] ‖ ([$e, $v] : FixedArray[$T])[:1] ¦ $e[0] ‖ $e.get(0).unwrap() ‖ $e[:1][0] ‖ match $e { [.. rest, y] if rest is [] => y; _ => $v }
view ¦ MutArrayView[$T] ¦ [$e].mut_view() ¦ $e[0] ‖ $e[:][0]
ref ¦ Ref[$T] ¦ { val: $e } ¦ $e.val ‖ { let { val } = $e; val }
result ¦ Result[$T, $T] ¦ Ok($e) ‖ Err($e) ¦ match $e { Ok(y) | Err(y) => y } ‖ match $e { Ok(y) => y; Err(y) => y }
result ¦ Result[$T, Error] ¦ Ok($e) ¦ try! $e.unwrap_or_error() ‖ $e.unwrap()
closure ¦ (() -> $T) ¦ { let y = $e; () => y } ‖ { let mut y = $v; y = $e; () => y } ¦ $e()
closure ¦ (($T) -> $T) ¦ { let y = $e; _ => y } ¦ $e($v)
closure ¦ (() -> $T raise) ¦ { let y = $e; () => y } ¦ try! $e() ‖ $e() catch { _ => $v }
lazy ¦ Lazy[$T] ¦ { let y = $e; Lazy(() => y) } ¦ $e.force()
map ¦ Map[Int, $T] ¦ { 1: $e, 2: $v } ¦ $e[1] ‖ match $e { { 1: y, 3? : None, .. } => y; _ => $v }
struct ¦ $N ¦ { a: $e, b: $v } ‖ { ..$N::{ a: $v, b: $v }, a: $e } ¦ $e.a ‖ { let { a, .. } = $e; a } ‖ { ..$e, b: $v }.a ¦ struct $N { a : $T; b : $T }
struct ¦ $N[$T] ¦ { a: 1, b: $e, c: 2 } ¦ $e.b ‖ match $e { { a: 1, b, .. } => b; _ => $v } ¦ struct $N[X] { a : Byte; b : X; c : Double }
tuple-struct ¦ $N ¦ $N($e) ¦ $e.0 ‖ { let $N(y) = $e; y } ¦ struct $N($T)
tuple-struct ¦ $N ¦ $N($v, $e) ¦ $e.1 ‖ { let $N(_, y) = $e; y } ¦ struct $N($T, $T)
valtype-struct ¦ $N ¦ { a: $e } ¦ $e.a ‖ { let { a } = $e; a } ¦ #valtype¶struct $N { a : $T }
valtype-struct ¦ $N ¦ { a: 1, b: $e } ‖ { ..$N::{ a: 1, b: $v }, b: $e } ¦ $e.b ‖ { ..$e, a: 2 }.b ‖ match $e { { a: 1, b } => b; _ => $v } ¦ #valtype¶struct $N { a : Int64; b : $T }
valtype-struct ¦ $N ¦ { a: $e, b: $v } ‖ { let y = $e; { a: y, b: y } } ¦ $e.a ‖ { ..$e, b: $v }.a ‖ { let { a, .. } = $e; a } ¦ #valtype¶struct $N { a : $T; b : $T }
valtype-struct ¦ $N[$T] ¦ { a: 1, b: [$e], c: 1 } ¦ $e.b[0] ¦ #valtype¶struct $N[X] { a : Byte; b : Array[X]; c : Int16 }
valtype-struct ¦ $N ¦ $N($e, 1) ¦ $e.0 ‖ { let $N(y, _) = $e; y } ¦ #valtype¶struct $N($T, Int)
valtype-enum ¦ $N ¦ $Nb($e) ¦ match $e { $Nb(y) => y; $Na => $v } ¦ #valtype¶enum $N { $Na; $Nb($T) }
valtype-enum ¦ $N ¦ $Nb($v, $e) ‖ $Nc(1, $e) ¦ match $e { $Nb(_, y) | $Nc(_, y) => y; $Na(_) => $v } ¦ #valtype¶enum $N { $Na(Int); $Nb($T, $T); $Nc(Double, $T) }
valtype-enum ¦ ($N, $N, $N) ¦ ($Na(1), $Nb($e), $Nc) ¦ match $e { (_, $Nb(y), _) => y; _ => $v } ¦ #valtype¶enum $N { $Na(Int); $Nb($T); $Nc }
valtype-enum ¦ FixedArray[$N] ¦ [$Na(1), $Nb($e), $Nc] ¦ match $e { [_, $Nb(y), _] => y; _ => $v } ¦ #valtype¶enum $N { $Na(Int64); $Nb($T); $Nc }
enum ¦ $N ¦ $Na($e) ¦ { let $Na(y) = $e; y } ¦ enum $N { $Na($T) }
enum ¦ $N ¦ $Nb($e, $v) ‖ $Nc(1, $e) ¦ match $e { $Nb(y, _) | $Nc(_, y) => y; $Na => $v } ‖ match $e { $Nb(y, _) => y; $Nc(_, y) => y; _ => $v } ¦ enum $N { $Na; $Nb($T, $T); $Nc(Double, $T) }
enum ¦ $N ¦ $Nb($v, $Nb($e, $Na)) ¦ match $e { $Nb(_, $Nb(y, _)) => y; _ => $v } ‖ for z = $e { match z { $Nb(y, $Na) => break y; $Nb(_, rest) => continue rest; $Na => break $v } } ¦ enum $N { $Na; $Nb($T, $N) }
mutable-payload ¦ $N ¦ $Nb(a=$e) ¦ match $e { $Nb(a~) => a; $Na => $v } ‖ match $e { $Nb(_) as y => y.a; $Na => $v } ¦ pub(all) enum $N { $Na; $Nb(mut a~ : $T) }
extensible-enum ¦ $N ¦ $Nb($e) ¦ match $e { $Nb(y) => y; _ => $v } ¦ extenum $N { $Na }¶extenum $N += { $Nb($T) }
error ¦ Error ¦ $Nb($e) ¦ match $e { $Nb(y) => y; _ => $v } ‖ try { raise $e } catch { $Nb(y) => y; _ => $v } ¦ suberror $N { $Na; $Nb($T) }
trait-object ¦ &$N ¦ $e as &$N ¦ $e.$n() ¦ trait $N { $n(Self) -> $T }¶impl $N for $T with $n(y) { y }
trait-object ¦ &$N ¦ $Ns($v, $e) as &$N ¦ $e.$n($v) ¦ trait $N { $n(Self, $T) -> $T }¶struct $Ns($T, $T)¶impl $N for $Ns with $n(y, _) { y.1 }
trait-object ¦ &$N ¦ $Ns($e, 1) as &$N ¦ $e.$n() ‖ ($e as &$Nb).$n() ¦ trait $Nb { $n(Self) -> $T }¶trait $N : $Nb {}¶#valtype¶struct $Ns($T, Int)¶impl $Nb for $Ns with $n(y) { y.0 }¶impl $N for $Ns

// In these, `$s` is a sibling, and `$S` its type.
tuple ¦ ($S, $T, $S) ¦ ($s, $e, $s) ¦ $e.1 ‖ { let (_, y, _) = $e; y }
tuple ¦ (Array[$S], $T) ¦ ([$s, $s], $e) ‖ (Array::make(2, $s), $e) ‖ ({ let y = []; y.push($s); y }, $e) ¦ $e.1
tuple ¦ ($T, ($S)?, Ref[$S]) ¦ ($e, Some($s), { val: $s }) ¦ $e.0
struct ¦ $N ¦ { a: $s, b: $e, c: $s, d: $v } ¦ $e.b ‖ { ..$e, a: $s }.b ¦ struct $N { a : $S; b : $T; c : $S; d : $T }
struct ¦ $N ¦ { let y = $N::{ a: $s, b: $e }; y.a = $s; y.a = y.a; y } ¦ $e.b ¦ struct $N { mut a : $S; b : $T }
valtype-struct ¦ $N ¦ $N($s, $e) ¦ $e.1 ¦ #valtype¶struct $N($S, $T)
valtype-struct ¦ FixedArray[$N] ¦ [$N($e, $s)] ‖ FixedArray::make(2, $N($e, $s)) ¦ $e[0].0 ‖ $e.copy()[0].0 ¦ #valtype¶struct $N($T, $S)
enum ¦ $N ¦ $Nb($s, $e) ‖ $Nc($e, $s) ¦ match $e { $Nb(_, y) | $Nc(y, _) => y; $Na(_) => $v } ¦ enum $N { $Na($S); $Nb($S, $T); $Nc($T, $S) }
valtype-enum ¦ $N ¦ $Nb($s, $e) ¦ match $e { $Nb(_, y) => y; $Na(_) => $v } ¦ #valtype¶enum $N { $Na($S); $Nb($S, $T) }
valtype-enum ¦ Array[$N] ¦ [$Na($s), $Nb($e)] ¦ match $e[1] { $Nb(y) => y; $Na(_) => $v } ¦ #valtype¶enum $N { $Na($S); $Nb($T) }
result ¦ Result[$T, $S] ¦ [Err($s), Ok($e)][1] ¦ match $e { Ok(y) => y; Err(_) => $v }
error ¦ Error ¦ $N($s, $e) ¦ match $e { $N(_, y) => y; _ => $v } ¦ suberror $N { $N($S, $T) }
closure ¦ (() -> ($S, $T)) ¦ { let y = $e; let z = [$s][0]; () => (z, y) } ‖ { let y = $e; let mut z = $s; () => { let w = z; z = $s; (w, y) } } ¦ $e().1
trait-object ¦ (&$N, $T) ¦ ($s as &$N, $e) ¦ { let y = $e; y.0.$n(); y.1 } ¦ trait $N { $n(Self) -> Unit }¶impl $N for $S with $n(_) { () }
map ¦ (Map[Int, $S], $T) ¦ ({ 1: $s }, $e) ¦ $e.1
