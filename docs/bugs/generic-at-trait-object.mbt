trait S { f(Self) -> Int }
impl S for Int with f(a) { 0 }
fn main {
  let _ = Some((Ok(0) : Result[Int, Int])).unwrap()
  println(Some(0 as &S).unwrap().f())
}
