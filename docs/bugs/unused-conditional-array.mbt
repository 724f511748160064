fn main {
  let a = true
  let _ = if (if a { a || true } else { true }) { ([] : Array[Int]) } else { ([] : Array[Int]) }
}
