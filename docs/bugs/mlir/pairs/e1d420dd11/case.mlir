func.func private @exit(i32)
func.func @main() {
  %0 = arith.constant -9223372036854775808 : index
  %1 = arith.constant 2 : index
  %2 = index.ceildivs %0, %1
  vector.print %2 : index
  %3 = arith.constant 0 : i32
  func.call @exit(%3) : (i32) -> ()
  return
}
