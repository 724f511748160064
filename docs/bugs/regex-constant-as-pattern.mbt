const A = re"a"
fn main {
  println(re"a" is A)
}
