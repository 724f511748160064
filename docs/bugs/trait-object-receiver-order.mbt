trait S { f(Self, Int) -> Int }
impl S for Unit with f(a, b) { 0 }
fn main {
  println(({
    println(0)
    () as &S
  }).f({
    println(1)
    0
  }))
}
