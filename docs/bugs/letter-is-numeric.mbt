fn main {
  println('\u{7CA}'.is_numeric())
}
