// Euclid's algorithm, as a while loop.
func.func private @exit(i32)

func.func @main() {
  %first = arith.constant 1071 : i32
  %second = arith.constant 462 : i32
  %zero = arith.constant 0 : i32
  %result:2 = scf.while (%a = %first, %b = %second) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %b, %zero : i32
    scf.condition(%more) %a, %b : i32, i32
  } do {
  ^next(%a: i32, %b: i32):
    %rest = arith.remsi %a, %b : i32
    scf.yield %b, %rest : i32, i32
  }
  vector.print %second : i32
  vector.print %result#0 : i32
  %ok = arith.constant 0 : i32
  call @exit(%ok) : (i32) -> ()
  return
}
