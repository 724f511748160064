func.func private @exit(i32)
memref.global @g1 : memref<index> = dense<7>
func.func @main() {
  %0 = arith.constant dense<[1, 1, 1, 1, 1, 1, 1, 1]> : vector<8xi36>
  %2 = memref.get_global @g1 : memref<index>
  %3 = memref.load %2[] : memref<index>
  %4 = vector.extractelement %0[%3 : index] : vector<8xi36>
  vector.print %4 : i36
  %5 = arith.constant 0 : i32
  func.call @exit(%5) : (i32) -> ()
  return
}
