fn main {
  println("".char_length_ge(3, end_offset=3))
  println("done")
}
