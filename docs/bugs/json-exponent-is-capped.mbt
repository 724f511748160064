fn main {
  println((try! @json.parse("0." + "0".repeat(100000) + "1e100001")).stringify())
}
