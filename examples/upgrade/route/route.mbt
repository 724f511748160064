///|
/// September's compiler no longer lets a function declare a type.
pub fn blocks_to_walk(east : Int, north : Int) -> Int {
  struct Offset {
    east : Int
    north : Int
  }
  let offset : Offset = { east, north }
  offset.east.abs() + offset.north.abs()
}

///|
test "around the corner" {
  assert_eq(blocks_to_walk(3, -4), 7)
}
