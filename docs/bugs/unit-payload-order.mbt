enum S[T] {
  A(Unit, Int)
  B(T)
}

fn main {
  let _ : S[Int] = A(println(1), {
    println(0)
    0
  })
}
