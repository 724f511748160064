fn[T] f() -> (T, T?) {
  proof_assert None
}

fn main {
  let _ = f().1
}
