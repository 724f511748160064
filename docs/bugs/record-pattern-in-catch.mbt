struct S { a : Int; b : Array[Int]; c : Result[Int, Unit] }
suberror E { A(S) }
fn main {
  () catch {
    A({ b: [], c: Err(_), .. }) => ()
    _ => ()
  }
}
