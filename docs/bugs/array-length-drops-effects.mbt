fn main {
  println([{
    println(0)
    0
  }].length())
}
