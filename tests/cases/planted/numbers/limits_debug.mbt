///|
fn within_100(value : Int) -> Int {
  value.max(0).min(100)
}
