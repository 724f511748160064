fn main {
  println(lexmatch "a" with longest { re"^" + (re"[^\u{0}-\u{10FFFF}]" | re"[^\u{0}-\u{10FFFF}]") => 1; _ => 0 })
}
