fn main {
  ignore(@json.parse("1😀")) catch {
    InvalidChar(_, c) => println(c)
    _ => ()
  }
}
