#valtype
struct S { a : Char; b : Int }
fn main { let _ = S::{ a: 'a', b: 0 } }
