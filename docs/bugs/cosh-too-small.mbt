fn main {
  println(@math.cosh(22.0) > 900000000.0)
}
