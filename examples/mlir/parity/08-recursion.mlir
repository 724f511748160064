// Calls, and a branch that yields a value.
func.func private @exit(i32)

func.func @fibonacci(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %small = arith.cmpi sle, %n, %one : i64
  %value = scf.if %small -> i64 {
    scf.yield %n : i64
  } else {
    %before = arith.subi %n, %one : i64
    %earlier = arith.subi %before, %one : i64
    %a = func.call @fibonacci(%before) : (i64) -> i64
    %b = func.call @fibonacci(%earlier) : (i64) -> i64
    %sum = arith.addi %a, %b : i64
    scf.yield %sum : i64
  }
  return %value : i64
}

func.func @main() {
  %n = arith.constant 20 : i64
  %value = call @fibonacci(%n) : (i64) -> i64
  vector.print %value : i64
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
