fn main {
  println((16777217.0 : Float) is 16777216.0)
}
