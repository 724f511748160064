fn main {
  let it = Iter::new(() => Some(0), size_hint=2147483647)
  println(it.intersperse(1).take(2).to_array().length())
}
