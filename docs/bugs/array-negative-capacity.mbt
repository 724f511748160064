fn main {
  let a : Array[Int] = Array::new(capacity=-1)
  println(a.length())
}
