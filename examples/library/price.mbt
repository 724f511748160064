///|
/// An amount of money, in cents.
struct Price {
  cents : Int
} derive(Eq, Compare, Hash)

///|
pub fn Price::of_cents(cents : Int16) -> Price {
  { cents: cents.to_int() }
}

///|
pub fn Price::cents(self : Price) -> Int {
  self.cents
}

///|
/// Writes it with two decimals, such as "12.50".
pub impl Show for Price with fn output(self, logger) {
  let cents = (self.cents % 100).abs()
  let zero = if cents < 10 { "0" } else { "" }
  logger.write_string("\{self.cents / 100}.\{zero}\{cents}")
}

///|
/// Reads what `to_string` writes.
pub fn Price::parse(text : String) -> Price? {
  let (sign, digits) = match text {
    ['-', .. rest] => (-1, rest)
    _ => (1, text.view())
  }
  guard digits is [.. whole, '.', tens, ones] && whole.length() is (1..=5) else {
    return None
  }
  let mut cents = 0
  for digit in [..whole, tens, ones] {
    guard digit is ('0'..='9') else { return None }
    cents = cents * 10 + digit.to_int() - '0'.to_int()
  }
  Some({ cents: sign * cents })
}
