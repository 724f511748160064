fn main {
  println(@string.Regex::unsafe_from_string("[\\v]").execute("v") is None)
}
