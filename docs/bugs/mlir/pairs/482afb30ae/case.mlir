func.func private @exit(i32)
func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant -2 : index
  %2 = arith.constant 3 : index
  %3 = arith.constant 1 : index
  %4 = scf.for %v81 = %0 to %1 step %2 iter_args(%v82 = %3) -> index {
    scf.yield %0 : index
  }
  vector.print %4 : index
  %5 = arith.constant 0 : i32
  func.call @exit(%5) : (i32) -> ()
  return
}
