#valtype
struct S { a : Int; b : Byte }
fn main {
  for _ in ([] : Array[Byte]) { () }
  for e in [S::{ a: 0, b: b'\x00' }][:] { println(e.b) }
}
