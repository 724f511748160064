pub fn f() -> Unit { () }

fn main {
  println(0)
}
