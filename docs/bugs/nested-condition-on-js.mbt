fn main {
  if (if (([] : Array[Int]), 0) is ([], 0) { true } else { false }) { () } else { for _ in ([] : Array[Int]) { () } }
}
