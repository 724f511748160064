///|
fn within_100(value : Int) -> Int {
  value.min(100)
}
