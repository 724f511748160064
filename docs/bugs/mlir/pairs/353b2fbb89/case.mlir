func.func private @exit(i32)
memref.global @g0 : memref<i23> = dense<1>
memref.global @g6 : memref<index> = dense<3>
func.func @main() {
  %1 = memref.get_global @g0 : memref<i23>
  %2 = memref.load %1[] : memref<i23>
  %3 = vector.broadcast %2 : i23 to vector<8xi23>
  %4 = arith.constant dense<[2, 2, 2, 2, 2, 2, 2, 2]> : vector<8xi23>
  %5 = arith.remui %3, %4 : vector<8xi23>
  %7 = memref.get_global @g6 : memref<index>
  %8 = memref.load %7[] : memref<index>
  %9 = vector.extractelement %5[%8 : index] : vector<8xi23>
  vector.print %9 : i23
  %10 = arith.constant 0 : i32
  func.call @exit(%10) : (i32) -> ()
  return
}
