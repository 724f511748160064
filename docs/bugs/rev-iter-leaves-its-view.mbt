fn main {
  println("😀".view(start_offset=1).rev().length())
}
