///|
#valtype
pub(all) enum Lamp {
  Off
  Dimmed(Int)
}

///|
/// September's compiler has a bug here: in a debug build for wasm, the array reads outside its memory.
test "a row of lamps" {
  let row = [Off, Dimmed(40)]
  assert_eq(row.length(), 2)
}
