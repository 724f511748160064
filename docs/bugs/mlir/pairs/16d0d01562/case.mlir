func.func private @exit(i32)
func.func @main() {
  %0 = arith.constant -16777216 : i25
  %1 = arith.constant 2 : i25
  %2 = arith.ceildivsi %0, %1 : i25
  vector.print %2 : i25
  %3 = arith.constant 0 : i32
  func.call @exit(%3) : (i32) -> ()
  return
}
