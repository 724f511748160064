suberror A { X(Int) }
fn main { let e : Error = X(1); println(match (e, 1) { (A::_, 2) => 2; (X(1), 1) => 3; _ => 0 }) }
