fn main {
  match (None : Bool?) {
    None => ()
    _ if false => ()
    Some(a) => ()
  }
}
