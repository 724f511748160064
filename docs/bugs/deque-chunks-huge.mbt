fn main {
  println(@deque.from_array([1, 2, 3]).chunks(2147483647).length())
}
