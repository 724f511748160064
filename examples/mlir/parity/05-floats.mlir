// Rounding in single precision, shown by its bits.
func.func private @exit(i32)

func.func @main() {
  %tenth = arith.constant 0.1 : f32
  %seven = arith.constant 7.0 : f32
  %quotient = arith.divf %tenth, %seven : f32
  %root = math.sqrt %seven : f32
  %bits = arith.bitcast %quotient : f32 to i32
  vector.print %bits : i32
  vector.print %root : f32
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
