func.func private @exit(i32)
func.func @main() {
  %0 = arith.constant -9223372036854775808 : index
  %1 = index.rems %0, %0
  vector.print %1 : index
  %2 = arith.constant 0 : i32
  func.call @exit(%2) : (i32) -> ()
  return
}
