func.func private @exit(i32)
func.func @main() {
  %0 = arith.constant 2 : index
  %1 = arith.constant false
  %2 = scf.for %v29 = %0 to %0 step %0 iter_args(%v30 = %1) -> i1 {
    %3 = arith.constant 2 : i22
    %4 = arith.constant -1 : i22
    %5 = arith.cmpi ult, %3, %4 : i22
    scf.yield %5 : i1
  }
  vector.print %2 : i1
  %6 = arith.constant 0 : i32
  func.call @exit(%6) : (i32) -> ()
  return
}
