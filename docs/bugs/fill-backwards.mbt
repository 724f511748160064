fn main {
  [8, 12, 16, 20, 24, 28].fill(0, start=5, end=3)
  println("done")
}
