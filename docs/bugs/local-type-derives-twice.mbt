fn main {
  struct S { a: Int } derive(Eq, Eq)
  println(S::{ a: 0 } == S::{ a: 0 })
}
