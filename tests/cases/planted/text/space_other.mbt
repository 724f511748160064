///|
fn is_space(c : Char) -> Bool {
  c <= ' '
}
