fn main {
  println(b"a" is [bytes(536870912, _), _])
}
