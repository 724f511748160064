enum S { A; B }
let a : S = A
fn main {
  let b = 0
  println(a is A)
  println(b)
}
