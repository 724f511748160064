struct S(Int, Int)
fn main { let _ = 0 |> S(0) }
