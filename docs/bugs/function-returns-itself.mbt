fn main {
  fn f() {
    _ => f
  }
}
