fn main {
  for v in [0].repeat(-1) { println(v) }
  println("done")
}
