#valtype
struct A {
  a : Double
}

fn A::A(c : Double) -> A raise {
  panic()
}

struct S[T] {
  d : Array[T]
}

fn main {
  let s = try! A(0)
  let b : S[A] = panic()
  let _ = b
}
