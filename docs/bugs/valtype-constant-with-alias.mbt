#valtype
enum S { A; B(Int) }
fn main {
  println(match B(1) { A as a => 0; _ => 1 })
}
