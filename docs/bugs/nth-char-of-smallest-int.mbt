fn main {
  println("a".offset_of_nth_char(-2147483648) is None)
}
