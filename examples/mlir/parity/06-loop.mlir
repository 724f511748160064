// A counted loop that carries a sum of squares.
func.func private @exit(i32)

func.func @main() {
  %from = arith.constant 0 : index
  %to = arith.constant 100 : index
  %step = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %total = scf.for %i = %from to %to step %step iter_args(%sum = %zero) -> i64 {
    %n = arith.index_cast %i : index to i64
    %square = arith.muli %n, %n : i64
    %next = arith.addi %sum, %square : i64
    scf.yield %next : i64
  }
  vector.print %total : i64
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
