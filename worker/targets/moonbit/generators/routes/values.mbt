// Values that a backend may lay out in a way of its own. One to a line: type ¦ value ¦ a test of `x` ¦ declarations.
// `$N` is a new name. A line with `$T` wraps another value: `$T` is its type, `$v` the value and `$ok` its test.

Unit ¦ () ¦ x == ()
Bool ¦ true ¦ x
Bool ¦ false ¦ x is false
Byte ¦ 255 ¦ x is 255
Int16 ¦ -1 ¦ x.to_int() == -1
UInt16 ¦ 65535 ¦ x.to_int() == 65535
Int ¦ -1 ¦ x is -1
Int ¦ 0 ¦ x == 0
UInt ¦ 4294967295 ¦ x > 4294967294
Int64 ¦ -4294967297 ¦ x == -4294967297
UInt64 ¦ 18446744073709551615 ¦ x > 18446744073709551614
Float ¦ 0.1 ¦ x == 0.1
Double ¦ -1.5 ¦ x is -1.5
Char ¦ '😀' ¦ x is '😀'
String ¦ "" ¦ x is ""
Bytes ¦ b"a" ¦ x is [97]
BigInt ¦ -1 ¦ x == -1
StringView ¦ "ab" ¦ x is ['a', _]
BytesView ¦ b"ab"[1:] ¦ x is [98]
Json ¦ null ¦ x is Null
Error ¦ Failure("a") ¦ x is Failure("a")
&Show ¦ 1 ¦ x.to_string() == "1"
V128 ¦ @v128.i32x4_splat(7) ¦ @v128.i32x4_extract_lane(x, 3) == 7
Int? ¦ None ¦ x is None
$N ¦ $Nb ¦ x is $Nb ¦ enum $N { $Na; $Nb }
$N ¦ $Na ¦ x is $Na ¦ enum $N { $Na }
$N ¦ $Na ¦ x is $Na ¦ enum $N { $Na = 2147483647; $Nb = 0 }
$N ¦ $N::{  } ¦ x is {  } ¦ struct $N {}
$N ¦ $N ¦ x is $N ¦ suberror $N

($T)? ¦ Some($v) ¦ x is Some(y) && $ok(y)
($T)? ¦ Some($v) ¦ x.map($ok).unwrap_or(false)
($T)? ¦ None ¦ x is None
($T, $T) ¦ ($v, $v) ¦ $ok(x.0) && $ok(x.1)
(Int64, $T) ¦ (1, $v) ¦ x is (1, y) && $ok(y)
Array[$T] ¦ [$v] ¦ $ok(x[0])
FixedArray[$T] ¦ [$v, $v] ¦ x is [_, y] && $ok(y)
FixedArray[$T] ¦ FixedArray::make(2, $v) ¦ $ok(x[1])
ReadOnlyArray[$T] ¦ [$v, $v] ¦ $ok(x[1])
ArrayView[$T] ¦ [$v, $v] ¦ x is [.., y] && $ok(y)
MutArrayView[$T] ¦ [$v].mut_view() ¦ $ok(x[0])
Ref[$T] ¦ { val: $v } ¦ $ok(x.val)
Result[$T, Error] ¦ Ok($v) ¦ x is Ok(y) && $ok(y)
Result[Unit, $T] ¦ Err($v) ¦ x is Err(y) && $ok(y)
Lazy[$T] ¦ Lazy(() => $v) ¦ $ok(x.force())
() -> $T ¦ () => $v ¦ $ok(x())
($T) -> $T ¦ y => y ¦ $ok(x($v))
(() -> $T raise) ¦ () => $v ¦ $ok(try! x())
$N ¦ $v ¦ $ok(x) ¦ type $N = $T
$N ¦ { a: $v } ¦ x.a = x.a; $ok(x.a) ¦ struct $N { mut a : $T }
$N[$T] ¦ { a: 1, b: $v } ¦ x is { a: 1, b } && $ok(b) ¦ struct $N[X] { a : Byte; b : X }
$N ¦ $N($v) ¦ $ok(x.0) ¦ struct $N($T)
$N[$T] ¦ $N($v) ¦ x is $N(y) && $ok(y) ¦ struct $N[X](X)
$N ¦ $N($v, 1) ¦ x is $N(y, 1) && $ok(y) ¦ struct $N($T, Float)
$N ¦ { a: $v } ¦ $ok(x.a) ¦ #valtype¶struct $N { a : $T }
$N ¦ { a: 1, b: $v } ¦ x is { a: 1, b } && $ok(b) ¦ #valtype¶struct $N { a : Int; b : $T }
$N ¦ { a: $v, b: $v } ¦ $ok(x.a) && $ok(x.b) ¦ #valtype¶struct $N { a : $T; b : $T }
$N ¦ $N($v, 1) ¦ $ok(x.0) && x.1 == 1 ¦ #valtype¶struct $N($T, Int)
$N ¦ $Nb($v) ¦ x is $Nb(y) && $ok(y) ¦ #valtype¶enum $N { $Na; $Nb($T) }
$N ¦ $Na(1) ¦ x is $Na(1) ¦ #valtype¶enum $N { $Na(Int); $Nb($T, $T) }
$N ¦ $Na($v) ¦ x is $Na(y) && $ok(y) ¦ enum $N { $Na($T) }
$N[$T] ¦ $Nb($v) ¦ x is $Nb(y) && $ok(y) ¦ enum $N[X] { $Na; $Nb(X) }
$N ¦ $Nb(a=$v, $Na) ¦ guard x is ($Nb(_, a~) as y); y.a = a; $ok(y.a) ¦ enum $N { $Na; $Nb(mut a~ : $T, $N) }
$N ¦ $Nb($v) ¦ x is $Nb(y) && $ok(y) ¦ extenum $N { $Na }¶extenum $N += { $Nb($T) }
Error ¦ $Nb($v) ¦ x is $Nb(y) && $ok(y) ¦ suberror $N { $Na; $Nb($T) }
&$N ¦ $v ¦ x.ok$N() ¦ trait $N { ok$N(Self) -> Bool }¶impl $N for $T with ok$N(self) { $ok(self) }
