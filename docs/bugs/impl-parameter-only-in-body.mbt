trait A { f(Self) -> Int }
impl[T] A for Int with f(_) { ([] : Array[T]).length() }
fn main {
  println(A::f(1))
}
