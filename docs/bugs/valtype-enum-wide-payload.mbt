#valtype
enum S { A(UInt64) }
fn main { if A(0UL) is A(a) { println(a) } }
