func.func private @exit(i32)
memref.global @g1 : memref<i1> = dense<true>
func.func @main() {
  %0 = arith.constant true
  %2 = memref.get_global @g1 : memref<i1>
  %3 = memref.load %2[] : memref<i1>
  %4, %5 = arith.mulsi_extended %0, %3 : i1
  vector.print %5 : i1
  %6 = arith.constant 0 : i32
  func.call @exit(%6) : (i32) -> ()
  return
}
