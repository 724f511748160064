fn main {
  println(@bigint.BigInt::from_string(" "))
}
