trait S { f(Self) -> Int }
impl S for Int with f(a) { 0 }
fn main {
  let b = ({
    println(0)
    0
  }) as &S
}
