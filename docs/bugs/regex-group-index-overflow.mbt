fn main {
  println(re"a".execute("a").unwrap().group(-2147483648) is None)
}
