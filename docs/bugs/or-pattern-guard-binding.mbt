fn main {
  match 0 {
    0 | 1 if (if 0 is a { true } else { true }) => ()
    _ => ()
  }
}
