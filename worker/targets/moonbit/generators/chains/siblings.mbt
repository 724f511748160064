// Values that lie beside the one in a holder, so that its references and its numbers are mixed in many ways.
// One to a line: name ¦ type ¦ value ¦ declarations. A number is large, so that to take it for an address traps.

number ¦ Int ¦ 2000000000
number ¦ Int64 ¦ 8589934594000000000L
number ¦ Double ¦ 0.1
number ¦ Float ¦ (0.1 : Float)
number ¦ Byte ¦ b'\xf0'
number ¦ Int16 ¦ (-16 : Int16)
number ¦ Char ¦ '😀'
unit ¦ Unit ¦ ()
vector ¦ V128 ¦ @v128.i32x4_splat(2000000000)
option ¦ Int? ¦ Some(2000000000)
option ¦ Char? ¦ Some('😀')
option ¦ Ref[Int]? ¦ (None : Ref[Int]?)
option ¦ Double? ¦ Some([0.1][0])
function-reference ¦ FuncRef[() -> Int] ¦ (() => 1 : FuncRef[() -> Int])
function-reference ¦ FuncRef[() -> Int]? ¦ Some((() => 1 : FuncRef[() -> Int]))
enum ¦ $N ¦ $Nb ¦ enum $N { $Na; $Nb = 2000000000 }
enum ¦ $N ¦ $Na ¦ enum $N { $Na; $Nb(String) }
tuple-struct ¦ $N ¦ $N(2000000000) ¦ struct $N(Int)
struct ¦ $N ¦ $N::{  } ¦ struct $N {}
string-view ¦ StringView ¦ [1][0].to_string().view()
view ¦ ArrayView[Int] ¦ [1, 2][1:]
trait-object ¦ &Show ¦ (2000000000 as &Show)
trait-object ¦ &$N ¦ (() as &$N) ¦ trait $N {}¶impl $N for Unit
trait-object ¦ &$N ¦ ($Nb as &$N) ¦ trait $N {}¶enum $Ne { $Na; $Nb = 2000000000 }¶impl $N for $Ne
valtype-struct ¦ $N ¦ $N(2000000000, 0.1) ¦ #valtype¶struct $N(Int, Double)
valtype-struct ¦ $N ¦ $N(1, [1], 2000000000) ¦ #valtype¶struct $N(Byte, Array[Int], Int64)
valtype-enum ¦ $N ¦ $Nb(2000000000) ¦ #valtype¶enum $N { $Na; $Nb(Int) }
valtype-enum ¦ $N ¦ $Nb(0.1, [1]) ¦ #valtype¶enum $N { $Na(String); $Nb(Double, Array[Int]) }
valtype-enum ¦ $N ¦ $Na(2000000000) ¦ #valtype¶enum $N { $Na(Int); $Nb(Array[Int]) }
