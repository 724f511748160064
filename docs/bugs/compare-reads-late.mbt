fn main {
  let mut a = 9
  println(a.compare({ a = 7; 8 }))
}
