// Lanes, a shuffle and a reduction.
func.func private @exit(i32)

func.func @main() {
  %left = arith.constant dense<[1, -2, 3, -4]> : vector<4xi32>
  %right = arith.constant dense<[10, 20, 30, 40]> : vector<4xi32>
  %product = arith.muli %left, %right : vector<4xi32>
  %mixed = vector.shuffle %product, %left [3, 4, 1, 6] : vector<4xi32>, vector<4xi32>
  %total = vector.reduction <add>, %mixed : vector<4xi32> into i32
  vector.print %mixed : vector<4xi32>
  vector.print %total : i32
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
