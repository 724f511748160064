fn f() -> Int { -1 }
fn main { println(-f()) }
