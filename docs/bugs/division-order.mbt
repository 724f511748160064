fn t(n : Int) -> Int {
  println(n)
  n
}

fn main {
  println(t(1) / t(2))
}
