// Signed and unsigned division of a negative number.
func.func private @exit(i32)

func.func @main() {
  %dividend = arith.constant -47 : i32
  %divisor = arith.constant 5 : i32
  %signed = arith.divsi %dividend, %divisor : i32
  %remainder = arith.remsi %dividend, %divisor : i32
  %unsigned = arith.divui %dividend, %divisor : i32
  vector.print %signed : i32
  vector.print %remainder : i32
  vector.print %unsigned : i32
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
