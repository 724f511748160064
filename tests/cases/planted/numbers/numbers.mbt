///|
/// Shows how far a job has come, as "40%".
pub fn progress(percent : Int) -> String {
  "\{within_100(percent)}%"
}

///|
/// Divides, and rounds towards minus infinity.
pub fn floor_div(a : Int, b : Int) -> Int? {
  if b == 0 {
    return None
  }
  let quotient = a / b
  Some(if a % b != 0 && (a < 0) != (b < 0) { quotient - 1 } else { quotient })
}

///|
/// Returns `a * b` modulo 1,000,000,007.
pub fn mul_mod(a : UInt, b : UInt) -> Int {
  product_modulo(a, b, 1_000_000_007)
}

///|
#cfg(target="js")
fn product_modulo(a : UInt, b : UInt, modulus : Int) -> Int {
  // 64-bit integers are slow in JavaScript.
  (a.to_double() * b.to_double() % modulus.to_double()).to_int()
}

///|
#cfg(not(target="js"))
fn product_modulo(a : UInt, b : UInt, modulus : Int) -> Int {
  (a.to_uint64() * b.to_uint64() % modulus.to_uint64()).to_int()
}

///|
pub fn gcd(a : UInt, b : UInt) -> UInt {
  if b == 0 {
    a
  } else {
    gcd(b, a % b)
  }
}
