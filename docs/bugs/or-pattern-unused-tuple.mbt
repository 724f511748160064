fn main {
  let _ = if 0 is (0 | _) { (None : Option[(Int, Int)]) } else { (None : Option[(Int, Int)]) }
  let a = (0, 0)
  println(a.1)
}
