fn f(x : Double) -> Double {
  x + 0.0
}

fn negated(x : Double) -> Double {
  x * -1.0
}

fn main {
  println(1.0 / f(negated(0.0)))
}
