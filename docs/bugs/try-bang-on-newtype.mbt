struct S(Array[FixedArray[Int64]])
let a : S = S([])
fn main { let _ : S = loop 0 { _ => try! a } }
