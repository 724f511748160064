fn main {
  println(@math.log2(1.0000000000000002) < 3.3e-16)
}
