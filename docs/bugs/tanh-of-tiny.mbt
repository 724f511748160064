fn main {
  println(@math.tanh(-1.0e-45) < 0.0)
}
