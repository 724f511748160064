fn main {
  fn f() -> Bool {
    if ({
      return true
    } : Bool) {
      (0, b"") is (_, [i32be(_)])
    } else {
      true
    }
  }
  println(f())
}
