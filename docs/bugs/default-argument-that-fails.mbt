fn f(y? : &Show = fail("")) -> &Show raise {
  y
}
fn main {
  let x = f() catch { _ => 0 }
  println(x)
}
