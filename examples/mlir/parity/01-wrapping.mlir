// Integer arithmetic wraps at its width.
func.func private @exit(i32)

func.func @main() {
  %most = arith.constant 2147483647 : i32
  %three = arith.constant 3 : i32
  %sum = arith.addi %most, %three : i32
  %product = arith.muli %most, %three : i32
  vector.print %sum : i32
  vector.print %product : i32
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
