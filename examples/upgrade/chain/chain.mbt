///|
/// The height of a hanging chain at `x`. With May's library, `cosh` is far too small on wasm.
pub fn height(x : Double) -> Double {
  @math.cosh(x)
}

///|
test "far from the middle" {
  assert_true(height(30.0) > 5.0e12)
}
