func.func private @exit(i32)
func.func @main() {
  %0 = arith.constant dense<[1, 1, 1]> : vector<3xi50>
  %1 = arith.divsi %0, %0 : vector<3xi50>
  %2 = arith.floordivsi %0, %1 : vector<3xi50>
  vector.print %2 : vector<3xi50>
  %3 = arith.constant 0 : i32
  func.call @exit(%3) : (i32) -> ()
  return
}
