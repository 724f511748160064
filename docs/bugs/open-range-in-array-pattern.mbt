enum S {
  A(Int)
}

fn main {
  let _ = [] is [A(_..<_), ..] && true
}
