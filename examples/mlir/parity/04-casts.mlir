// Narrowing, widening, and a float to an integer.
func.func private @exit(i32)

func.func @main() {
  %wide = arith.constant 40000 : i32
  %narrow = arith.trunci %wide : i32 to i16
  %signed = arith.extsi %narrow : i16 to i64
  %unsigned = arith.extui %narrow : i16 to i64
  %real = arith.constant -7.9 : f64
  %whole = arith.fptosi %real : f64 to i32
  vector.print %signed : i64
  vector.print %unsigned : i64
  vector.print %whole : i32
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
