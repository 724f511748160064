fn main {
  println((try? @string.parse_double("0." + "0".repeat(65535) + "1e655360")) is Err(_))
}
