fn main {
  let a = 1N << 12000
  println(BigInt::from_string(a.to_string()) == a)
}
