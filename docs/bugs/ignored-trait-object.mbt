trait S { f(Self) -> Int }
impl S for Char with f(a) { 0 }
fn main {
  let b = 'a' as &S
  ignore(b)
  println(b.f())
}
