suberror S { A(Int) }
fn main {
  () catch {
    A(a) => ()
    _ => ()
  }
}
