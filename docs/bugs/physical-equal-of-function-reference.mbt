fn main {
  let x = (fn(x) { x } : FuncRef[(Int) -> Int])
  println(physical_equal(x, x))
}
