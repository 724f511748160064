// Stores to the heap, and a load from it.
func.func private @exit(i32)

func.func @main() {
  %from = arith.constant 0 : index
  %to = arith.constant 16 : index
  %step = arith.constant 1 : index
  %cells = memref.alloc() : memref<16xi32>
  scf.for %i = %from to %to step %step {
    %n = arith.index_cast %i : index to i32
    %square = arith.muli %n, %n : i32
    memref.store %square, %cells[%i] : memref<16xi32>
  }
  %at = arith.constant 11 : index
  %cell = memref.load %cells[%at] : memref<16xi32>
  vector.print %cell : i32
  memref.dealloc %cells : memref<16xi32>
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
