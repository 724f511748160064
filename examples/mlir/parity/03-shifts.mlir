// Arithmetic and logical shifts.
func.func private @exit(i32)

func.func @main() {
  %bits = arith.constant -1000 : i64
  %by = arith.constant 7 : i64
  %left = arith.shli %bits, %by : i64
  %arithmetic = arith.shrsi %bits, %by : i64
  %logical = arith.shrui %bits, %by : i64
  vector.print %left : i64
  vector.print %arithmetic : i64
  vector.print %logical : i64
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
