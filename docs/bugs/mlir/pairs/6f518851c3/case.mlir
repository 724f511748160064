func.func private @exit(i32)
memref.global @g1 : memref<index> = dense<-1>
func.func @main() {
  %0 = arith.constant -9223372036854775807 : index
  %2 = memref.get_global @g1 : memref<index>
  %3 = memref.load %2[] : memref<index>
  %4 = arith.floordivsi %0, %3 : index
  vector.print %4 : index
  %5 = arith.constant 0 : i32
  func.call @exit(%5) : (i32) -> ()
  return
}
