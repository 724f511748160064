fn main {
  println(1.0e16.until(1.0e16, inclusive=true).take(9).count())
}
