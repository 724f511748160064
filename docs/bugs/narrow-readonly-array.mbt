fn main {
  match ([0, 1] : ReadOnlyArray[Int16]).last() {
    None => ()
    Some(a) => println(a)
  }
}
