fn main {
  println(@string.Regex::unsafe_from_string("(?i:[^a])").execute("a") is None)
}
