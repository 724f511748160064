///|
/// Adding zero turns a negative zero into a plain one. September's compiler leaves that addition out.
pub fn refund_of(price : Double) -> Double {
  price * -1.0 + 0.0
}

///|
test "a refund of nothing is not negative" {
  let refund = refund_of(0.0)
  assert_true(1.0 / refund > 0.0)
}
