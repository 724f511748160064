///|
fn is_space(c : Char) -> Bool {
  c is (' ' | '\t' | '\n' | '\r')
}
