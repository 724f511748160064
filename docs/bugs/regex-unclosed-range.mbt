fn main {
  try {
    ignore(@string.Regex("[a-"))
  } catch {
    _ => println("raised")
  }
}
