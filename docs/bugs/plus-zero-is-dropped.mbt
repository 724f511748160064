fn f(x : Double) -> Double {
  x + 0.0
}

fn main {
  println(1.0 / f(0.0 * -1.0))
}
