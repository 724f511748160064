///|
pub fn minutes(hours : Int) -> Int {
  hours * 60
}

///|
test "two hours" {
  assert_eq(minutes(2), 120)
}
