fn main {
  let m : Map[Int, Int] = Map([])
  fn f(n) { if n > 0 { m.get_or_init(n, () => f(n - 1)) } else { 0 } }
  ignore(f(99))
  println(m.keys().filter(k => m.contains(k)).count() == 99)
}
