fn main {
  let undefined : ReadOnlyArray[Int] = []
  for a in undefined { println(a) }
}
