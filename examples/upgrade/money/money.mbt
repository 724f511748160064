///|
/// Adding zero turns a negative zero into a plain one. September's compiler leaves that addition out.
pub fn without_negative_zero(amount : Double) -> Double {
  amount + 0.0
}

///|
test "a refund of nothing is not negative" {
  let refund = without_negative_zero(-1.0 * 0.0)
  assert_true(1.0 / refund > 0.0)
}
