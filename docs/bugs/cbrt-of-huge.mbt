fn main {
  println(@math.cbrt(-1.7976931348623157e308) < -3.0e102)
}
