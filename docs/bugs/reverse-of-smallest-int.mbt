struct S(Int) derive(Eq)
impl Compare for S with compare(a, b) { if a.0 < b.0 { -2147483648 } else { a.0.compare(b.0) } }
fn main {
  println(@cmp.Reverse(S(0)) < @cmp.Reverse(S(1)))
}
