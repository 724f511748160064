fn main {
  let _ = fn() -> Double {
    match true {
      _ if ({ return 0.0 } : Bool) => 0.0
      _ => 1.0
    }
  }
}
